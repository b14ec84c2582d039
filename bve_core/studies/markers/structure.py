"""Layer 1: reading the segments, and checking their format, ids and quotes."""

from collections.abc import Sequence
from typing import Any

from bve_core.answers.replies import json_objects, split_thinking
from bve_core.records import Json, Record, Reply
from bve_core.studies.markers.arms import ArmSettings


class Attribution(Record):
    id: str
    quote: str
    known: bool
    fault: str | None


class Segment(Record):
    text: str
    attributions: tuple[Attribution, ...] = ()
    well_formed: bool = True

    @property
    def abstains(self) -> bool:
        """An empty list on a segment that says something. A missing list is a format fault instead."""
        return self.well_formed and not self.attributions and bool(self.text.strip())


def read_segments(reply: Reply, arm: ArmSettings) -> list[Segment]:
    """Empty unless the whole answer can be read. A bad attribution does not cost the answer."""
    answers = [found["segments"] for found in json_objects(split_thinking(reply)[1]) if "segments" in found]
    items = answers[-1] if answers and isinstance(answers[-1], list) else []
    texts = [item.get("text") if isinstance(item, dict) else item for item in items]
    if reply.finish == "refused" or not all(isinstance(text, str) for text in texts):
        return []
    segments = [_segment(item, arm) for item in items]
    return segments if any(segment.text.strip() for segment in segments) else []


def check_structure(segments: Sequence[Segment]) -> Json:
    attributions = [attribution for segment in segments for attribution in segment.attributions]
    valid_format = bool(segments) and all(segment.well_formed for segment in segments)
    faults = ([] if valid_format else ["invalid-format"]) + [a.fault for a in attributions if a.fault]
    return {
        "passed": not faults,
        "faults": sorted(set(faults)),
        "valid_format": valid_format,
        "segments": len(segments),
        "attributed_segments": sum(bool(segment.attributions) for segment in segments),
        "attributions": len(attributions),
        "known_ids": sum(attribution.known for attribution in attributions),
        "exact_quotes": sum(attribution.fault is None for attribution in attributions),
    }


def _segment(item: Json | str, arm: ArmSettings) -> Segment:
    if isinstance(item, str):
        return Segment(text=storable(item), well_formed=False)
    listed = item.get("attributions") if arm.tagged else item.get("attributions") or []
    entries = listed if isinstance(listed, list) else []
    return Segment(
        text=storable(item["text"]),
        attributions=tuple(_attribution(entry, arm) for entry in entries),
        well_formed=isinstance(listed, list) and all(map(_is_attribution, entries)),
    )


def _is_attribution(entry: Any) -> bool:
    return isinstance(entry, dict) and all(isinstance(entry.get(key), str) for key in ("id", "quote"))


def _attribution(entry: Any, arm: ArmSettings) -> Attribution:
    fields = entry if isinstance(entry, dict) else {"id": entry}
    cited = storable(str(fields.get("id", ""))).strip("[] ")
    quote = storable(fields["quote"]) if isinstance(fields.get("quote"), str) else ""
    # An arm without markers was shown no id, so it can know none.
    units = {unit.id: unit.text for unit in arm.units} if arm.tagged else {}
    if cited not in units:
        fault = "other-arm-id" if cited in arm.other_ids else "unknown-id"
    elif _quotes(quote, units[cited]):
        fault = None
    elif any(_quotes(quote, text) for text in units.values()):
        fault = "quote-of-other-unit"
    else:
        fault = "wrong-quote"
    return Attribution(id=cited, quote=quote, known=cited in units, fault=fault)


def _quotes(quote: str, text: str) -> bool:
    """Character for character, but for the kind of line end, which a model cannot see."""
    has_words = any(character.isalnum() for character in quote)
    return has_words and quote.replace("\r\n", "\n") in text.replace("\r\n", "\n")


def storable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()
