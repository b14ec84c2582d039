import csv
import io
import json

import pandas as pd
import pytest

from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import TrialQuery
from bve_core.reporting.export.trials import write_trials
from bve_core.store.database import Database
from support.corpus import answer_lines, case_id, write_lines
from support.server import Scripted, answer

RATIONALE = '=HYPERLINK("x")\nвторая строка'
REPLY = answer("ship", rationale=RATIONALE, checks={"significance": "p is small"})


@pytest.fixture
def imported(bve, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("bve_core.analysis.trial_records.BATCH", 3)
    raw = [{"case_id": case_id(n), "model": "raw", "mode": "sgr", "reply": REPLY} for n in range(4)]
    bve("import", write_lines(tmp_path / "a.jsonl", raw + answer_lines(["no_ship"])), "--cases", corpus)


def exported(kind, models=(), **query):
    file = io.BytesIO()
    write_trials(Database(), Filters(models=models), TrialQuery(**query), kind, file)
    return file.getvalue()


def lines(**narrowing):
    return [json.loads(line) for line in exported("jsonl", **narrowing).splitlines()]


@pytest.mark.slow
def test_json_lines_hold_each_trial_once_with_its_text(imported):
    assert [row["trial"] for row in lines()] == [0, 1, 2, 3, 4]
    [row] = lines(models=("raw",), case="case_001")
    assert (row["rationale"], row["reply"]) == (RATIONALE, REPLY)
    assert row["checks"] == {"significance": "p is small"}
    assert (row["expected"], row["verdict"], row["correct"]) == ("no_ship", "ship", False)
    assert "wrong_risky" in row["tags"]
    assert "rationale" not in row["detail"]


def test_an_answer_imported_as_fields_has_no_raw_reply(imported):
    assert [row["reply"] for row in lines(models=("scripted",))] == [None]


@pytest.mark.slow
def test_parquet_is_exact_and_csv_is_safe_for_spreadsheets(imported):
    frame = pd.read_parquet(io.BytesIO(exported("parquet", ("raw",))))
    assert frame["rationale"].tolist() == [RATIONALE] * 4
    rows = list(csv.DictReader(io.StringIO(exported("csv", ("raw",)).decode("utf-8-sig"))))
    assert [(row["rationale"], row["confidence"]) for row in rows] == [(f"'{RATIONALE}", "0.9")] * 4
    assert list(rows[0]) == list(frame.columns)


def test_no_trials_give_a_file_with_columns(imported):
    assert "reply" in pd.read_parquet(io.BytesIO(exported("parquet", ("nobody",)))).columns
    assert lines(models=("nobody",)) == []


def test_a_failed_trial_has_its_error_and_no_reply(bve, server, corpus, quick_retries):
    server.script = lambda request: Scripted(status=500) if "Layout 1." in request.prompt else REPLY
    model = ("--model", "openai/scripted", "--base-url", server.url("openai"))
    bve("run", "--cases", corpus, *model, "--mode", "free", "--limit", 2, "--yes", code=1)
    answered, failed = lines()
    assert (answered["reply"], answered["error"], failed["reply"]) == (REPLY, None, None)
    assert "500" in failed["error"]
