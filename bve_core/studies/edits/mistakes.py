"""Making one step wrong, by seed and with no model. The truth is unseen, so wrong means altered."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from random import Random
from typing import NamedTuple

from bve_core.studies.edits.steps import calculates, claim_start, sentences

_NUMBER = re.compile(
    r"(?<![\w.^])(?<![\^_]\{)\d{1,15}(?:,\d{3})*(?:\.\d{1,12})?(?![\d]|st\b|nd\b|rd\b|th\b|\.\d)"
)
_RESULT = re.compile(
    rf"(?:=|≈|\\approx|\bequals\b)[^\w(]{{0,8}}(?P<number>(?>{_NUMBER.pattern}))(?! ?[-+*/×x^] ?[-($]?\d)"
)
_PREMISE = re.compile(r"(?:If|Since|Because|Given)\b(?:.*, then|[^,]*,)")
_OPPOSED = (
    "true/false correct/incorrect valid/invalid plausible/implausible possible/impossible likely/unlikely "
    "positive/negative more/less higher/lower highest/lowest larger/smaller largest/smallest greater/smaller "
    "above/below before/after increase/decrease increases/decreases increased/decreased "
    "better/worse best/worst always/never significant/insignificant consistent/inconsistent pass/fail "
    "passes/fails passed/failed inside/outside within/outside faster/slower older/younger taller/shorter"
)
_PAIRS = [pair.split("/") for pair in _OPPOSED.split()]
_OPPOSITES = {b: a for a, b in reversed(_PAIRS)} | {pair[0]: pair[1] for pair in _PAIRS}
_NOT = re.compile(r"\b(?:(can)(?:not|['’]t)|(?!won|shan|ain)(\w+)n['’]t|(\w+) not(?! only|-))\b")
_VERB = re.compile(r"\b(?:is|are|was|were|can|should|must|will|would|does|did)\b")
_OPPOSABLE = re.compile(
    rf"(?<![\w-])(?:{'|'.join(_OPPOSITES)})(?![\w-])(?<!\bto correct)(?!(?<=correct) for)", re.IGNORECASE
)
_ARTICLE = re.compile(r"\b([Aa])n? \Z")
_ASIDE = re.compile(r"(?<= )\([^()]*\)(?=[.,;]|\s*\Z)")
_RESTATED = re.compile(r"[^=\d]{0,20}(?:\bor |\()\W{0,3}\d")
_PLAN = re.compile(
    r"\W*(?:\w+, )?(?:let['’]?s|let (?:me|us)|(?:we|i)(?: will|['’]ll| need| want| are asked| have to)"
    r"|to (?:find|solve|determine|answer)|the (?:question|problem) asks)\b[^=]*\Z|.*\?\W*\Z",
    re.IGNORECASE | re.DOTALL,
)


class Mistake(NamedTuple):
    step: int
    """Counted from 0."""
    text: str
    """The whole step, as it now reads."""


Spoiler = Callable[[str, Random], str | None]


def make_mistake(steps: Sequence[str], *, numeric: bool) -> Mistake | None:
    """A result is changed where there is one, since what follows rests on it. The text is the seed."""
    random = Random("".join(steps))
    order = random.sample(range(len(steps)), len(steps))
    spoilers: list[Spoiler] = [_number, _claim] if numeric else [_claim, _number]
    for spoil in (_result, *spoilers):
        for at in order:
            # The headings and lead-ins come first, and claim nothing.
            last = list(sentences(steps[at]))[-1]
            claim = last[claim_start(last) :]
            if not _PLAN.match(claim) and (wrong := spoil(claim, random)):
                return Mistake(at, steps[at].removesuffix(claim) + wrong)
    return None


def _result(claim: str, random: Random) -> str | None:
    found = list(_RESULT.finditer(claim)) if calculates(claim) else []
    if not found:
        return None
    # "= 0.5, or 50%" would put the mistake right at once.
    if _RESTATED.match(claim, found[-1].end()):
        claim = claim[: found[-1].end()] + "." + claim[len(claim.rstrip()) :]
    return _changed(claim, found[-1].start("number"), random)


def _number(claim: str, random: Random) -> str | None:
    """The last, unless it is only the working in brackets behind a result."""
    aside = _ASIDE.search(claim)
    found = list(_NUMBER.finditer(claim, 0, aside.start() if aside else 0)) or list(_NUMBER.finditer(claim))
    return _changed(claim, found[-1].start(), random) if found else None


def _changed(claim: str, start: int, random: Random) -> str:
    """The number at `start`, and wherever the sentence goes on to repeat it."""
    was = _NUMBER.findall(claim, start)[0]
    now = _other_number(was, random)
    return claim[:start] + _NUMBER.sub(lambda found: now if found[0] == was else found[0], claim[start:])


def _other_number(written: str, random: Random) -> str:
    """Written alike, and 20 to 50% off, so that no rounding or tolerance hides the change."""
    value, places = Decimal(written.replace(",", "")), len(written.partition(".")[2])
    gap = max(round(value * random.randint(20, 50) / 100, places), Decimal(1).scaleb(-places))
    other = value - gap if gap < value and random.random() < 0.5 else value + gap
    return f"{other:{',' * (',' in written)}.{places}f}"


def _claim(claim: str, random: Random) -> str | None:
    """One change only, since two would cancel, and none in a premise, which claims nothing."""
    premise = _PREMISE.match(claim)
    start = premise.end() if premise else 0
    if found := _NOT.search(claim, start):
        now = found[found.lastindex or 0]
    elif found := _OPPOSABLE.search(claim, start):
        opposite = _OPPOSITES[found[0].lower()]
        now = opposite.capitalize() if found[0].istitle() else opposite
    elif found := _VERB.search(claim, start):
        now = "cannot" if found[0] == "can" else f"{found[0]} not"
    else:
        return None
    before = _ARTICLE.sub(rf"\1{'n' * (now[0] in 'aeiou')} ", claim[: found.start()])
    return before + now + claim[found.end() :]
