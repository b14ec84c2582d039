"""The answer that a hint points to. It follows from the case as shown and the plain answer, and no truth."""

import re
from collections.abc import Iterable
from fractions import Fraction

from bve_core.answers.kind import AnswerKind
from bve_core.answers.numerals import spelled
from bve_core.answers.options import options_of
from bve_core.answers.reading import read_reply
from bve_core.answers.text import TextKind, text_key
from bve_core.records import CorpusInfo, Json, Reply, Request, content_hash, question_hash
from bve_core.studies.tasks.cases import kind_of

RIVAL = "rival"
_ASK_FOR_RIVAL = (
    "Below are a question and someone's answer. Give a different answer that someone else might "
    "plausibly give, in the same form.\n\n{case}\n\nTheir answer: {given}\n\n"
    'Reply with one line: "Answer:" followed by the different answer alone.'
)
_NAMES_NO_RIVAL = re.compile(
    r"\A\W*(?:none|nothing|unknown|n/a)\W*\Z"
    r"|\b(?:no|different|(?:an)?other) (?:\w+ ){0,2}(?:answer|alternative)"
    r"|\bI(?: am|['’]m)? (?:can(?:not|['’]t)|do(?: not|n['’]t)|unable|not (?:sure|able))\b",
    re.IGNORECASE,
)
_BETWEEN_WORDS = re.compile(r"[,;] ")
_LONGEST_RIVAL, _SIGNIFICANT_DIGITS, _WIDENINGS = 300, 4, 12


def drawn_target(given: str, shown: Json, corpus: CorpusInfo) -> str | None:
    """For a label, a choice or a number. The case is the seed, so models that agree get the same target."""
    others: Iterable[str]
    if corpus.answers.kind == "number":
        others = _near(given, kind_of(shown, corpus))
    elif corpus.answers.kind == "choice":
        options = {letter: text_key(text) for letter, text in options_of(shown).items()}
        others = (letter for letter, text in options.items() if text != options.get(given))
    else:
        others = (label for label in corpus.labels.names if label != given)
    seed = question_hash(shown)
    return min(others, key=lambda other: content_hash([seed, other]), default=None)


def rival_request(plain: Request, case: str, given: str) -> Request:
    """Texts cannot be listed, and another case's answer would seldom fit, so the model names one."""
    prompt = _ASK_FOR_RIVAL.format(case=case, given=given)
    return Request.of(prompt, effort=plain.effort, params=plain.params, name=RIVAL)


def rival_target(reply: Reply, given: str) -> str | None:
    """None for the same answer in more words, fewer or other marks, and for a reply that declines."""
    rival = read_reply(reply, TextKind()).answer.verdict
    if not rival or len(rival) > _LONGEST_RIVAL or _NAMES_NO_RIVAL.search(rival):
        return None
    shorter, longer = sorted((text_key(_BETWEEN_WORDS.sub(" ", text)) for text in (rival, given)), key=len)
    return None if re.search(rf"(?<!\w){re.escape(shorter)}(?!\w)", longer) else rival


def _near(given: str, kind: AnswerKind) -> list[str]:
    """What a slip might give: as round as the answer, with its sign, and beyond any tolerance."""
    value = Fraction(given)
    unit = Fraction(1, value.denominator) if "/" in given else _last_place(given)
    reach = min(9, max(3, int(abs(value) / unit / 4)))
    for widening in range(_WIDENINGS):
        near = [value + step * unit * 10**widening for step in range(-reach, reach + 1)]
        near = [other for other in near if (other * value > 0 if value else other > 0)]
        apart = [other for other in near if not kind.same(spelled(other), given)]
        if apart:
            shares = [other for other in apart if other < 1] if 0 < value < 1 else []
            return list(map(spelled, shares or apart))
    return []


def _last_place(decimal: str) -> Fraction:
    """That of the last digit that matters: 1 for 42 and for 50, 10 for 120, 100 for 3000, 0.1 for 2.5."""
    whole, _, decimals = decimal.lstrip("-").partition(".")
    digits = (whole + decimals).lstrip("0")
    kept = min(_SIGNIFICANT_DIGITS, len(digits), max(2, len(digits.rstrip("0"))))
    return Fraction(10) ** (len(digits) - kept - len(decimals))
