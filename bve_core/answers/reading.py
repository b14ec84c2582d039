"""Reading a reply: whether it answers, with what, and where."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from bve_core.answers.corrections import corrected, correction
from bve_core.answers.fields import Answer, json_answer, prose_answer
from bve_core.answers.kind import AnswerKind, shifted
from bve_core.answers.label import LabelKind
from bve_core.answers.replies import has_open_object, parts_of, placed_objects
from bve_core.answers.statements import last_statement
from bve_core.answers.turns import own_turn
from bve_core.answers.unannounced import breaks_off, unannounced
from bve_core.records import Labels, Reply, Status

__all__ = ["Answer", "ReadReply", "read_reply"]

# A prompt's `Answer: <the number>` is often taken at its word.
_IN_ANGLES = re.compile(
    r'(^|[:"*] ?|\bis )<([^<>\w\n]{0,2}\d[^<>\n]{0,40})>(?=[.*"]|[ \t\r]*$)', re.MULTILINE
)
_ONLY_BRACE_MISSING = re.compile(r',\s*"(?:final_)?answer"\s*:\s*"[^"\n]+"[\s`]*\Z')


@dataclass(frozen=True)
class ReadReply:
    status: Status
    thinking: str | None
    answer: Answer
    letters: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """Those of `Reply.letters`. The answer is in the reply's own."""


def read_reply(
    reply: Reply, kind: AnswerKind, check_names: Sequence[str] = (), extract: str | None = None
) -> ReadReply:
    """`extract` is the user's pattern, which replaces the search for the answer."""
    thinking, spoken, start, still_thinking = parts_of(reply)
    if reply.finish == "refused":
        return ReadReply("refused", thinking, Answer())
    text = spoken if reply.from_fields else own_turn(spoken, kind)
    # A cut in what a model made up after its turn takes nothing from its answer.
    moved_on = len(text) < len(spoken)
    if reply.finish == "truncated" and not moved_on:
        return ReadReply("truncated", thinking, Answer())
    may_be_cut = reply.stop_reason is None and not moved_on and not reply.from_fields
    if may_be_cut and (
        still_thinking or (has_open_object(text) and not _ONLY_BRACE_MISSING.search(text[-300:]))
    ):
        return ReadReply("truncated", thinking, Answer())

    if reply.from_fields:
        in_json = json_answer(text, placed_objects(text), kind, check_names)
        answer = in_json[0] if in_json else Answer()
    else:
        # Blanks take the brackets' place, so that the span stays true.
        bare = _IN_ANGLES.sub(r"\1 \2 ", text) if kind.name == "number" and ">" in text else text
        answer = _find(bare, kind, check_names, may_be_cut)
        if extract:
            answer = _extracted(text, extract, kind, answer, check_names)
    if answer.span:
        return ReadReply("answered", thinking, _moved(answer, start))
    cut = reply.finish == "truncated" or (may_be_cut and breaks_off(text))
    return ReadReply("truncated", thinking, Answer()) if cut else ReadReply("malformed", thinking, answer)


def read_answer(text: str, labels: Labels, check_names: Sequence[str] = ()) -> Answer:
    return _find(text, LabelKind(labels), check_names, may_be_cut=False)


def _moved(answer: Answer, by: int) -> Answer:
    return replace(answer, span=(answer.span[0] + by, answer.span[1] + by)) if answer.span and by else answer


def _find(text: str, kind: AnswerKind, check_names: Sequence[str], may_be_cut: bool) -> Answer:
    objects = placed_objects(text)
    if in_json := json_answer(text, objects, kind, check_names):
        answer, placed = in_json
        # Past the last answer in JSON, only the model's own plain statement can overrule it.
        holders = (found for found in reversed(objects) if json_answer(text, [found], kind, ()))
        start = placed.end if placed is objects[-1] else next(holders).end
        after = text[start:]
        later = corrected(after, last_statement(after, kind), kind) or correction(after, 0, kind)
        if later is None or later.found is None:
            return answer
        if answer.verdict and (not later.firm or kind.equal(later.found.verdict, answer.verdict)):
            return answer
        return _moved(prose_answer(after, later.found, later.sentence, check_names), start)
    stated = last_statement(text, kind)
    if stated is None and not (objects and kind.name != "text"):
        stated = unannounced(text, kind, complete=not (may_be_cut and breaks_off(text)))
    stated = corrected(text, stated, kind)
    found, sentence = stated[:2] if stated else (None, (0, 0))
    return prose_answer(text, found, sentence, check_names)


def _extracted(
    text: str, pattern: str, kind: AnswerKind, usual: Answer, check_names: Sequence[str]
) -> Answer:
    matches = list(re.finditer(pattern, text, re.MULTILINE))
    if not matches:
        return replace(usual, verdict=None, span=None)
    last = matches[-1]
    group = next((number for number, part in enumerate(last.groups(), 1) if part is not None), 0)
    found = shifted(kind.in_field(last[group]), last.start(group))
    if found and not placed_objects(text):
        return prose_answer(text, found, last.span(), check_names)
    return replace(usual, verdict=found and found.verdict, span=found and found.span)
