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
from bve_core.store.engine import attach_to_write, attached_to_read, detach, start_writer
from bve_core.store.memory import SCHEMA, Marks
from bve_core.store.reader import reader_path
from bve_core.store.results import Results, stamp_of

FILE_NAME = "bve.duckdb"
_SCHEMA_HASH = content_hash(SCHEMA)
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
            db = None if rebuild or not path.exists() else _sit_down(held, results, path)
            if db is None or not _is_up_to_date(db, results, signature):
                held.close()
                with _writing(results, path, rebuild=rebuild):
                    pass
                db = _sit_down(held, results, path)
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


def _sit_down(held: ExitStack, results: Results, path: Path) -> duckdb.DuckDBPyConnection:
    """The seat is given up after the file."""
    for number in count():
        with suppress(Timeout):
            held.enter_context(results.lock(f"seat-{number}", path.parent).acquire(blocking=False))
            break
    return held.enter_context(attached_to_read(path))


def _is_up_to_date(db: duckdb.DuckDBPyConnection, results: Results, signature: str | None) -> bool:
    folded = _folded(db)
    return bool(folded) and (signature in (None, folded) or folded == signature_of(results))


@contextmanager
def _writing(results: Results, path: Path, *, rebuild: bool) -> Iterator[duckdb.DuckDBPyConnection]:
    """Up to date. The caller has the gate."""
    from bve_core.store.fold import fold

    for seat in (path.parent / ".locks").glob("seat-*.lock"):
        with results.lock(seat.stem, path.parent):
            pass
    with start_writer(path) as db:
        if not rebuild and path.exists():
            attach_to_write(db, path)
            if rebuild := _folded(db) is None:
                detach(db)
        if rebuild or not path.exists():
            path.unlink(missing_ok=True)
            path.with_suffix(".duckdb.wal").unlink(missing_ok=True)
            attach_to_write(db, path)
            db.execute(f"BEGIN; {SCHEMA}; INSERT INTO folded VALUES ('{_SCHEMA_HASH}', '', ''); COMMIT")
        # Taken before the journals are read, so that what is written meanwhile is folded next time.
        if (signature := signature_of(results)) != _folded(db):
            fold(db, results, signature)
        yield db


def _folded(db: duckdb.DuckDBPyConnection) -> str | None:
    """The signature of what the file holds. None if it is from another release."""
    with suppress(duckdb.CatalogException, duckdb.BinderException):
        for schema_hash, signature in db.execute("SELECT schema_hash, signature FROM folded").fetchall():
            return signature if schema_hash == _SCHEMA_HASH else None
    return None
