"""The frozen map of an instruction file, and the tagged copy that is made from it."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Literal

from pydantic import Field

from bve_core.errors import InputError
from bve_core.inputs.files import read_bytes, read_json, validate
from bve_core.records import Record, content_hash
from bve_core.studies.markers.units import Span

SOURCE_LIMIT_MB = 1
MAP_LIMIT_MB = 50
MOST_UNITS = 2000
MOST_LINES = 20_000
_MOST_CONTEXT = 4096
_MOST_NAMED = 5


class FixtureError(InputError):
    """A map that does not fit its source. `reason` is one word, for the checker's calibration."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Unit(Record):
    id: str = Field(pattern=r"^[A-Za-z0-9_-]{1,40}$")
    section: str = ""
    text: str = Field(min_length=1)
    anchor: str = Field(min_length=1)
    """Occurs once in the source, and holds `text` at `offset`."""
    offset: int = Field(default=0, ge=0)
    region_hash: str = ""
    """Of the source from here to the next unit, so that an edit beside a unit can be placed."""

    def __str__(self) -> str:
        return f"unit {self.id} ({' '.join(self.text.split())[:50]!r})"


class UnitMap(Record):
    format: Literal[1] = 1
    source: str
    sha256: str
    proposed_by: str | None = None
    seal: str | None = None
    """The hash of the map as it was frozen or approved. A proposal has none."""
    units: tuple[Unit, ...] = Field(min_length=1, max_length=MOST_UNITS)

    def sealed(self) -> "UnitMap":
        seal = content_hash([self.sha256, [unit.model_dump() for unit in self.units]])
        return self.model_copy(update={"seal": seal})


def marker(unit_id: str) -> str:
    return f"[[{unit_id}]] "


def read_source(path: Path, limit_mb: int = SOURCE_LIMIT_MB) -> str:
    """The text with its line ends and byte-order mark, so that encoding it gives the same bytes."""
    data = read_bytes(path, limit_mb)
    if len(data.splitlines()) > MOST_LINES:
        raise InputError.at(path, None, f"the file is longer than the limit of {MOST_LINES} lines")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError.at(path, line, "the text is not UTF-8; save the file as UTF-8") from None


def read_map(path: Path) -> UnitMap:
    return validate(UnitMap, read_json(path, MAP_LIMIT_MB), path)


def freeze(source: str, spans: Sequence[Span], path: Path, proposed_by: str | None = None) -> UnitMap:
    """The map of these spans. A model's proposal stays unsealed until it is approved."""
    if not spans:
        raise InputError.at(path, None, "there is no text to split into units")
    if len(spans) > MOST_UNITS:
        raise InputError.at(path, None, f"{len(spans)} units are more than the limit of {MOST_UNITS}")
    digest = _sha256(source)
    regions = _region_hashes(source, [span.start for span in spans])
    units = []
    for number, (span, region) in enumerate(zip(spans, regions, strict=True), start=1):
        start, end = _unique_window(source, span, path)
        unit = Unit(
            # From the file's hash: no two versions share an id, and the file cannot already hold one.
            id=f"u{digest[:6]}-{number:02}",
            section=span.section,
            text=source[span.start : span.end],
            anchor=source[start:end],
            offset=span.start - start,
            region_hash=region,
        )
        units.append(unit)
    draft = UnitMap(source=path.name, sha256=digest, proposed_by=proposed_by, units=tuple(units))
    return draft if proposed_by else draft.sealed()


def approve(source: str, draft: UnitMap, path: Path) -> UnitMap:
    """Seals a proposed or edited map, if it fits the source."""
    regions = _region_hashes(source, _place(source, draft, path))
    pairs = zip(draft.units, regions, strict=True)
    units = tuple(unit.model_copy(update={"region_hash": region}) for unit, region in pairs)
    return draft.model_copy(update={"units": units}).sealed()


def uncovered(source: str, unit_map: UnitMap) -> list[str]:
    """The words that lie between the units of a map that fits, which no answer could cite."""
    gaps, end = [], 0
    for unit in unit_map.units:
        start = source.index(unit.anchor) + unit.offset
        gaps.append(source[end:start])
        end = start + len(unit.text)
    return [gap.strip() for gap in (*gaps, source[end:]) if any(map(str.isalpha, gap))]


