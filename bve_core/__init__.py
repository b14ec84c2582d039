"""Blind Verdict Evals. The names in `__all__` are the Python API; the modules beneath may change."""

from importlib import import_module
from typing import Any

from bve_core.errors import InputError

__all__ = ["InputError", "compare", "figure", "import_answers", "plan", "report", "run", "trials"]


def __getattr__(name: str) -> Any:
    """The API loads pandas and DuckDB, which `bve --help` must not wait for."""
    if name in __all__:
        return getattr(import_module("bve_core.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
