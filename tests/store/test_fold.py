import json
import random
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from bve_core import config
from bve_core.records import Call, Reply, Score, Trial, Unflagged, Usage
from bve_core.store.database import Database
from bve_core.store.journal import Journal, Line, Scored
from bve_core.store.jsonl import encode
from bve_core.store.plain_lines import plain_line
from bve_core.store.results import Results

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"
TABLES = ("trials", "scores", "flags", "calls", "cases", "prompts", "notes", "reviews", "oldest_scorers")
SCORE = Score(
    status="answered",
    verdict='é "ship" \\ \x00',
    correct=False,
    confidence=0.25,
    probability=0.5,
    mechanism="srm",
    mechanism_correct=True,
    mismatch=True,
    mismatch_kind="stated",
    mismatch_strength=0.875,
    reasoning_says="no_ship",
    thinking_form="raw",
    cause="slip",
    tags=("a", "b"),
    if_dismissed=Unflagged(tags=("b",)),
    detail={"checks": {"power": [1, 2.5e-9, None, True]}, "flags": [{"quote": "…"}]},
)
REPLY = Reply(text="a\nb", finish="truncated", served_model="m-1", usage=Usage(output=7, cache_read=2))
CALL = Call(
    trial=1,
    step=0,
    attempt=2,
    role="subject",
    model="m",
    at="now",
    reply=REPLY,
    latency=0.5,
    cost=1e-6,
    name="plain",
)
LINES = [Line(scored=Scored(trial=1, version=3, score=SCORE)), Line(call=CALL)]


@pytest.fixture
def journal(results):
    shutil.copytree(FIXTURE, results)
    return Journal.open(next(results.glob("runs/*.jsonl")))


def append(journal, *lines):
    with journal.path.open("ab") as file:
        file.writelines(lines)


def tables():
    return {table: Database().rows(f"FROM {table} ORDER BY ALL") for table in TABLES}


@pytest.mark.parametrize("spell", [encode, lambda line: json.dumps(line.model_dump()).encode() + b"\r\n"])
def test_every_field_reaches_its_column_however_it_is_spelled(journal, spell):
    assert SCORE.model_fields_set == Score.model_fields.keys()
    append(journal, *map(spell, LINES))
    db = Database()
    [trial], [score], [flag], [call] = (
        db.rows(f"FROM {table} WHERE trial = 1 ORDER BY {line} DESC LIMIT 1")
        for table, line in (("trials", 1), ("scores", "line"), ("flags", "line"), ("calls", "line"))
    )
    assert trial.items() >= (SCORE.model_dump(exclude={"detail", "if_dismissed"}) | {"tags": " a b "}).items()
    assert json.loads(score["detail"]) == SCORE.detail
    assert (flag["dismissed_cause"], flag["dismissed_tags"], flag["early"]) == (None, " b ", False)
    assert call.items() >= CALL.model_dump(exclude={"at", "reply", "usage"}).items()
    assert Reply.model_validate_json(call["reply"]) == REPLY
    assert (call["finish"], call["served_model"]) == ("truncated", "m-1")
    assert [call[f"{name}_tokens"] for name in Usage.model_fields] == [0, 7, 2, 0]


@pytest.mark.slow
def test_a_line_is_damaged_exactly_where_the_records_say_so(journal):
    chance, start = random.Random(0), len(journal.path.read_bytes().splitlines())
    slips = [b"", b",", b'"', b"9", b"-", b"}", b"]", b"\\", b"\xff", b"\xed\xa0\x80", b"\\ud800", b"\t"]
    lines = [
        raw[:at] + slip + raw[at + chance.randrange(2) : -1] + b"\n"
        for raw in map(encode, LINES)
        for at in range(len(raw) - 1)
        for slip in slips
    ]
    append(journal, *lines)
    parsed = dict(enumerate(map(journal.parse, lines), start + 1))
    for table, belongs in (
        ("notes", lambda line: line is None),
        ("scores", lambda line: line and line.scored),
    ):
        found = Database().rows(f"SELECT line FROM {table} WHERE line > {start} ORDER BY line")
        assert [row["line"] for row in found] == [n for n, line in parsed.items() if belongs(line)] != []


@pytest.mark.slow
def test_the_tables_are_the_same_however_the_lines_arrive(journal, monkeypatch):
    append(journal, *map(encode, LINES))
    header, *rest = journal.path.read_bytes().splitlines(keepends=True)
    twin = header.replace(journal.run.id.encode(), b"twin")
    journal.path.with_name("twin.jsonl").write_bytes(b"".join([twin, *rest]))
    at_once, whole = tables(), journal.path.read_bytes()
    assert len(at_once["trials"]) == 2 * journal.run.planned

    for end in range(whole.index(b'{"call"'), len(whole), len(whole) // 12):
        journal.path.write_bytes(whole[:end])
        Database().rows("FROM runs")
    journal.path.write_bytes(whole)
    assert tables() == at_once

    monkeypatch.setattr("bve_core.store.batches.BATCH_BYTES", 1500)
    monkeypatch.setattr("bve_core.store.loading._MOST_WAITING", 1)
    Database().path.unlink()
    assert tables() == at_once


@pytest.mark.slow
def test_an_append_reads_no_other_header(journal, monkeypatch):
    before = len(tables()["calls"])
    append(journal, encode(Line(call=CALL)))
    monkeypatch.setattr(Results, "scan", lambda self: pytest.fail("read every header"))
    assert len(tables()["calls"]) == before + 1


@pytest.mark.slow
def test_a_trial_that_is_appended_twice_is_noticed(journal):
    tables()
    append(journal, encode(Line(trial=next(journal.trials()))))
    assert "lost or doubled" in Database().rows("FROM refusals")[0]["message"]


@pytest.mark.parametrize(
    ("kind", "record", "depth"), [("trial", Trial, 0), ("call", Call, 0), ("scored", Scored, 3)]
)
def test_the_lines_that_we_write_take_the_quick_way(monkeypatch, kind, record, depth):
    monkeypatch.delenv("BVE_RESULTS")
    lines = [
        raw for path in config.examples_folder().glob("*.jsonl") for raw in path.read_bytes().splitlines(True)
    ]
    of_kind = pa.array([raw for raw in lines if raw.startswith(f'{{"{kind}"'.encode())])
    assert pc.mean(pc.match_substring_regex(of_kind, plain_line(kind, record, depth))).as_py() > 0.99
