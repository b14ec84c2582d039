import json
import re
import threading

import pytest

from bve_core.store.results import Results
from support.server import Scripted

SOURCE = "\ufeff# Правила\r\n\r\n- Будь краток.\r\n- Keep [[u000000-01]] as it is.".encode()
JUDGED = json.dumps({"claims": [{"claim": 1, "finding": "compatible", "too_broad": False}]})


@pytest.fixture
def rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.md").write_bytes(SOURCE)
    return tmp_path / "rules.md"


def scripted(prompt):
    if '"claims"' in prompt:
        return JUDGED
    cited = [{"id": id, "quote": quote} for id, quote in re.findall(r"\[\[(\S+)\]\] (\w+)", prompt)[:1]]
    return json.dumps({"segments": [{"text": "No. Use `git stash`.", "attributions": cited}]})


def scores(name):
    lines = Results.default().get(name).lines()
    return list({line.scored.trial: line.scored.score for line in lines if line.scored}.values())


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def test_freeze_tag_and_strip(bve, rules):
    bve("markers", "freeze", rules, "--map", "map.json")
    bve("markers", "tag", rules, "--map", "map.json", "--out", "tagged.md")
    bve("markers", "strip", "tagged.md", "--map", "map.json", "--out", "back.md")
    assert rules.with_name("tagged.md").read_bytes().count(b"[[") == 3
    assert rules.with_name("back.md").read_bytes() == rules.read_bytes() == SOURCE


def test_the_users_file_is_never_written(bve, rules):
    bve("markers", "freeze", rules, "--map", "map.json")
    bve("markers", "tag", rules, "--map", "map.json", "--out", "tagged.md")
    rules.with_name("link.md").symlink_to(rules)
    bve("markers", "freeze", rules, "--map", rules, code=2)
    bve("markers", "freeze", "tagged.md", "--map", rules, code=2)
    for out in (rules, "link.md", "map.json"):
        bve("markers", "tag", rules, "--map", "map.json", "--out", out, code=2)
    assert rules.read_bytes() == SOURCE
    rules.write_text("Newer work.")
    bve("markers", "strip", "tagged.md", "--map", "map.json", "--out", rules, code=2)
    assert rules.read_text() == "Newer work."


@pytest.mark.slow
def test_a_proposal_is_used_only_once_approved(bve, rules, server):
    server.script = lambda request: json.dumps({"units": ["Будь краток."]})
    bve(
        "markers",
        "propose",
        rules,
        "--map",
        "m.json",
        "--model",
        "openai/m",
        "--base-url",
        server.url("openai"),
    )
    tag = ("markers", "tag", rules, "--map", "m.json", "--out", "tagged.md")
    assert "(in no unit)  '- Keep" in bve("markers", "approve", rules, "--map", "m.json", code=2).err
    assert "not been approved" in bve(*tag, code=2).err
    bve("markers", "approve", rules, "--map", "m.json", "--yes")
    bve(*tag)


def test_calibration_says_what_it_describes(bve, server):
    server.script = lambda request: JUDGED
    judge = ("--judge", "openai/j", "--base-url", server.url("openai"))
    report = bve("markers", "calibrate", "--json", *judge).json()
    assert [row["found"] for row in report["judge"]["faults"]] == ["compatible", "compatible"]
    assert "planted set only" in bve("markers", "calibrate", *judge).out


@pytest.mark.slow
def test_a_users_experiment_runs_with_a_judge_until_its_source_changes(bve, rules, server):
    bve("markers", "freeze", rules, "--map", "map.json")
    versions = {"mine": {"source": "rules.md", "map": "map.json"}}
    rules.with_name("experiment.json").write_text(json.dumps({"versions": versions}))
    cases = [
        {"id": p, "family": p, "task": f"Kept? ({n})", "checks": {"polarity": p}}
        for n, p in enumerate(["no", "yes"])
    ]
    write_lines(rules.with_name("cases.jsonl"), cases)
    assert sorted(bve("markers", "split", ".").json()["families"].values()) == ["development", "held-out"]
    server.script = lambda request: scripted(request.prompt)
    run = ["run", "--study", "markers", "--cases", ".", "--model", "openai/m", "--judge", "openai/j", "--yes"]
    run += ["--base-url", server.url("openai"), "--mode", "control", "--mode", "tagged-mine"]
    bve(*run, "--name", "first")
    assert sorted(request.body["model"] for request in server.requests) == ["j"] * 2 + ["m"] * 4
    assert sum(score.correct for score in scores("first")) == 2
    assert sum("judge:compatible" in score.tags for score in scores("first")) == 2
    rules.write_bytes(SOURCE.replace(b"Keep", b"Drop"))
    assert "Keep [[u000000-01]]" in bve(*run, code=2).err
    assert len(server.requests) == 6


def test_subject_and_judge_both_answer_offline(bve, tmp_path):
    def answered(prompts, model):
        lines = [line | {"model": model, "reply": scripted(line["prompt"])} for line in prompts.lines()]
        return write_lines(tmp_path / "answers.jsonl", lines)

    prompts = bve("prompts", "--study", "markers", "--mode", "tagged-v2", "--limit", 2)
    bve("import", answered(prompts, "offline/m"), "--study", "markers", "--judge", "offline/j", "--name", "n")
    assert [score.detail["judge"]["status"] for score in scores("n")] == ["missing"] * 2
    awaited = bve("prompts", "--run", "n")
    lines = [line | {"reply": scripted(line["prompt"])} for line in awaited.lines()]
    bve("import", write_lines(tmp_path / "judged.jsonl", lines), "--run", "n")
    assert [score.detail["judge"]["status"] for score in scores("n")] == ["complete"] * 2
    assert bve("prompts", "--run", "n").out == ""


PROPOSE = ("markers", "propose", "rules.md", "--map", "m.json", "--model", "openai/m")


@pytest.mark.parametrize("command", [PROPOSE, ("markers", "calibrate", "--judge", "openai/j")])
def test_a_call_outside_a_run_has_a_deadline(bve, rules, server, quick_retries, command):
    server.script = lambda request: Scripted(JUDGED, trickle=5)
    said = bve(*command, "--base-url", server.url("openai"), "--timeout", 0.1, code=2).err
    assert "timed out after 0.1 s" in said


def test_a_proposal_is_retried_and_its_silence_is_told(bve, rules, server, quick_retries, monkeypatch):
    told, units = threading.Event(), json.dumps({"units": ["Будь краток."]})
    monkeypatch.setattr("bve_core.runner.retries.NOTICED_SILENCE", 0.1)
    monkeypatch.setattr(
        "bve_core.studies.markers.commands._say", lambda text: "without a reply" in text and told.set()
    )
    server.script = lambda request: (
        units if len(server.requests) > 1 and told.wait(30) else Scripted(status=500)
    )
    bve(*PROPOSE, "--base-url", server.url("openai"))
    assert len(server.requests) == 2
