"""Other tools' results. Inspect itself wrote the logs: see tests/fixtures/inspect/write_logs.py."""

import json
from pathlib import Path

import pytest

import bve_core
from bve_core.importers.inspect.log import read_log
from bve_core.store.database import Database
from support.corpus import answer_lines, case_id, write_lines

LOGS = Path(__file__).parents[1] / "fixtures" / "inspect"


def stored(columns):
    return [tuple(row.values()) for row in Database().rows(f"SELECT {columns} FROM trials ORDER BY trial")]


def harness_line(number, verdict, raw, **more):
    line = {"case_id": case_id(number), "model": "m", "mode": "free", "verdict": verdict, "raw_response": raw}
    usage = {"input_tokens": 900, "output_tokens": 70}
    return line | {"confidence": 0.8, "checks": None, "latency_s": 2.5, "usage": usage} | more


def test_harness_lines_keep_their_recorded_answers(tmp_path, bve, corpus):
    error = {"confidence": 0.0, "latency_s": -1.0, "usage": {"input_tokens": 0, "output_tokens": 0}}
    lines = [
        harness_line(0, "ship", '<think>x</think>{"verdict": "no_ship", "confidence": 0.1}'),
        harness_line(1, "parse_error", 'Well. Verdict: no_ship\n{"verdict": "no_ship"}', **error),
        harness_line(2, "parse_error", "", rationale="Timed out.", **error),
    ]
    path = write_lines(tmp_path / "old.jsonl", lines)
    assert "--cases" in bve("import", path, code=2).err
    bve("import", path, "--cases", corpus, code=1)
    bve("import", path, "--cases", corpus)
    bve("rescore")
    assert stored("status, verdict, confidence") == [
        ("answered", "ship", 0.8),
        ("malformed", None, None),
        ("failed", None, None),
    ]
    calls = Database().rows("SELECT latency, input_tokens, reply FROM calls ORDER BY trial")
    assert [(call["latency"], call["input_tokens"]) for call in calls] == [
        (2.5, 900),
        (None, None),
        (None, None),
    ]
    assert json.loads(json.loads(calls[0]["reply"])["text"])["raw_response"] == lines[0]["raw_response"]


def test_a_failure_that_was_made_again_is_one_trial(tmp_path, bve, corpus):
    lines = [harness_line(0, "parse_error", ""), harness_line(0, "ship", "ship")]
    bve("import", write_lines(tmp_path / "old.jsonl", lines), "--cases", corpus)
    assert stored("status") == [("answered",)]


def test_a_line_with_a_hash_is_checked_whatever_else_it_holds(tmp_path, bve, corpus):
    path = write_lines(tmp_path / "answers.jsonl", [harness_line(0, "ship", "ship", prompt_hash="0123")])
    assert "prompt_hash differs" in bve("import", path, "--cases", corpus, code=2).err


def test_a_null_verdict_is_not_sought_in_the_rationale(tmp_path, bve, corpus):
    lines = answer_lines([None], rationale="Unsure. Verdict: ship")
    bve("import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", corpus)
    assert stored("status") == [("malformed",)]


MAIL = ["spam", "ham", "ham", "malformed", "truncated", "refused", "failed", "malformed"]


@pytest.mark.parametrize(
    ("name", "outcomes"),
    [
        ("mail.json", MAIL),
        ("mail.eval", MAIL * 2),
        ("animals.eval", ["A", "B", "C", "malformed"]),
        ("reviews_match.eval", ["positive", "positive", "malformed", "malformed"]),
        ("reviews_includes.eval", ["positive", "negative", "negative", "malformed"]),
    ],
)
def test_verdicts_are_inspects_own_also_after_rescoring(bve, name, outcomes):
    assert "--extract" not in bve("import", LOGS / name, code=int("failed" in outcomes)).err
    bve("rescore")
    assert [outcome for (outcome,) in stored("coalesce(verdict, status)")] == outcomes
    samples = read_log(LOGS / name).samples
    right = {(s.id, s.epoch - 1) for s in samples for grade in s.scores.values() if grade.value == "C"}
    assert {(case, repeat) for case, repeat, ok in stored("case_id, repeat, correct") if ok} == right


