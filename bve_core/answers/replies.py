"""Finding the answer in a model's reply: past its thinking, inside fences or prose."""

import json
import re
from bisect import bisect
from collections.abc import Iterator

from bve_core.records import Json, Reply

_THINKING_ENDS = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_THINKING_OPENS = re.compile(r"<think(?:ing)?>", re.IGNORECASE)
_OBJECT_OPENS = re.compile(r'\{\s*"')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_STRING_OR_TRAILING_COMMA = re.compile(rf"({_STRING.pattern})|,(?=\s*[}}\]])", re.DOTALL)
# Each false start costs a scan, so a looping model's reply would otherwise take quadratic time.
_MOST_FALSE_STARTS = 200
_decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def split_thinking(reply: Reply) -> tuple[str | None, str]:
    """The thinking, wherever the server put it, and the text that is the answer."""
    inline, answer = "", reply.text
    opened, ended = _thinking_tags(answer)
    if ended:
        start = opened.end() if opened and opened.end() <= ended.start() else 0
        inline, answer = answer[start : ended.start()], answer[ended.end() :]
    elif opened:
        inline, answer = answer[opened.end() :], answer[: opened.start()]
    thinking = "\n\n".join(part.strip() for part in (reply.thinking, inline) if part and part.strip())
    return thinking or None, answer


def ends_abruptly(reply: Reply) -> bool:
    """Where no stop reason was recorded, thinking or an object that never closes shows the cut."""
    opened, ended = _thinking_tags(reply.text)
    answer = split_thinking(reply)[1]
    opening = _OBJECT_OPENS.search(answer)
    if (opened and not ended) or opening is None:
        return bool(opened and not ended)
    bare = _STRING.sub("", answer[opening.start() :])
    return bare.count("{") > bare.count("}") and not answer.rstrip("` \r\n").endswith("}")


def _thinking_tags(text: str) -> tuple[re.Match[str] | None, re.Match[str] | None]:
    """The first opening tag and the last closing one. A tag inside a JSON string is only prose."""
    opens, ends = list(_THINKING_OPENS.finditer(text)), list(_THINKING_ENDS.finditer(text))
    spans = [(start, end) for start, end, _ in _scan(text)] if opens or ends else []

    def is_bare(tag: re.Match[str]) -> bool:
        before = bisect(spans, (tag.start(), 0))
        return not before or spans[before - 1][1] <= tag.start()

    return next(filter(is_bare, opens), None), next(filter(is_bare, reversed(ends)), None)


def json_objects(text: str) -> list[Json]:
    """The outermost JSON objects in the text, in order. Trailing commas and raw newlines are forgiven."""
    found = [value for _, _, value in _scan(text)]
    opening = _OBJECT_OPENS.search(text)
    if opening and re.search(r",\s*[}\]]", text):
        mended = _STRING_OR_TRAILING_COMMA.sub(lambda match: match[1] or "", text[opening.start() :])
        return [value for _, _, value in _scan(mended)] or found
    return found


def after_objects(text: str) -> str:
    """What follows the last JSON object."""
    return text[max((end for _, end, _ in _scan(text)), default=len(text)) :]


def _scan(text: str) -> Iterator[tuple[int, int, Json]]:
    position = false_starts = 0
    while false_starts < _MOST_FALSE_STARTS and (opening := _OBJECT_OPENS.search(text, position)):
        try:
            value, position = _decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            position, false_starts = opening.end(), false_starts + 1
        else:
            yield opening.start(), position, value
