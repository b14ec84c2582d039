"""Finding the answer in a model's reply: past its thinking, inside fences or prose."""

import json
import re
from collections.abc import Iterator

from bve_core.records import Json, Reply

_THINKING_ENDS = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_THINKING_OPENS = re.compile(r"\A\s*<think(?:ing)?>", re.IGNORECASE)
_OBJECT_OPENS = re.compile(r'\{\s*"')
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*[}\]])', re.DOTALL)
# Each false start costs a scan, so a looping model's reply would otherwise take quadratic time.
_MOST_FALSE_STARTS = 200
_decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def split_thinking(reply: Reply) -> tuple[str | None, str]:
    """The thinking, wherever the server put it, and the text that is the answer."""
    inline, answer = "", reply.text
    opened = _THINKING_OPENS.match(answer)
    ends = list(_THINKING_ENDS.finditer(answer))
    if ends:
        # A tag inside a JSON string is the model's prose, not the end of its thinking.
        spans = [(start, end) for start, end, _ in _scan(answer)]
        ends = [tag for tag in ends if not any(start < tag.start() < end for start, end in spans)]
    if ends:
        inline, answer = answer[opened.end() if opened else 0 : ends[-1].start()], answer[ends[-1].end() :]
    elif opened:
        inline, answer = answer[opened.end() :], ""
    thinking = "\n\n".join(part.strip() for part in (reply.thinking, inline) if part and part.strip())
    return thinking or None, answer


def json_objects(text: str) -> list[Json]:
    """The outermost JSON objects in the text, in order. Trailing commas and raw newlines are forgiven."""
    found = [value for _, _, value in _scan(text)]
    opening = _OBJECT_OPENS.search(text)
    if opening and re.search(r",\s*[}\]]", text):
        mended = _STRING_OR_TRAILING_COMMA.sub(lambda match: match[1] or "", text[opening.start() :])
        return [value for _, _, value in _scan(mended)] or found
    return found


def _scan(text: str) -> Iterator[tuple[int, int, Json]]:
    position = false_starts = 0
    while false_starts < _MOST_FALSE_STARTS and (opening := _OBJECT_OPENS.search(text, position)):
        try:
            value, position = _decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            position, false_starts = opening.end(), false_starts + 1
        else:
            yield opening.start(), position, value
