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
