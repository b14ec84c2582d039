"""What an earlier release stored, printed and handed out still holds."""

import json
import shutil
from pathlib import Path

import pytest

from support.corpus import write_lines
from support.server import answer

FIXTURES = Path(__file__).with_name("fixtures")
RELEASED = FIXTURES / "released"
HASHES = json.loads((RELEASED / "prompt-hashes.json").read_text())


def holds(now, then):
    """Keys may have been added."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    return now == then


def test_format_1_gives_the_figures_that_it_gave(bve, results):
    shutil.copytree(FIXTURES / "format-1", results)
    [then] = json.loads((RELEASED / "format-1-report.json").read_text())
    [now] = bve("report", "--json", "--study", "verdicts").json()
    assert holds(now, then)
    assert not holds(now, then | {"answered": then["answered"] + 1})


@pytest.mark.parametrize("restated", [False, True])
def test_an_unfinished_run_resumes(bve, results, server, monkeypatch, restated):
    monkeypatch.chdir(RELEASED)
    (results / "runs").mkdir(parents=True)
    shutil.copy(RELEASED / "unfinished.jsonl", results / "runs")
    server.script = lambda request: answer("spam")
    plan = ["--cases", "mail", "--model", "openai/scripted", "--mode", "free", "--mode", "sgr"] * restated
    bve("run", "--name", "unfinished", "--resume", "--yes", "--base-url", server.url("openai"), *plan)
    assert [request.body["max_tokens"] for request in server.requests] == [4096, 4096]
    rows = bve("report", "--json").json()
    assert [(row["answered"], row["observable"]["correct"]) for row in rows] == [(3, 2), (3, 2)]


@pytest.mark.parametrize("flags", HASHES)
def test_prompts_keep_their_hashes(bve, monkeypatch, flags):
    monkeypatch.chdir(RELEASED)
    written = bve("prompts", "--limit", 1, *flags.split()).lines()
    assert [[line["case_id"], line["mode"], line["prompt_hash"]] for line in written] == HASHES[flags]


@pytest.mark.parametrize(("cases", "verdict"), [("quick", "ship"), ("mail", "spam")])
def test_answers_to_its_prompts_import(bve, tmp_path, monkeypatch, cases, verdict):
    monkeypatch.chdir(RELEASED)
    lines = [
        {"case_id": case, "model": "m", "mode": mode, "prompt_hash": prompt, "reply": answer(verdict)}
        for case, mode, prompt in HASHES[f"--cases {cases} --mode free --mode sgr"]
    ]
    bve("import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", cases)
    assert [(row["answered"], row["prompt_recorded"]) for row in bve("report", "--json").json()] == [
        (1, True)
    ] * 2
