"""Answers that no word announces: the whole reply, its first or last line, or its closing sentence."""

import re

from bve_core.answers.kind import AnswerKind, Found, shifted
from bve_core.answers.sentences import line_end, line_start, sentence_end, sentence_start
from bve_core.answers.statements import Statement

_FENCE = re.compile(r"\s*```\w*\n(.*)\n```\s*", re.DOTALL)
_PROMPTS_OWN_CUE = re.compile(r"\s*A: ")
_ITEM = re.compile(r"^[ \t*-]{0,8}(?:[Oo]ption )?\(?([A-Za-z]|\d{1,2})(?:[.):](?=[\s*]|\Z))", re.MULTILINE)
_SIGN_OFF = re.compile(r"\W*(?:let me know|(?:i )?hope|feel free|please let)", re.IGNORECASE)
_THEREFORE = re.compile(r"\W*(?:so|therefore|thus|hence|overall|in conclusion|actually)\b", re.IGNORECASE)
_FINISHED = re.compile(
    r"""(?:(?<! )[.!?。][*_"”')\]$]*|\*\*|```|\$\$|\\\]|\}|</\w+>|[\U0001f300-\U0001faff])\Z"""
)
_INTRODUCTION = re.compile(r" (?:is|be):\s*\n")
_DISPLAY_ENDS = re.compile(r"\s+(?:\\\]|\$\$)\Z")
_NEXT_STEP = re.compile(r"(?:(?:Now|Next|First),? l|L)et['’]s ")
_SHORT_REPLY = 100


def bare_answer(text: str, kind: AnswerKind) -> Found | None:
    if fenced := _FENCE.fullmatch(text):
        return shifted(kind.bare(fenced[1]), fenced.start(1))
    cue = _PROMPTS_OWN_CUE.match(text)
    return (cue and shifted(kind.bare(text[cue.end() :]), cue.end())) or kind.bare(text)


def unannounced(text: str, kind: AnswerKind, *, complete: bool) -> Statement | None:
    """Of a reply that may have been cut off, only an answer that stands alone is believed."""
    if found := bare_answer(text, kind):
        return Statement(found, (0, line_end(text, found.span[1])), True)
    text = text.rstrip()
    first, last = len(text) - len(text.lstrip()), line_start(text, len(text))
    first_line = text[first : line_end(text, first)]
    closing = _alone(text, last, kind) if last > first else None
    if closing and (complete or text[:last].rstrip().endswith((".", "!", ":"))):
        return closing
    opening = _alone(text, first, kind)
    if not complete:
        return opening
    if not opening and not _is_listed(text, first) and (found := shifted(kind.opening(first_line), first)):
        opening = Statement(found, (first, sentence_end(text, found.span[1])), True)
    display = _DISPLAY_ENDS.search(text, max(len(text) - 12, 0))
    end = display.start() if display else len(text)
    start = sentence_start(text, end)
    if _SIGN_OFF.match(text, start):
        end = len(text[:start].rstrip())
        start = sentence_start(text, end)
    found = shifted(kind.concluded(text[start:end]), start)
    if found is None or (opening and not _THEREFORE.match(text, start)):
        return opening or _introduced(text, kind)
    # A sentence that works the answer out is also the end of the reasoning.
    return Statement(found, (end, end) if "=" in text[start:end] else (start, end), True)


def _alone(text: str, start: int, kind: AnswerKind) -> Statement | None:
    end = line_end(text, start)
    found = shifted(kind.alone(text[start:end]), start)
    return Statement(found, (start, end), True) if found and not _is_listed(text, start) else None


def _introduced(text: str, kind: AnswerKind) -> Statement | None:
    """On the line after "So the likeliest cause is:". A number there may be only a step."""
    last = (
        None if kind.name == "number" else max(_INTRODUCTION.finditer(text), key=re.Match.end, default=None)
    )
    if last and _THEREFORE.match(text, sentence_start(text, last.start())):
        return _alone(text, last.end(), kind)
    return None


def _is_listed(text: str, start: int) -> bool:
    """The line is one of several that go through the options or the steps."""
    item = _ITEM.match(text, line_start(text, start))
    return bool(item) and any(
        item and other[1] != item[1] and other[1].isdigit() == item[1].isdigit()
        for other in _ITEM.finditer(text)
    )


def breaks_off(text: str) -> bool:
    """Whether a reply stops mid-sentence, in a loop or before its next step."""
    text = text.rstrip()
    # A few words with no stop are only terse.
    if len(text) < _SHORT_REPLY and "\n" not in text.lstrip() and not re.search(r"[.!?] |[,=+*(]\Z", text):
        return bool(re.search(r"\b(?:the|a|is|are|of|to|and|so|we|that)\Z", text))
    if not _FINISHED.search(text[-12:]):
        return True
    closing = text[sentence_start(text, len(text)) :].strip()
    next_item = _ITEM.fullmatch(closing) and _is_listed(text, len(text))
    return bool(next_item or _NEXT_STEP.match(closing)) or (len(closing) > 10 and text.count(closing) > 3)
