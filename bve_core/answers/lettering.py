"""The same options in another order."""

import re
from collections import defaultdict
from collections.abc import Mapping

from bve_core.answers.options import options_of
from bve_core.records import Case, Json

Letters = Mapping[str, str]
"""For each letter of one order, that of the same option in another."""


def lettering(mine: Mapping[str, str], theirs: Mapping[str, str]) -> dict[str, str]:
    """Empty unless these are the same options in different orders."""
    if mine == theirs or sorted(mine.values()) != sorted(theirs.values()):
        return {}
    places = defaultdict(list)
    for letter, text in theirs.items():
        places[text].append(letter)
    return {letter: places[text].pop(0) for letter, text in mine.items()}


def relettered(answer: str, letters: Letters) -> str:
    """For one letter or a list of them. Any other answer stays as it is."""
    named = re.findall(r"[^\s,]+", answer)
    if not (named and all(letter in letters for letter in named)):
        return answer
    return ", ".join(sorted(letters[letter] for letter in named))


def shown_as_asked(shown: Json, letters: Letters) -> Json:
    """`letters` leads from the order that was asked to the case's."""
    if not letters:
        return shown
    options = options_of(shown)
    return shown | {"options": {mine: options.get(its, "") for mine, its in letters.items()}}


def case_as_asked(case: Case, letters: Letters) -> Case:
    if not letters:
        return case
    back = {its: mine for mine, its in letters.items()}
    accepted = [relettered(answer, back) for answer in case.truth.get("accepted", ())]
    changes = {
        "shown": shown_as_asked(case.shown, letters),
        "expected": case.expected and relettered(case.expected, back),
        "truth": case.truth | ({"accepted": accepted} if accepted else {}),
    }
    return case.model_copy(update=changes)
