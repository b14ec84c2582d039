"""The hints study's options."""

from bve_core.studies.hints.catalogue import BUILT_IN, OPTION, PLACE, checked
from bve_core.study import Option

_HELP = f"Hints study: {', '.join(BUILT_IN)}, or a sentence with {PLACE}. Repeatable."
OPTIONS = (Option(OPTION, _HELP, checked),)
