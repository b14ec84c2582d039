import subprocess
import sys

import duckdb
import pytest

from bve_core.store.engine import attached_to_read


@pytest.fixture
def path(tmp_path):
    write(path := tmp_path / "it's.duckdb", 1)
    return path


def write(path, value):
    with duckdb.connect(path) as db:
        db.execute(f"CREATE OR REPLACE TABLE t AS SELECT {value}")


def read(path):
    with attached_to_read(path) as db:
        return db.execute("FROM t").fetchone()[0]


def test_the_file_is_held_until_its_last_reader_leaves(path):
    with attached_to_read(path) as first:
        assert read(path) == 1
        assert first.execute("FROM t").fetchall() == [(1,)]
        with pytest.raises(duckdb.Error, match="file handle conflict"):
            write(path, 2)
    write(path, 2)
    assert read(path) == 2


def test_an_engine_that_refuses_to_let_go_is_replaced(path, monkeypatch):
    def refuse(db):
        raise duckdb.FatalException("invalidated")

    monkeypatch.setattr("bve_core.store.engine.detach", refuse)
    assert read(path) == 1
    write(path, 2)
    assert read(path) == 2


FORKING = """
import multiprocessing, pathlib, sys
from bve_core.store.engine import attached_to_read

def read(path):
    with attached_to_read(pathlib.Path(path)) as db:
        return db.execute("FROM t").fetchone()[0]

read(sys.argv[1])
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(read, sys.argv[1:]).get(30))
"""


def test_a_forked_process_can_read(tmp_path):
    paths = [tmp_path / f"{number}.duckdb" for number in range(3)]
    for number, path in enumerate(paths):
        write(path, number)
    assert subprocess.check_output([sys.executable, "-c", FORKING, *paths], text=True) == "[0, 1, 2]\n"
