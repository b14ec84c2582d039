"""What counts as one row, one piece of evidence and one view, and journals that are not as they were."""

import io
import os
import sys

import duckdb
import pytest

from bve_core.errors import InputError
from bve_core.store.database import Database
from support.server import Scripted, ScriptedServer, answer

pytestmark = pytest.mark.slow


def test_copies_of_a_case_are_no_more_evidence(tmp_path, bve, server):
    def script(request):
        broken = '"checks"' in request.prompt and any(f"text {n}." in request.prompt for n in range(3))
        return answer("no" if broken else "yes", None)

    server.script = script
    for copies in (1, 5):
        path = tmp_path / f"times{copies}.csv"
        lines = [
            f"c{n}-{copy},text {n}.,{'no' if n > 17 else 'yes'}" for n in range(20) for copy in range(copies)
        ]
        path.write_text("\n".join(["id,text,label", *lines]))
        where = ["--model", "openai/m", "--base-url", server.url("openai"), "--yes"]
        bve("run", "--cases", path, "--mode", "free", "--mode", "sgr", *where)
    assert [(row["clusters"], row["p_exact"]) for row in bve("compare", "--json").json()] == [
        (20, pytest.approx(0.25))
    ] * 2


def test_one_name_on_two_servers_is_two_rows_and_a_resumed_run_is_one(bve, corpus, server, quick_retries):
    def run(at, mode, *flags, code=0):
        where = ["--model", "openai/local", "--base-url", at.url("openai"), "--yes"]
        bve("run", "--cases", corpus, "--mode", mode, *where, *flags, code=code)

    other = ScriptedServer()
    try:
        server.script = lambda request: Scripted(status=400) if len(server.requests) == 4 else answer()
        run(server, "free", "--name", "first", "--concurrency", 1, code=1)
        run(other, "free", "--name", "first", "--resume")
        run(other, "sgr")
        assert bve("compare", "--json").json() == []
        run(other, "free")
    finally:
        other.stop()
    rows = bve("report", "--json").json()
    assert sorted((row["mode"], row["answered"]) for row in rows) == [("free", 4), ("free", 4), ("sgr", 4)]
    assert len(bve("compare", "--json").json()) == 1
    assert all(f"at 127.0.0.1:{at.server_port}" in bve("report").out for at in (server, other))


def test_a_server_is_named_only_where_one_corpus_has_two(bve, corpus, server):
    other = ScriptedServer()
    try:
        for at, cases in ((server, corpus), (other, "quick")):
            where = ["--model", "openai/local", "--base-url", at.url("openai"), "--yes"]
            bve("run", "--cases", cases, "--mode", "free", "--limit", 2, *where)
    finally:
        other.stop()
    assert len({row["server"] for row in bve("report", "--json").json()}) == 2
    assert "(at 127.0.0.1" not in bve("report").out


def test_the_examples_are_the_default_only_until_there_is_a_run(bve, monkeypatch, tmp_path):
    monkeypatch.delenv("BVE_RESULTS")
    monkeypatch.chdir(tmp_path)
    examples = bve("report", "--json").json()
    bve("run", "--cases", "standard", "--limit", 50, "--model", "rule/threshold", "--mode", "free")
    assert [row["planned"] for row in bve("report", "--json").json()] == [50]
    assert bve("compare", "--json").json() == []
    assert bve("report", "--json", "--examples").json() == examples != []
    assert Database().rows("SELECT count(*) AS n FROM headline_trials") == [{"n": 50}]


@pytest.fixture
def journal(bve, results):
    bve("run", "--model", "rule/always-ship", "--mode", "free")
    [path] = (results / "runs").glob("*.jsonl")
    return path


def test_an_edit_in_the_middle_is_folded(bve, journal):
    [before] = bve("report", "--json").json()
    stat = journal.stat()
    journal.write_text(journal.read_text().replace('"status":"answered"', '"status":"refused" ', 1))
    os.utime(journal, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    [after] = bve("report", "--json").json()
    assert (after["answered"], after["refused"]) == (before["answered"] - 1, 1)


@pytest.mark.parametrize(("lost", "listed"), [(slice(150, None), 49), (slice(5, 6), 99)])
def test_a_journal_short_of_its_plan_gives_no_figures(bve, journal, lost, listed):
    whole, kept = (journal.read_text().splitlines(keepends=True) for _ in range(2))
    del kept[lost]
    journal.write_text("".join(kept))
    for _ in range(2):
        assert f"plans 100 trials, but it lists {listed}" in bve("report", code=2).err
    journal.write_text("".join(whole))
    assert bve("report", "--json").json()[0]["answered"] == 100


def test_a_read_only_folder_is_reported_on_and_left_as_it_is(bve, journal, results, monkeypatch):
    (results / "bve.duckdb").unlink()
    before = sorted(results.rglob("*"))
    monkeypatch.setattr(os, "access", lambda path, mode: path != results)
    assert bve("report", "--json").json()[0]["answered"] == 100
    assert sorted(results.rglob("*")) == before


def test_a_database_in_use_on_windows_is_not_deleted(journal, results, monkeypatch):
    def refuse(*arguments, **options):
        raise duckdb.IOException('IO Error: Cannot open file "bve.duckdb": Der Prozess kann nicht zugreifen')

    monkeypatch.setattr("bve_core.store.engine._attach", refuse)
    with pytest.raises(InputError, match="Close any program"):
        Database().read(lambda db: None)
    assert (results / "bve.duckdb").exists()


def test_a_loss_keeps_its_sign_in_a_legacy_code_page(run, bve, server, monkeypatch):
    server.script = lambda request: answer("maybe" if '"checks"' in request.prompt else "ship")
    run("--mode", "sgr")
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    bve("compare")
    assert b"-33.3 points" in stream.buffer.getvalue()
