"""Reading a verdict out of a reply, tolerantly but never by substring."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from bve_core.answers.kind import AnswerKind, Span
from bve_core.answers.label import LabelKind, match_label
from bve_core.answers.replies import after_objects, ends_abruptly, json_objects, split_thinking
from bve_core.records import Json, Labels, Reply, Status

_FIELDS = ("verdict", "mechanism", "confidence", "rationale")
_ASIDE = re.compile(r" \(| because | [—–-] |\. ")
_CONFIDENCE = re.compile(r"(\d+(?:[.,]\d+)?|\.\d+)\s*(%|/\s*(?:100|10))?")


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


@dataclass(frozen=True)
class ReadReply:
    status: Status
    thinking: str | None
    answer: Answer


def read_reply(
    reply: Reply, kind: AnswerKind, check_names: Sequence[str] = (), extract: str | None = None
) -> ReadReply:
    thinking, text = split_thinking(reply)
    if reply.finish != "complete":
        return ReadReply(reply.finish, thinking, Answer())
    if reply.stop_reason is None and ends_abruptly(reply):
        return ReadReply("truncated", thinking, Answer())
    answer = read_answer(text, kind._labels, check_names) if isinstance(kind, LabelKind) else Answer()
    if answer.verdict is None:
        pattern = extract or r"""(?i)answer(?: is|"?:)\s*"?([^"\n]*)"""
        last = [*re.finditer(pattern, text)][-1:]
        group = min(last[0].re.groups, 1) if last else 0
        if found := kind.announced(last[0][group] or "") if last else kind.unannounced(text):
            span = found.shifted(reply.text.rfind(text) + (last[0].start(group) if last else 0)).span
            answer = Answer(found.verdict, rationale=text[: last[0].start()] if last else "", span=span)
    return ReadReply("malformed" if answer.verdict is None else "answered", thinking, answer)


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


def read_answer(text: str, labels: Labels, check_names: Sequence[str] = ()) -> Answer:
    """The last JSON answer counts, but a bare verdict does not displace a fuller one. Then named lines do."""
    objects = [fields for found in json_objects(text) for fields in _with_verdict(found)]
    answers = [(fields, _answer(fields, labels, check_names)) for fields in reversed(objects)]
    if valid := [(fields, answer) for fields, answer in answers if answer.verdict]:
        return max(valid, key=lambda pair: len(pair[0]) > 1)[1]
    if bare := match_label(text, labels):
        return Answer(verdict=bare)
    prose = after_objects(text) if answers else text
    named = _answer(_named_lines(prose, labels, check_names), labels, check_names)
    return answers[0][1] if answers and named.verdict is None else named


def _key(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().casefold())


def _with_verdict(found: Json, depth: int = 3) -> Iterator[Json]:
    """Objects that hold a verdict; a wrapped one inherits the fields beside its wrapper."""
    fields = {_key(name): value for name, value in found.items()}
    if "verdict" in fields:
        yield fields
    elif depth:
        for name, value in fields.items():
            if isinstance(value, dict) and name != "checks":
                for inner in _with_verdict(value, depth - 1):
                    position = list(fields).index(name)
                    items = list(fields.items())
                    yield dict([*items[:position], *inner.items(), *items[position + 1 :]]) | inner


def _named_lines(text: str, labels: Labels, check_names: Sequence[str]) -> Json:
    """Fields from `Verdict: …` lines, or from JSON too broken to parse. Verdicts that conflict give none."""
    names = "|".join(re.escape(name).replace("_", "[ _]") for name in (*_FIELDS, *check_names))
    opening = r"""(?:^[ \t#>*\d.-]{0,12}|[{,][ \t]{0,8}|(?<=[.!] )\**)["']?(?:final )?"""
    parts = re.split(rf"""{opening}({names})["'*]{{0,3}}[ \t]?:""", text, flags=re.IGNORECASE | re.MULTILINE)
    fields: Json = {}
    verdicts: set[str | None] = set()
    for name, rest in zip(map(_key, parts[1::2]), parts[2::2], strict=True):
        value = rest.strip(" \t\r\n*`'\",{}")
        if name in ("verdict", "mechanism", "confidence"):
            value = re.split(r"""\n|["']\s*[,}]""", value, maxsplit=1)[0]
        if name == "verdict":
            label = match_label(value, labels) or match_label(_ASIDE.split(value)[0], labels)
            # An unreadable verdict after a readable one may be taking it back; before, it is a template.
            if label or verdicts:
                verdicts.add(label)
        fields[name] = value
    fields["verdict"] = verdicts.pop() if len(verdicts) == 1 else None
    return fields


def _as_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _answer(fields: Json, labels: Labels, check_names: Sequence[str]) -> Answer:
    spelled = {_key(name): name for name in check_names}
    nested = fields.get("checks")
    checks = (
        nested if isinstance(nested, dict) else {name: fields[name] for name in spelled if name in fields}
    )
    order = list(fields)
    after_verdict = order[order.index("verdict") + 1 :]
    return Answer(
        verdict=match_label(_as_text(fields["verdict"]), labels),
        mechanism=_as_text(fields.get("mechanism")).strip()[:80] or None,
        confidence=read_confidence(fields.get("confidence")),
        rationale=_as_text(fields.get("rationale") or fields.get("reasoning")),
        checks={spelled.get(_key(name), name): _as_text(value) for name, value in checks.items()},
        out_of_order=bool(spelled and checks) and any(name in ("checks", *spelled) for name in after_verdict),
    )
