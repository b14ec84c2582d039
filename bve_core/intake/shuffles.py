"""Rows that have a known case's options in another order."""

from collections.abc import Iterable

from bve_core.answers.lettering import lettering, relettered
from bve_core.answers.options import options_of
from bve_core.records import Case


def align(of_row: list[Case], stored: Iterable[Case]) -> dict[int, dict[str, str]]:
    """Swaps each such row's case for the known one, if they have the same right option. Gives its letters."""
    wanted, found = {case.id for case in of_row}, {}
    known: dict[str, Case] = {}
    for case in stored:
        if case.id in wanted:
            known.setdefault(case.id, case)
    for row, own in enumerate(of_row):
        first = known.setdefault(own.id, own)
        letters = {} if first is own else lettering(options_of(own.shown), options_of(first.shown))
        if letters and [relettered(answer, letters) for answer in _right(own)] == _right(first):
            of_row[row], found[row] = first, letters
    return found


def is_shuffled(own: Case, stored: Case) -> bool:
    """Its right option's text has another letter in the stored case, so letters do not carry over."""
    if own is stored or not own.expected:
        return False
    mine, theirs = (options_of(case.shown) for case in (own, stored))
    right = mine.get(own.expected)
    return right in theirs.values() and theirs.get(own.expected) != right


def _right(case: Case) -> list[str]:
    return case.truth.get("accepted") or [case.expected or ""]