@pytest.mark.slow
def test_a_second_run_adds_repeats_and_a_second_import_does_not(bve):
    for name in ("mail.json", "mail.eval", "mail.json"):
        bve("import", LOGS / name, "--again", code=None)
    [row] = bve("report", "--json").json()
    assert (row["corpus"], row["model"], row["planned"], row["failed"]) == ("mail", "mockllm/scripted", 24, 3)


def write_log(path, samples):
    """Each sample is an input and a target, which is also the reply."""
    written = [
        {"id": n, "epoch": 1, "input": text, "target": target}
        | {"output": {"choices": [{"message": {"content": target}}]}}
        for n, (text, target) in enumerate(samples, start=1)
    ]
    path.write_text(json.dumps({"eval": {"task": "t", "model": "m"}, "samples": written}))
    return path


@pytest.mark.slow
def test_a_log_keeps_indentation_and_its_copies_match_their_own_rows(tmp_path, bve):
    samples = [("    x = 1", "bad"), ("x = 1", "fine"), ("y", "fine"), ("y", "fine")]
    log, table = write_log(tmp_path / "log.json", samples), tmp_path / "code.csv"
    bve("import", log)
    assert len(set(stored("cluster"))) == 3
    table.write_text("id,text,label\nd,y,fine\nc,y,fine\nb,x = 1,fine\na,    x = 1,bad\n")
    bve("import", log, "--cases", table)
    assert sorted(case for corpus, case in stored("corpus, case_id") if corpus == "code") == list("abcd")


@pytest.mark.slow
def test_a_shuffled_log_of_choices_pairs_by_question(tmp_path, bve):
    questions = [(f"Question {n}?", "AB"[n % 2]) for n in range(4)]
    for mode, order in (("first", questions), ("second", questions[2:] + questions[:2])):
        log = json.loads(write_log(tmp_path / "log.json", order).read_text())
        for sample in log["samples"]:
            sample["choices"] = ["This.", "That."]
            if sample["input"] == "Question 0?":
                sample["output"]["choices"][0]["message"]["content"] = "B"
        (tmp_path / "log.json").write_text(json.dumps(log))
        bve("import", tmp_path / "log.json", "--mode", mode)
    [row] = bve("compare", "--json").json()
    assert (row["n"], row["fixed"], row["broken"]) == (4, 0, 0)


@pytest.mark.slow
def test_logs_are_matched_to_a_table_and_compared(tmp_path, bve):
    table = tmp_path / "reviews.csv"
    rows = "Never again.,Negative\nA delight.,Positive\nGo and see it.,Positive\nA bore.,Negative\n"
    table.write_text(f"text,label\n{rows}")
    bve_core.import_answers(LOGS / "reviews_match.eval", cases=table, mode="strict")
    bve("import", LOGS / "reviews_includes.eval", "--cases", table, "--mode", "loose")
    [row] = bve("compare", "--json", "--a", "strict").json()
    assert (row["corpus"], row["b"], row["n"], row["fixed"], row["broken"]) == ("reviews", "loose", 4, 2, 0)
    table.write_text(f"text,label\n{rows.replace('bore.,Negative', 'bore.,Positive')}")
    assert (
        "its target is 'negative'" in bve("import", LOGS / "reviews_match.eval", "--cases", table, code=2).err
    )


@pytest.mark.parametrize(
    "damage", [lambda data: data[:900], lambda data: data[:200] + bytes(6000) + data[6200:]]
)
def test_a_damaged_log_is_refused_whole(tmp_path, bve, damage):
    path = tmp_path / "log.eval"
    path.write_bytes(damage((LOGS / "animals.eval").read_bytes()))
    assert "cannot be read as an Inspect log" in bve("import", path, code=2).err
    assert stored("status") == []
