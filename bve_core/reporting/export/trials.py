"""Trials with their reasoning and raw reply. Memory holds one batch, however many there are."""

import codecs
import csv
import json
from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO, TYPE_CHECKING

from bve_core.analysis.filters import Filters
from bve_core.analysis.trial_records import JSON_COLUMNS, trial_batches
from bve_core.analysis.trials import TrialQuery
from bve_core.reporting.export.escaping import spreadsheet_text
from bve_core.reporting.export.tables import CSV_ENCODING
from bve_core.store.database import Database

if TYPE_CHECKING:
    import pyarrow as pa


def write_trials(db: Database, filters: Filters, query: TrialQuery, kind: str, file: IO[bytes]) -> None:
    _WRITERS[kind](trial_batches(db, filters, query), file)


def _parquet(batches: Iterator["pa.Table"], file: IO[bytes]) -> None:
    from pyarrow.parquet import ParquetWriter

    first = next(batches)
    with ParquetWriter(file, first.schema, compression="zstd") as writer:
        for batch in chain([first], batches):
            writer.write_table(batch)


def _json_lines(batches: Iterator["pa.Table"], file: IO[bytes]) -> None:
    for batch in batches:
        rows = (
            row | {name: json.loads(row[name] or "null") for name in JSON_COLUMNS}
            for row in batch.to_pylist()
        )
        file.write("".join(json.dumps(row) + "\n" for row in rows).encode())


def _csv(batches: Iterator["pa.Table"], file: IO[bytes]) -> None:
    def cell(value: object) -> object:
        joined = " ".join(value) if isinstance(value, list) else value
        return spreadsheet_text(joined) if isinstance(joined, str) else joined

    writer = csv.writer(codecs.getwriter(CSV_ENCODING)(file))
    first = next(batches)
    writer.writerow(first.column_names)
    for batch in chain([first], batches):
        writer.writerows(zip(*(map(cell, column.to_pylist()) for column in batch.columns), strict=True))


_WRITERS: dict[str, Callable[[Iterator["pa.Table"], IO[bytes]], None]] = {
    "parquet": _parquet,
    "jsonl": _json_lines,
    "csv": _csv,
}
TRIAL_FORMATS = tuple(_WRITERS)
