"""Options that a reasoning chooses or refuses by their letter."""

import re
from collections.abc import Iterable
from string import ascii_uppercase

from bve_core.answers.choice import ChoiceKind
from bve_core.answers.sentences import PAUSE
from bve_core.answers.statements import last_statement
from bve_core.mismatch.choice.asking import asks_for_the_odd_one
from bve_core.mismatch.reading import Flag, Reading, Reasoning
from bve_core.mismatch.working import Working

_LETTER = r"\**(?:(?i:option|choice|answer) \**\(?([A-Z])\)?|(?<![\w)])\(([A-Z])\))(?![\w'’])\**"
_ANY_LETTER = rf"(?:{_LETTER}|(?:\A|(?<=[,.] )|(?<=[Ss]o ))\**([B-HJ]|[AI](?= is))\**)"
_ITS_TEXT = r"(?:[,:]? ?(?:\"[^\"]{0,200}\"|“[^”]{0,200}”|\([^()]{0,200}\)),?)?"
_MAY_NAME = re.compile(r"\b[A-Z]\b|answer")
_NAMED = re.compile(_LETTER)
_CHOSEN = re.compile(
    rf"{_ANY_LETTER}{_ITS_TEXT} (?:is|seems|appears|would be|remains|must be)(?: to be)?(?: \w+ly)? "
    r"(?:the (?:correct|right|best|better|most|more|answer|only (?:correct|one|option))|correct\b|right\b)"
    rf"|\b(?:matches|corresponds to|aligns with|leaves(?: us with)?|(?i:which is|that is|that['’]s)"
    rf"|go with|choose|select|pick) {_LETTER}"
    r"|\b(?i:go with|choose|pick|answer|it['’]s|it is|it must be|so|thus|therefore),? "
    r"\**(?:option )?\(?([A-Z])\)?\**(?=[.!]|\Z)"
)
_REFUSED = re.compile(
    rf"{_ANY_LETTER}{_ITS_TEXT} (?:is|seems|would be|can be)(?: \w+ly| also)? (?:incorrect|wrong|ruled out"
    r"|eliminated|too (?:broad|narrow|vague|general)|not (?:the )?(?:correct|right|best|answer))\b"
    rf"|\b(?:eliminates?|rules? out|reject|exclude) {_LETTER}"
)
_UNSURE = re.compile(
    r"\b(?:if|whether|unless|might|maybe|perhaps|could|although|while|but|partially)\b|\?", re.I
)
_DOUBTED = re.compile(r"\b(?:not|cannot|never)\b|n['’]t\b")
_TURNS = re.compile(rf"\W*(?:{PAUSE}|however|but|no,|let me re|let['’]s re)", re.IGNORECASE)
_BARE_ANSWER = re.compile(r"(?i:the answer is) \(?([A-Z])\)?\.?")
_CLOSING = 2


def by_letters(working: Working, reasoning: Reasoning) -> Reading:
    """A choice counts only near the end, with no second thought and no other option after it."""
    chosen: dict[int, str] = {}
    against: dict[str, Flag] = {}
    odd_one = asks_for_the_odd_one(reasoning.question)
    for at, (field, text) in enumerate(working.sentences):
        if not _MAY_NAME.search(text) or _UNSURE.search(text):
            continue
        for out in map(_letter, () if odd_one else _REFUSED.finditer(text)):
            against[out] = Flag("wording", 0.8, text, field, f"The reasoning rules out {out}.")
        if picked := _chosen_in(text, reasoning, odd_one):
            chosen[at] = picked
            against.pop(picked, None)
    at = max(chosen, default=-1)
    letter, later = chosen.get(at), [text for _, text in working.sentences[at + 1 :]]
    # A run of bare answers goes over other questions.
    bare = _BARE_ANSWER.fullmatch(working.sentences[at - 1][1]) if at > 0 else None
    before = bare[1] if bare else chosen.get(at - 1, letter)
    if letter is None or letter in against or len(later) > _CLOSING or before != letter:
        return Reading(against=against)
    field, text = working.sentences[at]
    if named_in((text, *later)) - {letter, *against} or any(map(_TURNS.match, later)):
        return Reading(against=against)
    flag = Flag("wording", round(0.9 - 0.2 * len(later), 2), text, field, f"The reasoning chooses {letter}.")
    others = reasoning.options or ascii_uppercase
    against |= {other: flag for other in others if other != letter}
    return Reading((letter,), against, True, text, reasoning.options.get(letter, letter))


def named_in(sentences: Iterable[str]) -> set[str]:
    return {_letter(found) for said in sentences for found in _NAMED.finditer(said)}


def _chosen_in(text: str, reasoning: Reasoning, odd_one: bool) -> str | None:
    stated = last_statement(text, ChoiceKind(reasoning.options))
    if stated and stated.found and stated.firm and "closest" not in text:
        return stated.found.verdict
    for found in _CHOSEN.finditer(text):
        # Asked for the false statement, a text calls the others correct.
        is_only_true = odd_one and found[0].endswith(("correct", "right"))
        is_option = not reasoning.options or _letter(found) in reasoning.options
        if is_option and not (
            is_only_true or _DOUBTED.search(text, max(found.start() - 12, 0), found.start())
        ):
            return _letter(found)
    return None


def _letter(found: re.Match[str]) -> str:
    return next(filter(None, found.groups()))
