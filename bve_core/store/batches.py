"""Journal lines, many at a time and sorted by kind. All that is in a batch is valid."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bve_core.records import Call, Case, Json, Trial, question_hash
from bve_core.store.journal import Journal, Line, Scored, revised
from bve_core.store.jsonl import as_json, encode, is_whole
from bve_core.store.plain_lines import plain_line

BATCH_BYTES = 8_000_000
_MOST_REMEMBERED = 200_000
_NUMBERS = r'\A\{"\w+":\{"\w+":(?P<trial>\d+),(?:"arm":(?P<arm>\d+))?'
RAW = pa.schema({"run_id": pa.string(), "line": pa.int64(), "raw": pa.string()})
NUMEROUS = ("trial", "call", "scored")
"""The kinds of line that every trial has. DuckDB parses these."""


@dataclass
class Reading:
    """How far a journal has been read, and a checksum of those bytes."""

    journal: Journal
    size: int
    """What is appended beyond this is for the next fold."""
    offset: int = 0
    lines: int = 0
    checksum: int = 0
    revisions: dict[str, Case | None] = field(default_factory=dict)


@dataclass
class Batch:
    raw: dict[str, pa.Table]
    """By kind, as `encode` writes them."""
    rows: dict[str, list[Json]]
    """Of the other kinds, by table."""
    unfinished: str | None
    """The run whose journal goes on in the next batch."""


class _Piece(NamedTuple):
    reading: Reading
    first_line: int
    lines: list[bytes]


def batches(readings: Iterable[Reading]) -> Iterator[Batch]:
    """Moves each reading on to its end."""
    pieces, room, seen = [], BATCH_BYTES, set[int]()
    for reading in readings:
        with reading.journal.path.open("rb") as file:
            file.seek(reading.offset)
            while lines := _next_lines(file, min(room, reading.size - reading.offset)):
                if is_torn := not is_whole(lines[-1]):
                    lines.pop()
                pieces.append(_Piece(reading, reading.lines + 1, lines))
                data = b"".join(lines)
                reading.offset += len(data)
                reading.lines += len(lines)
                reading.checksum = zlib.crc32(data, reading.checksum)
                if (room := room - len(data)) <= 0:
                    yield _sorted(pieces, seen, reading.journal.run.id)
                    pieces, room = [], BATCH_BYTES
                if is_torn or not data.endswith(b"\n"):
                    break
    if pieces:
        yield _sorted(pieces, seen, None)


def _next_lines(file: BinaryIO, size: int) -> list[bytes]:
    """Those that begin within `size` bytes."""
    return file.readlines(max(1, size - 1)) if size > 0 else []


def as_batch(run_id: str, scores: Iterable[tuple[int, Scored]]) -> Batch:
    """Of scores that no journal holds, each with the line that it is to have."""
    rows = [{"run_id": run_id, "line": line, "raw": encode(Line(scored=scored))} for line, scored in scores]
    return Batch({"scored": pa.Table.from_pylist(rows, RAW)}, {}, None)


@cache
def _patterns() -> dict[str, str]:
    return {
        "trial": plain_line("trial", Trial, 0),
        "call": plain_line("call", Call, 0),
        "scored": plain_line("scored", Scored, 3),
    }


def _sorted(pieces: list[_Piece], seen: set[int], unfinished: str | None) -> Batch:
    lines = [raw for piece in pieces for raw in piece.lines]
    runs = [piece.reading.journal.run for piece in pieces]
    owners = np.repeat(np.arange(len(pieces)), [len(piece.lines) for piece in pieces])
    numbers = np.concatenate([np.arange(len(piece.lines)) + piece.first_line for piece in pieces])
    planned, arms = np.array([(run.planned, len(run.arms)) for run in runs])[owners].T
    plain = _plain(lines, planned, arms)
    rows: dict[str, list[Json]] = defaultdict(list)
    if len(seen) > _MOST_REMEMBERED:
        seen.clear()
    for at in np.flatnonzero(~np.any(list(plain.values()), axis=0)).tolist():
        reading, raw = pieces[owners[at]].reading, lines[at]
        # Runs of one corpus repeat its cases and prompts.
        if hash(raw) in seen and not reading.revisions:
            continue
        line = reading.journal.parse(raw)
        if line and (kind := next((kind for kind in NUMEROUS if getattr(line, kind)), None)):
            lines[at], plain[kind][at] = encode(Line(**{kind: getattr(line, kind)})), True
            continue
        _collect(rows, line and revised(line, reading.revisions), reading.journal, int(numbers[at]))
        if line and (line.case or line.prompt) and not reading.revisions:
            seen.add(hash(raw))
    run_ids, tables = pa.array([run.id for run in runs]), {}
    for kind, mask in plain.items():
        if len(chosen := np.flatnonzero(mask)):
            text = pa.array([lines[at] for at in chosen.tolist()], pa.binary()).view(pa.string())
            tables[kind] = pa.table([run_ids.take(owners[chosen]), numbers[chosen], text], RAW)
    return Batch(tables, rows, unfinished)


def _plain(lines: list[bytes], planned: np.ndarray, arms: np.ndarray) -> dict[str, np.ndarray]:
    """By kind, which lines need no closer look."""
    raw = pa.array(lines, pa.binary())
    found = {
        kind: pc.match_substring_regex(raw, pattern).to_numpy(zero_copy_only=False)
        for kind, pattern in _patterns().items()
    }
    fits = np.any(list(found.values()), axis=0)
    numbers = pc.extract_regex(pc.binary_slice(raw, 0, 48).filter(fits), _NUMBERS)
    trial, arm = (
        pc.utf8_lpad(numbers.field(name).view(pa.string()), 1, "0").cast(pa.int64()).to_numpy()
        for name in ("trial", "arm")
    )
    fits[fits] = (trial < planned[fits]) & (arm < arms[fits])
    try:
        raw.cast(pa.string())
    except pa.ArrowInvalid:
        fits &= np.array([line.isascii() for line in lines])
    return {kind: mask & fits for kind, mask in found.items()}


def _collect(rows: dict[str, list[Json]], line: Line | None, journal: Journal, number: int) -> None:
    place = {"run_id": journal.run.id, "line": number}
    if line is None:
        text = f"{journal.path.name}, line {number}: the line is damaged and was left out."
        rows["notes"].append(place | {"noted_at": None, "kind": "damage", "text": text})
    elif line.case:
        rows["cases"].append(_case_row(line.case))
    elif prompt := line.prompt:
        request = prompt.request.model_dump_json(exclude_defaults=True)
        rows["prompts"].append({"prompt_hash": prompt.hash, "request": request})
    elif note := line.note:
        rows["notes"].append(place | {"noted_at": note.at, "kind": note.kind, "text": note.text})


def _case_row(case: Case) -> Json:
    return case.model_dump(exclude={"id", "hash", "shown", "truth"}) | {
        "case_id": case.id,
        "case_hash": case.hash,
        "shown": as_json(case.shown),
        "shown_hash": question_hash(case.shown),
        "truth": as_json(case.truth),
    }
