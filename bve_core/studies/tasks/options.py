"""The options of any task."""

from collections.abc import Sequence

from bve_core.study import Option


def _fields(given: Sequence[str]) -> list[str]:
    return sorted({field.strip().casefold() for text in given for field in text.split(",")})


OPTIONS = (Option("withhold", "Keep a field, such as title or notes, out of the prompt.", _fields),)
