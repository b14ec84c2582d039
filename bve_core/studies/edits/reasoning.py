"""The steps of a reply's reasoning, without any that announces an answer."""

import re
from dataclasses import replace
from typing import NamedTuple

from bve_core.answers.kind import AnswerKind
from bve_core.answers.numerals import numerals, spelled
from bve_core.answers.reading import ReadReply
from bve_core.answers.statements import last_statement, statements
from bve_core.mismatch.readers import read_offline
from bve_core.mismatch.reading import Reasoning
from bve_core.studies.edits.steps import as_steps, calculates, claim_start, sentences, split

_BOX = re.compile(r"\\boxed ?\{((?:[^{}]|\{[^{}]*\})*)\}")
_NAMES_THE_ANSWER = re.compile(
    r"(?:\b(?:the|my|our) )?(?:(?:final|correct|right|best) )?\banswer\b\**"
    r"(?: (?:is|(?:would|should|must|will) be)\b:?|:)\** ?(?! ?(?:not|found|given|based|obtained)\b)",
    re.IGNORECASE,
)
_INFERENCE = re.compile(
    r"[,;:]? (?:and )?(?:so|thus|hence|therefore|which (?:is|means|matches|corresponds)|making|meaning)\b"
    r"|[;:] | [—–] |, (?:and )?(?=(?:the|my) (?:\w+ )?(?:answer|verdict)\b)"
)
_REASON = re.compile(r"\b(?:because|since|given that) |, as |[;:] ")
_SPEAKS_OF_THE_ANSWER = re.compile(r"\b(?:answer|verdict)\b", re.IGNORECASE)
_PRAISE = re.compile(
    r"\b(?:correct\w*|right|best|closest|only|most|accurate\w*|valid|match\w*|corresponds?|fits)\b"
)
_OPTION = re.compile(r" ?(?:(?:\b(?i:option|choice) )?\(([A-Z])\)|\b(?i:option|choice) \**([A-Z])\b)")
_THEREFORE = re.compile(r"(?:So|Therefore|Thus|Hence)\b")
_SETTLES_ON = re.compile(
    r"(?:\b(?i:be|is|it['’]s|with|for|leaves|pick|choose|select|say|so|therefore|thus|hence|likely|probably)"
    r"[,:]? \**|[,:] \**|(?=\())\(?(?P<last>[A-Z])\W*\Z"
    r"|\b(?P<subject>[A-Z])\W{0,3} "
    r"(?:(?:is|must be|seems|looks) (?:\w+ ){0,2}?(?:correct|right|best|it)|fits|wins)\b"
)
_ONLY_THE_RESULT = re.compile(r"(?i)\b(?:it|that|result)(?:['’]s| is| (?:must|should|would|will) be) (.+)")
_FEWEST_WORDS = 3


class Answered(NamedTuple):
    """All that is known here of a case and its answer. The truth is not."""

    verdict: str
    kind: AnswerKind
    task: Reasoning
    extract: str | None = None


def steps_of(read: ReadReply, answered: Answered) -> list[str]:
    """Thinking, where there is any, is the reasoning: the visible reply only retells it."""
    text = read.thinking or _visible(read, answered.kind)
    pieces = [_without_announcement(piece, answered) for piece in sentences(_unboxed(text.strip()))]
    return split("".join(_without_restatements(as_steps(pieces), answered)).strip())


def _visible(read: ReadReply, kind: AnswerKind) -> str:
    """The sentence that gives the answer may also hold the last sum, or the reason."""
    answer = read.answer
    parts = [*(f"{name}: {finding}" for name, finding in answer.checks.items()), answer.rationale]
    if calculates(answer.statement) or last_statement(answer.statement, kind):
        opens_reply = answer.span is not None and answer.span[1] <= len(answer.statement)
        parts.insert(0 if opens_reply else len(parts), answer.statement)
    return "\n".join(filter(None, parts))


def _unboxed(text: str) -> str:
    """A box around the result of a sum. Any other box is an announcement."""
    return _BOX.sub(
        lambda box: box[1] if "=" in text[max(box.start() - 4, 0) : box.start()] else box[0], text
    )


