"""Layer 3: what an independent judge makes of the claims. Its findings are opinions, and are only counted."""

import json
import re
from collections.abc import Sequence
from typing import Any

from bve_core.answers.replies import json_objects, split_thinking
from bve_core.records import Json, Reply, Request
from bve_core.studies.markers.arms import ArmSettings, list_schema, object_schema
from bve_core.studies.markers.structure import Segment, storable

FINDINGS = ("compatible", "contradicted", "insufficient-evidence")

_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
_SCHEMA = object_schema(
    {
        "claims": list_schema(
            {
                "claim": _NUMBER,
                "reason": _TEXT,
                "finding": {"type": "string", "enum": list(FINDINGS)},
                "too_broad": {"type": "boolean"},
            }
        ),
        "unattributed": list_schema(
            {"segment": _NUMBER, "reason": _TEXT, "omitted_rules": {"type": "array", "items": _NUMBER}}
        ),
    }
)


class Docket:
    """What one trial puts before the judge. Rules go by number there, so no id hints at the arm."""

    def __init__(self, segments: Sequence[Segment], arm: ArmSettings) -> None:
        self.segments, self.arm = segments, arm
        cited = [(n, a.id) for n, segment in enumerate(segments) for a in segment.attributions if a.known]
        self.claims = list(dict.fromkeys(cited))
        self.unattributed = [
            n for n, segment in enumerate(segments) if segment.text.strip() and not segment.attributions
        ]
        if not arm.tagged:
            self.unattributed = []

    def __bool__(self) -> bool:
        return bool(self.claims or self.unattributed)

    def request(self, task: str) -> Request:
        numbers = {unit.id: number for number, unit in enumerate(self.arm.units, start=1)}
        material = {
            "task": task,
            "rules": [{"rule": numbers[u.id], "section": u.section, "text": u.text} for u in self.arm.units],
            "segments": [{"segment": n, "text": s.text} for n, s in enumerate(self.segments, start=1)],
            "claims": [
                {"claim": number, "segment": segment + 1, "rule": numbers[unit_id]}
                for number, (segment, unit_id) in enumerate(self.claims, start=1)
            ],
            "unattributed": [segment + 1 for segment in self.unattributed],
        }
        prompt = f"{self.arm.judge_instructions}\n\n{json.dumps(material, ensure_ascii=False, indent=1)}"
        return Request.of(prompt, answer_schema=_SCHEMA)

    def findings(self, reply: Reply | None, asked: bool) -> Json:
        """Every claim and unattributed segment, with None where the judge gave no usable word on it."""
        said = _answer(reply)
        on_claims, on_segments = (
            _by_number(said, "claims", "claim"),
            _by_number(said, "unattributed", "segment"),
        )
        claims = [
            {"segment": segment, "id": unit_id, **_finding(on_claims.get(number, {}))}
            for number, (segment, unit_id) in enumerate(self.claims, start=1)
        ]
        unattributed = [
            {"segment": n, **self._omissions(on_segments.get(n + 1, {}))} for n in self.unattributed
        ]
        counts = {
            "claims": len(claims),
            "judged": sum(claim["finding"] is not None for claim in claims),
            **{name: sum(claim["finding"] == name for claim in claims) for name in FINDINGS},
            "breadth_judged": sum(claim["too_broad"] is not None for claim in claims),
            "too_broad": sum(claim["too_broad"] is True for claim in claims),
            "unattributed": len(unattributed),
            "examined": sum(segment["omitted"] is not None for segment in unattributed),
            "with_omission": sum(bool(segment["omitted"]) for segment in unattributed),
        }
        status = self._status(reply, asked, counts["judged"] + counts["examined"])
        return {"status": status, "counts": counts, "claims": claims, "unattributed": unattributed}

    def _status(self, reply: Reply | None, asked: bool, answered: int) -> str:
        if not self:
            return "nothing-to-judge"
        if reply is None:
            return "missing" if asked else "not-asked"
        if answered == len(self.claims) + len(self.unattributed):
            return "complete"
        if answered:
            return "partial"
        return "malformed" if reply.finish == "complete" else reply.finish

    def _omissions(self, entry: Json) -> Json:
        listed, ids = entry.get("omitted_rules"), dict(enumerate((u.id for u in self.arm.units), start=1))
        numbers = [_number(rule) for rule in listed] if isinstance(listed, list) else [0]
        if not all(number in ids for number in numbers):
            return {"omitted": None, "reason": None}
        return {"omitted": [ids[number] for number in sorted(set(numbers))], "reason": _reason(entry)}


def _answer(reply: Reply | None) -> Json:
    if reply is None or reply.finish == "refused":
        return {}
    objects = json_objects(split_thinking(reply)[1])
    return next((found for found in reversed(objects) if found.keys() & {"claims", "unattributed"}), {})


def _by_number(said: Json, key: str, number_key: str) -> dict[int, Json]:
    """Two different words on one item cancel out: neither is the judge's finding."""
    entries: dict[int, Json] = {}
    for entry in said[key] if isinstance(said.get(key), list) else []:
        if isinstance(entry, dict):
            number = _number(entry.get(number_key))
            entries[number] = entry if entries.get(number, entry) == entry else {}
    return entries


def _number(value: Any) -> int:
    """Items are numbered from 1, so 0 matches none."""
    return int(value) if re.fullmatch(r"[0-9]{1,9}", str(value)) else 0


def _finding(entry: Json) -> Json:
    finding = re.sub(r"[\s_]+", "-", str(entry.get("finding")).strip().lower())
    if finding not in FINDINGS:
        return {"finding": None, "too_broad": None, "reason": None}
    too_broad = {"true": True, "false": False}.get(str(entry.get("too_broad")).lower())
    return {"finding": finding, "too_broad": too_broad, "reason": _reason(entry)}


def _reason(entry: Json) -> str | None:
    return storable(entry["reason"]) if isinstance(entry.get("reason"), str) else None
