"""DuckDB engines, and attaching the file to them. Starting one takes ten times as long as attaching."""

import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path

import duckdb

_STORAGE = "v1.4.0"
_Config = dict[str, str | bool | int | float | list[str]]
_CONFIG: _Config = {
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": _STORAGE,
    "memory_limit": "600MB",
    # Else the allocator keeps what each batch has freed, up to hundreds of megabytes.
    "allocator_flush_threshold": "16MB",
    "allocator_bulk_deallocation_flush_threshold": "16MB",
}
# A change rewrites a whole group of rows, and a fold holds the last group in memory.
_ROWS_IN_A_GROUP = 16_384


def start_writer(path: Path) -> duckdb.DuckDBPyConnection:
    return _start(path, {"write_buffer_row_group_count": 1})


def attach_to_write(db: duckdb.DuckDBPyConnection, path: Path) -> None:
    _attach(db, path, f"ROW_GROUP_SIZE {_ROWS_IN_A_GROUP}, STORAGE_VERSION '{_STORAGE}'")


def detach(db: duckdb.DuckDBPyConnection) -> None:
    db.execute("USE memory; DETACH DATABASE IF EXISTS bve")


def attached_to_read(path: Path) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
    return _readers_of(path).connection()


class _Readers:
    """A process's readers of one file. They share an engine, which has the file only while they read."""

    def __init__(self, path: Path) -> None:
        self._path, self._engine = path, _start(path, {})
        self._lock, self._count = threading.Lock(), 0

    @contextmanager
    def connection(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with ExitStack() as held:
            held.callback(self._leave)
            with self._lock:
                self._count += 1
                db = held.enter_context(self._engine.cursor())
                _attach(db, self._path, "READ_ONLY")
            yield db

    def _leave(self) -> None:
        with self._lock:
            self._count -= 1
            if self._count:
                return
            try:
                detach(self._engine)
            except duckdb.Error:
                # An engine that has met a fatal error refuses all further work.
                self._engine.close()
                self._engine = _start(self._path, {})


_readers_of = lru_cache(maxsize=2)(_Readers)
if hasattr(os, "register_at_fork"):
    # A forked process would inherit an engine without its threads, and wait for them.
    os.register_at_fork(before=_readers_of.cache_clear)


def _start(path: Path, config: _Config) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config=_CONFIG | config | {"temp_directory": f"{path}.tmp"})


def _attach(db: duckdb.DuckDBPyConnection, path: Path, options: str) -> None:
    quoted = str(path).replace("'", "''")
    db.execute(f"ATTACH IF NOT EXISTS '{quoted}' AS bve ({options}); USE bve")
