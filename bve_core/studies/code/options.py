"""The code study's options."""

from bve_core.study import Option

OPTIONS = (
    Option("lenient", "Code study: accept a tuple for a list and the like."),
    Option("unsafe_no_sandbox", "Code study: run model code unconfined."),
)
