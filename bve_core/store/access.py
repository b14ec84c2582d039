"""Opening the DuckDB file, which has either readers or one writer.

All come in through one gate. A reader takes a seat and leaves the gate open behind it; a writer keeps the
gate and waits for the seats to empty. So whoever else still has the file open is another program.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import duckdb
from filelock import Timeout

from bve_core.records import content_hash
from bve_core.store.memory import SCHEMA, Marks
from bve_core.store.reader import reader_path
from bve_core.store.results import Results, stamp_of

FILE_NAME = "bve.duckdb"
_SCHEMA_HASH = content_hash(SCHEMA)
_Config = dict[str, str | bool | int | float | list[str]]
_CONFIG: _Config = {
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": "v1.4.0",
    "memory_limit": "600MB",
}
_WRITER: _Config = _CONFIG | {
    "write_buffer_row_group_count": 1,
    # Else the allocator keeps what each batch has freed, up to hundreds of megabytes.
    "allocator_flush_threshold": "16MB",
    "allocator_bulk_deallocation_flush_threshold": "16MB",
}
# A change rewrites a whole group of rows, and a fold holds the last group in memory.
_ROWS_IN_A_GROUP = 16_384
# A file in use fails to lock on Unix and to open on Windows. What follows is in the system's language.
IN_USE = re.compile("Could not set lock|Cannot open file|same database file|file handle conflict")


class Opened(NamedTuple):
    connection: duckdb.DuckDBPyConnection
    marks: Marks


def signature_of(results: Results) -> str:
    return content_hash([results.stamps(), stamp_of(reader_path(results))])


@contextmanager
def reading(results: Results, path: Path, signature: str | None, *, rebuild: bool) -> Iterator[Opened]:
    """Folds first unless the file has this signature or today's. None accepts whatever it has."""
    with ExitStack() as held:
        with results.lock("database", path.parent):
            db = None if rebuild else _if_up_to_date(results, path, signature)
            if db is None:
                with _writing(results, path, rebuild=rebuild):
                    pass
                db = _connect(path)
            try:
                held.callback(_take_seat(results, path.parent).close)
            finally:
                held.enter_context(db)
        yield Opened(db, dict(db.execute("SELECT subject, mark FROM marks").fetchall()))


@contextmanager
def writing(results: Results, path: Path, *, rebuild: bool) -> Iterator[duckdb.DuckDBPyConnection]:
    with results.lock("database", path.parent), _writing(results, path, rebuild=rebuild) as db:
        yield db


def stand_in_for(results: Results, path: Path) -> Path:
    """A file of this process's own. A copy spares it most of the folding, and is rebuilt if it is unsound."""
    copy = results.stand_in / FILE_NAME
    with results.lock("database", copy.parent), suppress(OSError):
        if not copy.exists():
            shutil.copyfile(path, copy)
    return copy


def _take_seat(results: Results, folder: Path) -> ExitStack:
    seat = ExitStack()
    for number in count():
        with suppress(Timeout):
            seat.enter_context(results.lock(f"seat-{number}", folder).acquire(blocking=False))
            break
    return seat


def _if_up_to_date(results: Results, path: Path, signature: str | None) -> duckdb.DuckDBPyConnection | None:
    if not path.exists():
        return None
    with ExitStack() as trial:
        db = trial.enter_context(_connect(path))
        folded = _folded(db)
        if not (folded and (signature in (None, folded) or folded == signature_of(results))):
            return None
        trial.pop_all()
        return db


@contextmanager
def _writing(results: Results, path: Path, *, rebuild: bool) -> Iterator[duckdb.DuckDBPyConnection]:
    """Up to date. The caller has the gate."""
    from bve_core.store.fold import fold

    for seat in (path.parent / ".locks").glob("seat-*.lock"):
        with results.lock(seat.stem, path.parent):
            pass
    with duckdb.connect(config=_WRITER | {"temp_directory": f"{path}.tmp"}) as db:
        if not rebuild and path.exists():
            _attach(db, path)
            if rebuild := _folded(db) is None:
                db.execute("USE memory; DETACH bve")
        if rebuild or not path.exists():
            path.unlink(missing_ok=True)
            path.with_suffix(".duckdb.wal").unlink(missing_ok=True)
            _attach(db, path)
            db.execute(f"BEGIN; {SCHEMA}; INSERT INTO folded VALUES ('{_SCHEMA_HASH}', '', ''); COMMIT")
        # Taken before the journals are read, so that what is written meanwhile is folded next time.
        if (signature := signature_of(results)) != _folded(db):
            fold(db, results, signature)
        yield db


def _attach(db: duckdb.DuckDBPyConnection, path: Path) -> None:
    """Only so can the size of a group be chosen."""
    quoted = str(path).replace("'", "''")
    options = (
        f"ROW_GROUP_SIZE {_ROWS_IN_A_GROUP}, STORAGE_VERSION '{_CONFIG['storage_compatibility_version']}'"
    )
    db.execute(f"ATTACH '{quoted}' AS bve ({options}); USE bve")


def _connect(path: Path) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(path, read_only=True, config=_CONFIG)


def _folded(db: duckdb.DuckDBPyConnection) -> str | None:
    """The signature of what the file holds. None if it is from another release."""
    with suppress(duckdb.CatalogException, duckdb.BinderException):
        for schema_hash, signature in db.execute("SELECT schema_hash, signature FROM folded").fetchall():
            return signature if schema_hash == _SCHEMA_HASH else None
    return None
