"""The parts of a reply: its thinking, the text that is the answer, and the JSON objects in that."""

import json
import re
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from bve_core.records import Json, Reply

_THINKING_TAG = re.compile(
    r"""(?=[<\[◁a])(?:
      (?P<opens><(?:seed:)?think(?:ing)?>|\[THINK\]|◁think▷|<\|begin_of_thought\|>
        |(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>)
    | </(?:seed:)?think(?:ing)?>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|(?-i:assistantfinal)
    | (?:<\|end\|>\s?)?(?:<\|start\|>assistant)?
      <\|channel\|>final[^<]{0,9}(?:<\|constrain\|>[^<]{0,20})?<\|message\|>
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_MAY_THINK = ("think", "<|", "assistantfinal")
# With its special tokens dropped, gpt-oss's channel name runs into the first word.
_BARE_ANALYSIS = re.compile(r"\s*(?:assistant)?analysis(?=[A-Z\d])")
_TURN_ENDS = re.compile(r"<(?:\|(?:return|end|im_end|eot_id|endoftext|end_of_text)\|>|end_of_turn>|/s>\s*\Z)")
_OBJECT_OPENS = re.compile(r'\{\s*+"')
_KEY = re.compile(r'[{,\n]\s{0,40}+"[^"\n]{0,80}+(?:"\s*+:|"?\Z)')
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_BLEMISH = re.compile(r",(?=\s*+[}\]])|[\u00a0\u2000-\u200b\u202f\u3000\ufeff]")
_STRING_OR_BLEMISH = re.compile(rf"({_STRING.pattern})|{_BLEMISH.pattern}", re.DOTALL)
# Each false start costs a scan, so a looping model's reply would otherwise take quadratic time.
_MOST_FALSE_STARTS = 200
_decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


class Parts(NamedTuple):
    thinking: str | None
    text: str
    start: int
    """Where `text` begins in the reply's text."""
    still_thinking: bool


class PlacedObject(NamedTuple):
    start: int
    end: int
    value: Json


def parts_of(reply: Reply) -> Parts:
    """The thinking, wherever the server put it, and the text that is the answer."""
    text = reply.text
    thoughts, spoken = [reply.thinking or ""], [(0, 0)]
    bare = _BARE_ANALYSIS.match(text)
    position, inside = bare.end() if bare else 0, bool(bare)
    for tag in _thinking_tags(text):
        if tag["opens"] and not inside:
            spoken.append((position, tag.start()))
        else:
            # A closing tag with no opening one makes thinking of all that came before.
            thought = text[position : tag.start()]
            thoughts.append(thought.removeprefix("analysis") if tag[0] == "assistantfinal" else thought)
            spoken = spoken if inside else [(0, 0)]
        position, inside = tag.end(), bool(tag["opens"])
    if inside:
        thoughts.append(text[position:])
    else:
        spoken.append((position, len(text)))
    start, end = next(((a, b) for a, b in reversed(spoken) if text[a:b].strip()), spoken[-1])
    thinking = "\n\n".join(filter(None, map(str.strip, thoughts)))
    return Parts(thinking or None, text[start:end], start, inside)


def split_thinking(reply: Reply) -> tuple[str | None, str]:
    return parts_of(reply)[:2]


def turn_end(text: str) -> int:
    """Where a special token that the server left in ends the model's turn."""
    return next(
        (token.start() for token in _outside_objects(list(_TURN_ENDS.finditer(text)), text)), len(text)
    )


def _thinking_tags(text: str) -> Iterator[re.Match[str]]:
    lowered = text.lower()
    tags = list(_THINKING_TAG.finditer(text)) if any(sign in lowered for sign in _MAY_THINK) else []
    return _outside_objects(tags, text)


def _outside_objects(tags: list[re.Match[str]], text: str) -> Iterator[re.Match[str]]:
    """A tag inside a JSON string is only prose."""
    spans = [found[:2] for found in placed_objects(text)] if tags else []
    for tag in tags:
        before = bisect(spans, (tag.start(), 0))
        if not before or spans[before - 1][1] <= tag.start():
            yield tag


def has_open_object(text: str) -> bool:
    opening = next((found for found in _OBJECT_OPENS.finditer(text) if _KEY.match(text, found.start())), None)
    if opening is None or text.rstrip("` \r\n").endswith("}"):
        return False
    bare = _STRING.sub("", text[opening.start() :])
    # An unescaped quote upsets the count, so a brace that plainly closes the last field is believed.
    last_key = max((key.end() for key in _KEY.finditer(text)), default=0)
    return bare.count("{") > bare.count("}") and not re.search(r'["\n] *+\}(?!,)', text[last_key:])


def json_objects(text: str) -> list[Json]:
    return [found.value for found in placed_objects(text)]


def placed_objects(text: str) -> list[PlacedObject]:
    """The outermost JSON objects, in order. Trailing commas, raw newlines and odd spaces are forgiven."""
    opening = _OBJECT_OPENS.search(text)
    if opening is None:
        return []
    start = opening.start()
    if _BLEMISH.search(text, start):
        mended = text[:start] + _STRING_OR_BLEMISH.sub(lambda match: match[1] or " ", text[start:])
        return list(_scan(mended)) or list(_scan(text))
    return list(_scan(text))


def _scan(text: str) -> Iterator[PlacedObject]:
    position = false_starts = 0
    while false_starts < _MOST_FALSE_STARTS and (opening := _OBJECT_OPENS.search(text, position)):
        try:
            value, position = _decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            position, false_starts = opening.end(), false_starts + 1
        else:
            yield PlacedObject(opening.start(), position, value)