def tag(source: str, unit_map: UnitMap, path: Path) -> str:
    starts = _place(source, unit_map, path)
    _require_seal(unit_map, path)
    pieces = [source[start:end] for start, end in pairwise([*starts, len(source)])]
    tagged = (marker(unit.id) + piece for unit, piece in zip(unit_map.units, pieces, strict=True))
    return source[: starts[0]] + "".join(tagged)


def strip(tagged: str, unit_map: UnitMap, path: Path) -> str:
    """The inverse of `tag`. Only this map's markers go, so text that looks like one stays."""
    source = tagged
    for unit in unit_map.units:
        if (count := tagged.count(marker(unit.id))) != 1:
            problem = f"the marker of {unit} occurs {count} times; is this the tagged copy, unedited?"
            raise FixtureError("marker-damaged", f"{path}: {problem}")
        source = source.replace(marker(unit.id), "")
    if tag(source, unit_map, path) != tagged:
        raise FixtureError("marker-damaged", f"{path}: a marker has been moved away from its unit")
    return source


def _place(source: str, unit_map: UnitMap, path: Path) -> list[int]:
    """Where each unit starts, or an error that names the units that no longer fit."""
    units, changed = unit_map.units, _sha256(source) != unit_map.sha256
    preface = "the file has changed since its map was frozen" if changed else "the map does not fit the file"

    def refuse(reason: str, problem: str, culprits: Sequence[Unit]) -> None:
        if culprits:
            more = f" and {len(culprits) - _MOST_NAMED} more" if len(culprits) > _MOST_NAMED else ""
            named = ", ".join(map(str, culprits[:_MOST_NAMED])) + more
            advice = "Restore it, or make a new map with `bve markers freeze`."
            raise FixtureError(reason, f"{path}: {preface}: {problem} {named}. {advice}")

    ids = Counter(unit.id for unit in units)
    refuse("anchor-missing", "the anchor is missing for", [u for u in units if u.anchor not in source])
    refuse("anchor-ambiguous", "the anchor is ambiguous for", [u for u in units if _twice(source, u.anchor)])
    misquoted = [unit for unit in units if not unit.anchor.startswith(unit.text, unit.offset)]
    refuse("map-damaged", "the anchor does not hold the text of", misquoted)
    refuse("map-damaged", "the id is repeated in", [unit for unit in units if ids[unit.id] > 1])
    starts = [source.index(unit.anchor) + unit.offset for unit in units]
    ends = [start + len(unit.text) for start, unit in zip(starts, units, strict=True)]
    misplaced = [units[n] for n in range(1, len(units)) if starts[n] < ends[n - 1]]
    refuse("source-changed" if changed else "map-damaged", "out of order or overlapping is", misplaced)
    if changed:
        regions = zip(units, _region_hashes(source, starts), strict=True)
        refuse(
            "source-changed", "the edit is in or beside", [u for u, now in regions if u.region_hash != now]
        )
        raise FixtureError("map-damaged", f"{path}: the file's hash is not the one that its map pins")
    refuse(
        "map-damaged", "the file already holds the marker of", [u for u in units if marker(u.id) in source]
    )
    return starts


def _require_seal(unit_map: UnitMap, path: Path) -> None:
    advice = "Read it, then run `bve markers approve FILE --map MAP`."
    if unit_map.seal is None:
        raise FixtureError("map-unapproved", f"{path}: its map has not been approved. {advice}")
    if unit_map.seal != unit_map.sealed().seal:
        raise FixtureError("map-edited", f"{path}: its map was edited after it was frozen. {advice}")


def _unique_window(source: str, span: Span, path: Path) -> tuple[int, int]:
    """The unit itself where that is unique, else the unit with enough of its surroundings."""
    start, end, context = span.start, span.end, 16
    while _twice(source, source[start:end]):
        if context > _MOST_CONTEXT:
            line = source.count("\n", 0, span.start) + 1
            raise InputError.at(
                path, line, "this unit and its surroundings repeat, so it has no unique anchor"
            )
        start, end, context = max(0, span.start - context), span.end + context, context * 2
    return start, end


def _twice(source: str, text: str) -> bool:
    return source.find(text) != source.rfind(text)


def _region_hashes(source: str, starts: Sequence[int]) -> list[str]:
    return [_sha256(source[start:end])[:8] for start, end in pairwise([0, *starts[1:], len(source)])]


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
