"""Inspect itself wrote these logs: see tests/fixtures/inspect/write_served_logs.py."""

import json
from pathlib import Path

import pytest

import bve_core
from bve_core.analysis.trials import load_trial
from bve_core.importers.inspect.log import read_log
from bve_core.records import READ_OTHERWISE
from bve_core.store.database import Database
from bve_core.studies.tasks.trial_blocks import verdict_facts

LOGS = Path(__file__).parents[2] / "fixtures" / "inspect" / "served"
pytestmark = pytest.mark.slow


def reported(name, score):
    [result] = [result for result in read_log(LOGS / name).results.scores if result.name == score]
    return (result.metrics.get("accuracy") or result.metrics["mean"]).value


def outcomes(**selection):
    trials = bve_core.trials(**selection).fillna({"verdict": ""})
    trials["verdict"] = trials["verdict"].str.replace(" ", "")
    return list(zip(trials["status"], trials["verdict"], strict=True))


def written_log(path, inputs, values="CCIC"):
    samples = [
        {"id": n, "epoch": 1, "input": text, "target": str(n * 7), "scores": {"match": {"value": value}}}
        | {"output": {"choices": [{"message": {"content": f"{n * 7}"}}]}}
        for n, (text, value) in enumerate(zip(inputs, values, strict=True), start=1)
    ]
    spec = {"task": "t", "model": "m", "task_args": {"style": path.stem}}
    path.write_text(json.dumps({"eval": spec, "samples": samples}))
    return path


def test_accuracy_is_inspects_own_also_after_rescoring(bve):
    logs = {"sums.eval": "match", "sums_cot.eval": "match", "tools.json": "match", "dict.eval": "correct"}
    logs |= {"judged.eval": "model_graded_qa", "capitals.eval": "exact"}
    expected = {name: reported(name, score) for name, score in logs.items()}
    for name in logs:
        assert "log reports" not in bve("import", LOGS / name, "--corpus", name, code=None).err
    for score in ("includes", "pattern", "correct", "own_words"):
        bve("import", LOGS / "capitals.eval", "--corpus", score, "--scorer", score)
        expected[score] = reported("capitals.eval", score)
    bve("rescore")
    found = {
        r["corpus"]: r["observable"]["correct"] / r["observable"]["n"] for r in bve("report", "--json").json()
    }
    assert found == pytest.approx(expected)


def test_a_differing_reading_is_listed_everywhere(bve, tmp_path):
    said = bve("import", LOGS / "sums.eval", "--name", "sums", code=1).err
    assert "on 2 of 5 replies" in said and "graded wrong (it read '600'); we read '1200'" in said
    assert said.count("\n  sample ") == 2
    answered = [("answered", number) for number in ("-49", "-49", "1200", "7")]
    assert outcomes() == [*answered, ("truncated", ""), ("failed", "")]
    bve("export", tmp_path / "out", "--run", "sums", "--tag", READ_OTHERWISE, "--format", "jsonl")
    [listed] = (tmp_path / "out").glob("*.jsonl")
    first, second = map(json.loads, listed.read_text().splitlines())
    assert (first["case_id"], first["tool_answer"], second["case_id"]) == ("3", "600", "4")
    assert list(bve_core.trials(tag=READ_OTHERWISE)["own_verdict"].fillna("")) == ["1200", ""]
    facts = verdict_facts(load_trial(Database(), f"{first['run_id']}:{first['trial']}")).values
    assert (facts["It read"], facts["We read"]) == ("600", "1200")


def test_other_solvers_and_examples_are_modes_that_pair(bve):
    for name in ("sums_shots", "sums", "sums_cot", "sums_turns", "sums_cot"):
        bve("import", LOGS / f"{name}.eval", code=None)
    pairs = {row["b"]: (row["a"], row["n"], row["fixed"]) for row in bve("compare", "--json").json()}
    fixed = {"sums-2": 0, "sums-chain_of_thought": 1, "sums-few_shot": 0}
    assert pairs == {mode: ("sums", 5, count) for mode, count in fixed.items()}
    assert outcomes(mode="sums-chain_of_thought")[0] == ("answered", "-49")


@pytest.mark.parametrize(
    "worded",
    [
        lambda q, n: f"Q: What is {n} + 1?\nA: {n + 1}\n\nQ: What is 7 + {n + 1}?\nA: {n + 8}\n\nQ: {q}\nA:",
        lambda q, n: f"What is 0 + 1 + 2 + 3 + 4? It is 10.\nWhat is 7 + 9? It is 16.\n{q}",
        lambda q, n: [
            {"role": "user", "content": f"What is {n + 1} + {n}?"},
            {"role": "assistant", "content": f"{2 * n + 1}"},
            {"role": "user", "content": q},
        ],
    ],
)
def test_examples_of_any_shape_do_not_hide_the_question(bve, tmp_path, worded):
    questions = [f"What is 7 * {n}?" for n in range(1, 5)]
    bve("import", written_log(tmp_path / "shots.json", [worded(q, n) for n, q in enumerate(questions)]))
    bve("import", written_log(tmp_path / "plain.json", questions, "CIIC"))
    [row] = bve("compare", "--json").json()
    assert (row["n"], row["broken"]) == (4, 1)


@pytest.mark.parametrize("name", ["one", "several"])
def test_shuffled_choices_pair_on_every_question(bve, name):
    bve("import", LOGS / f"{name}.eval", "--mode", "a")
    assert "differs" not in bve("import", LOGS / f"{name}_shuffled.eval", "--mode", "b").err
    bve("rescore")
    [row] = bve("compare", "--json").json()
    assert (row["n"], row["fixed"], row["broken"]) == (len(outcomes(mode="a")), 0, 0)
    assert outcomes(mode="b") == outcomes(mode="a")


def test_shuffled_choices_are_read_against_a_table(bve, tmp_path):
    rows = zip(("sings", "swims", "digs", "stings"), "ABCD", strict=True)
    table = tmp_path / "animals.csv"
    table.write_text(
        "question,options,answer\n" + "".join(f"Which one {v}?,lark|trout|mole|bee,{a}\n" for v, a in rows)
    )
    bve("import", LOGS / "one_shuffled.eval", "--cases", table)
    assert [verdict for _, verdict in outcomes()] == list("ABDD")


def test_a_tool_using_sample_keeps_the_thinking_and_tokens_of_all_turns(bve):
    bve("import", LOGS / "tools.json")
    [trial] = bve_core.trials().to_dict("records")
    assert json.loads(trial["detail"])["thinking"] == "I had better use the tool.\n\nThe tool gave 49."
    assert trial["thinking_form"] == "summary"
    assert Database().rows("SELECT output_tokens FROM calls") == [{"output_tokens": 10}]


def test_what_is_neither_right_nor_wrong_is_refused_or_named(bve, tmp_path):
    assert "sample 2: model_graded_qa gives 'P'" in bve("import", LOGS / "partial.eval", code=2).err
    assert "--scorer: exact, includes" in bve("import", LOGS / "capitals.eval", "--scorer", "f1", code=2).err
    assert "It has: exact" in bve("import", LOGS / "capitals.eval", "--scorer", "other", code=2).err
    own_words = written_log(tmp_path / "log.json", ["One?", "Two?"], ["pass", "fail"])
    assert "gives 'pass'" in bve("import", own_words, code=2).err
    assert bve_core.trials().empty
    said = bve("import", LOGS / "epochs.eval").err
    assert "reports 75.0%, and its grades give 37.5%: it reduces a sample's epochs by max" in said
