"""An answer with what a reply says beside it, from JSON or from named lines."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from bve_core.answers.kind import AnswerKind, Found
from bve_core.answers.replies import PlacedObject
from bve_core.answers.sentences import Span
from bve_core.records import Json

ANSWER_KEYS = ("verdict", "final_answer", "finalanswer", "answer", "correct_answer")
_LOOSER_KEYS = ("choice", "option", "label", "classification", "prediction", "decision", "result")
_RATIONALE_KEYS = ("rationale", "reasoning", "explanation")
_ONE_LINE = (*ANSWER_KEYS, "mechanism", "confidence")
_CONFIDENCE = re.compile(r"(\d+(?:[.,]\d+)?|\.\d+)\s*(%|/\s*(?:100|10))?")
_KEY_AND_VALUE = re.compile(
    r'"((?:[^"\\]++|\\.)*+)"(?:\s*+:\s*+(?="((?:[^"\\]++|\\.)*+)"|([^,}\s]*+)))?', re.DOTALL
)
# JSON takes the backslash of `\frac`, `\boxed` and `\times` for an escape.
EATEN_BACKSLASH = re.compile(r"\f(?=rac)|\x08(?=oxed)|\t(?=imes|ext)")
_NAME_OPENS = re.compile(
    r"""(?:^[ \t#>*\d.-]{0,12}|[{,]\s{0,8}|(?<=[.!] )\**)["']?(?:final )?\Z""", re.MULTILINE
)


@dataclass(frozen=True)
class Answer:
    verdict: str | None = None
    mechanism: str | None = None
    confidence: float | None = None
    rationale: str = ""
    checks: dict[str, str] = field(default_factory=dict)
    out_of_order: bool = False
    """The verdict was written before one of the checks."""
    span: Span | None = None
    """Where in the reply's text the verdict was read."""
    statement: str = ""
    """The sentence or field that gives the verdict, which is no part of `rationale`."""


def read_confidence(value: Any) -> float | None:
    found = _CONFIDENCE.fullmatch(str(value).strip(" \t\n*`'\",").rstrip("."))
    if not found:
        return None
    number, unit = float(found[1].replace(",", ".")), found[2]
    if unit:
        number /= 100 if unit == "%" else int(unit.lstrip("/ "))
    elif number >= 2:
        number /= 100
    return round(number, 6) if number <= 1 else None


def json_answer(
    text: str, objects: Sequence[PlacedObject], kind: AnswerKind, check_names: Sequence[str]
) -> tuple[Answer, PlacedObject] | None:
    """The last object with a readable answer, but a bare one does not displace a fuller one."""
    bare = unreadable = None
    for placed in reversed(objects):
        for key, fields in reversed(list(_with_answer(placed.value))):
            if bare and len(fields) == 1:
                continue
            found = _in_value(fields[key], kind)
            if found:
                answer = _answer(fields, key, check_names)
                answer = replace(
                    answer,
                    verdict=found.verdict,
                    span=_span(text, placed, key, fields[key], found),
                    statement=_as_text(fields[key]),
                )
                if len(fields) > 1:
                    return answer, placed
                bare = answer, placed
            elif key in ANSWER_KEYS and not unreadable:
                unreadable = _answer(fields, key, check_names), placed
    return bare or unreadable


def _key(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def _with_answer(found: Json, depth: int = 3) -> Iterator[tuple[str, Json]]:
    """Objects that hold an answer, with its key. A wrapped one inherits the fields beside its wrapper."""
    fields = {_key(name): value for name, value in found.items()}
    own = [
        key for key in (*ANSWER_KEYS, *_LOOSER_KEYS) if key in fields and not isinstance(fields[key], dict)
    ]
    wrapped = []
    if depth and "verdict" not in own:
        items = list(fields.items())
        for position, (name, value) in enumerate(items):
            if isinstance(value, dict) and name != "checks":
                for key, inner in _with_answer(value, depth - 1):
                    if not own or (key in ANSWER_KEYS and own[0] not in ANSWER_KEYS):
                        wrapped.append(
                            (key, dict([*items[:position], *inner.items(), *items[position + 1 :]]) | inner)
                        )
    yield from wrapped or [(key, fields) for key in own[:1]]


def _in_value(value: Any, kind: AnswerKind) -> Found | None:
    if isinstance(value, bool):
        return kind.in_field(_as_text(value)) or kind.in_field("yes" if value else "no")
    if isinstance(value, list) and len(value) > 1:
        return kind.whole(" ".join(map(_as_text, value))) if kind.name == "text" else None
    return kind.in_field(_as_text(value))


def _span(text: str, placed: PlacedObject, key: str, value: Any, found: Found) -> Span:
    """Escapes make the written value longer than the decoded one, so it is looked up."""
    written = (placed.start, placed.end)
    for pair in _KEY_AND_VALUE.finditer(text, placed.start, placed.end):
        if pair.lastindex != 1 and len(pair[1]) < 20 and _key(pair[1]) == key:
            written = pair.span(pair.lastindex or 0)
    decoded = _as_text(value)
    if text[slice(*written)] == decoded:
        return written[0] + found.span[0], written[0] + found.span[1]
    part = decoded[slice(*found.span)]
    start = text.rfind(part, written[0], placed.end if isinstance(value, list) else written[1])
    return (start, start + len(part)) if start >= 0 and isinstance(value, str | list) else written


def prose_answer(text: str, found: Found | None, sentence: Span, check_names: Sequence[str]) -> Answer:
    """With the fields of named lines, or of JSON too broken to parse. Else the prose is the rationale."""
    names = _names_in(text, tuple(check_names))
    fields: Json = {}
    named: list[Span] = [sentence]
    is_json = False
    for (start, name), following in zip(names, [*names[1:], None], strict=False):
        key, end = _key(name[1]), following[0] if following else len(text)
        is_json |= bool(name[2].strip("*"))
        if key in _RATIONALE_KEYS and name.end() < sentence[0] < end and not is_json:
            end = sentence[0]
        value = text[name.end() : end].strip(" \t\r\n\u00a0*`'\",{}")
        if key in _ONE_LINE:
            value = re.split(r"""\n|["']\s*[,}]""", value, maxsplit=1)[0]
        if key in ("mechanism", "confidence"):
            named.append((start, text.find(value, name.end()) + len(value)))
        fields["verdict" if key in ANSWER_KEYS else key] = value
    fields.setdefault("verdict", None)
    answer = _answer(fields, "verdict", check_names)
    if found is None:
        return answer
    is_prose = not (is_json or answer.checks or "rationale" in fields)
    rationale = _without(text, named) if is_prose else answer.rationale
    statement = text[slice(*sentence)].strip() if is_prose else ""
    return replace(answer, verdict=found.verdict, span=found.span, rationale=rationale, statement=statement)


def _without(text: str, spans: list[Span]) -> str:
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(text[position:start])
        position = max(position, end)
    rest = "".join([*kept, text[position:]]).strip()
    return re.sub(r"(?i)\A\**(?:reasoning|explanation)\**:\**\s*", "", rest) if re.search(r"\w", rest) else ""


@lru_cache(maxsize=32)
def _name_pattern(check_names: tuple[str, ...]) -> re.Pattern[str]:
    names = "|".join(
        re.escape(name).replace("_", "[ _]") for name in (*_ONE_LINE, *_RATIONALE_KEYS, *check_names)
    )
    return re.compile(rf"""({names.lower()})(["'*]{{0,3}})[ \t\u00a0]?:""")


def _names_in(text: str, check_names: tuple[str, ...]) -> list[tuple[int, re.Match[str]]]:
    """Each name of a field, with where its line or its quote opens."""
    lowered = text.replace("İ", "I").lower()
    names = _name_pattern(check_names).finditer(lowered) if ":" in text else ()
    opened = ((_NAME_OPENS.search(lowered, max(name.start() - 20, 0), name.start()), name) for name in names)
    return [(opening.start(), name) for opening, name in opened if opening]


def _as_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    if isinstance(value, str):
        return EATEN_BACKSLASH.sub(lambda eaten: json.dumps(eaten[0]).strip('"'), value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _answer(fields: Json, key: str, check_names: Sequence[str]) -> Answer:
    """All but the verdict, which stands under `key`."""
    spelled = {_key(name): name for name in check_names}
    nested = fields.get("checks")
    checks = (
        nested if isinstance(nested, dict) else {name: fields[name] for name in spelled if name in fields}
    )
    order = list(fields)
    after_verdict = order[order.index(key) + 1 :]
    return Answer(
        mechanism=_as_text(fields.get("mechanism")).strip()[:80] or None,
        confidence=read_confidence(fields.get("confidence")),
        rationale=_as_text(next(filter(None, map(fields.get, _RATIONALE_KEYS)), None)),
        checks={spelled.get(_key(name), name): _as_text(value) for name, value in checks.items()},
        out_of_order=bool(spelled and checks) and any(name in ("checks", *spelled) for name in after_verdict),
    )