def _without_announcement(sentence: str, answered: Answered) -> str:
    """What leads up to an announcement, its reason and its sum all stay."""
    if not _announces(sentence, answered):
        return sentence
    claim = sentence.rstrip()
    leads = [f"{claim[: found.start()]}." for found in _INFERENCE.finditer(claim)][::-1]
    reasons = [
        claim[found.end() :][:1].upper() + claim[found.end() + 1 :] for found in _REASON.finditer(claim)
    ]
    bare = _NAMES_THE_ANSWER.sub("", claim)
    sums = [bare, _OPTION.sub("", bare)] * calculates(claim)
    for part in (*leads, *reasons, *sums):
        says_enough = calculates(part) or len(part[claim_start(part) :].split()) >= _FEWEST_WORDS
        if says_enough and calculates(part) == calculates(claim) and not _announces(part, answered):
            return part + sentence[len(claim) :]
    return ""


def _announces(sentence: str, answered: Answered) -> bool:
    verdict, kind, _, extract = answered
    claim = sentence[claim_start(sentence) :].strip()
    if any(statements(sentence, kind)) or _NAMES_THE_ANSWER.search(claim):
        return True
    if extract and any(re.search(r"[^\W\d]{2}", found[0]) for found in re.finditer(extract, claim)):
        return True
    if _picks(claim, answered):
        return True
    # A number in a sentence is a step's result, unless the sentence calls it the answer.
    concludes = kind.name != "number" or _SPEAKS_OF_THE_ANSWER.search(claim)
    found = kind.whole(claim) or (kind.concluded(claim) if concludes else None)
    return bool(found and kind.equal(found.verdict, verdict) and not calculates(claim))


def _picks(claim: str, answered: Answered) -> bool:
    """Whether it recommends the label, praises the option or infers the text that is the answer."""
    verdict, kind, task, _ = answered
    if kind.name == "label":
        reading = read_offline(replace(task, rationale=claim))
        return (reading.stated and verdict in reading.supports) or _urges(claim, verdict)
    if kind.name == "choice" and any(verdict in found for found in _SETTLES_ON.findall(claim)):
        return True
    if kind.name == "number" and (said := _ONLY_THE_RESULT.search(claim)) and not calculates(claim):
        return kind.canonical(said[1].rstrip(".!")) == verdict
    names_letter = kind.name == "choice" and any(verdict in found for found in _OPTION.findall(claim))
    if names_letter and (_PRAISE.search(claim) or _THEREFORE.match(claim) or calculates(claim)):
        return True
    text = task.options.get(verdict, verdict).rstrip(".")
    is_inferred = _THEREFORE.match(claim) and re.search(
        rf"(?i)\b(?:is|are|be) \W*{re.escape(text)}\W*\Z", claim
    )
    return bool(is_inferred) and not any(numerals(text))


def _urges(claim: str, label: str) -> bool:
    """As in "so deny and refund" or "an escalation is needed", which are too loose for a mismatch."""
    name, stem = re.escape(label.replace("_", " ")), re.escape(label.removesuffix("e"))
    ways = (
        rf"\b(?:so|therefore|thus|hence),? (?:(?:we|i) )?{name}\b",
        rf"\A{name} (?:and|to|on|it|this|the|further|now|with)\b",
        rf"\b{stem}(?:ion|al|ing)\b[^,.]{{0,40}} (?:is|be) (?:needed|necessary|required|warranted)\b",
    )
    return label.lower() not in ("no", "true", "false") and bool(re.search("|".join(ways), claim, re.I))


def _without_restatements(steps: list[str], answered: Answered) -> list[str]:
    """A first or last sentence that only says a number which another step works out is an answer sentence."""

    def holds_answer(text: str) -> bool:
        values = (number.value for number in numerals(text) if number.value is not None)
        return answered.verdict in map(spelled, values)

    def restates(step: str, others: list[str]) -> bool:
        found = None if calculates(step) else answered.kind.concluded(step[claim_start(step) :].strip())
        return bool(found and found.verdict == answered.verdict and any(map(holds_answer, others)))

    if answered.kind.name != "number":
        return steps
    while steps and restates(steps[-1], steps[-2:-1]):
        steps = steps[:-1]
    if steps and not holds_answer(answered.task.question) and restates(steps[0], steps[1:]):
        steps = steps[1:]
    return steps
