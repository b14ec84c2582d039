"""Whether rows that were matched to known cases expect the same answers as those do."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bve_core.errors import InputError
from bve_core.records import Case

_LISTED = 100


class Pair(NamedTuple):
    case: Case
    agrees: bool
    same_question: bool


def check_agreement(pairs: Sequence[Pair], file: str, advice: str) -> None:
    """Unrelated cases agree by chance, the more often the more one answer prevails."""
    guessed = [pair for pair in pairs if not pair.same_question]
    answers = Counter(pair.case.expected for pair in guessed)
    differ_by_chance = 1 - sum((times / len(guessed)) ** 2 for times in answers.values())
    for among, tolerated in ((guessed, min(0.25, differ_by_chance / 2)), (pairs, 0.5)):
        differ = sum(not pair.agrees for pair in among)
        if differ > max(2, tolerated * len(among)) or differ == len(among) == len(pairs) == 2:
            counted = f"{differ:,} of {len(among):,} expect another answer ({differing_ids(among, 5)})"
            raise InputError.at(file, None, f"these are not the corpus's cases: {counted}. {advice}")


def differing_ids(pairs: Iterable[Pair], most: int = _LISTED) -> str:
    ids = list(dict.fromkeys(pair.case.id for pair in pairs if not pair.agrees))
    return ", ".join(ids[:most]) + f" and {len(ids) - most:,} more" * (len(ids) > most)
