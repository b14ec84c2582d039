import json
import zipfile

import pandas as pd
import pytest

import bve_core
from bve_core.analysis.trials import attempts, load_trial
from bve_core.store.database import Database
from support.corpus import write_lines
from support.tables import numbered, scores, stored, sums


@pytest.fixture
def take(bve, tmp_path):
    return lambda rows, *flags, code=0: (
        bve("import", write_lines(tmp_path / "t.jsonl", rows), *flags, code=code).err
    )


@pytest.mark.slow
def test_every_format_holds_the_same_answers(bve, tmp_path):
    frame = pd.DataFrame(numbered(sums(["+", "-", 'It is "4".\nSo the answer is 4.'], model="m")))
    frame.to_csv(tmp_path / "t.csv")
    frame.to_csv(tmp_path / "t.tsv", sep="\t", index=False)
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    held = {"model": "m", "results": frame.drop(columns="model").to_dict("records")}
    (tmp_path / "t.json").write_text(json.dumps(held))
    with zipfile.ZipFile(tmp_path / "t.xlsx.zip", "w") as archive:
        archive.write(tmp_path / "t.xlsx", "any.xlsx")
    bve("import", tmp_path / "t.csv")
    for name in ("t.tsv", "t.xlsx", "t.json", "t.xlsx.zip"):
        assert "3 answers were already stored" in bve("import", tmp_path / name).err
    assert scores(bve) == {("m", "default"): (2, 3)}


def test_only_the_question_is_shown_and_the_rest_is_listed(take):
    said = take([row | {"text": row["output"]} for row in sums("+++", pred="7", notes="It is 0.")])
    assert "reply=output" in said and "Not used: pred, notes, text." in said and "--model" in said
    assert stored("shown, correct")[0] == ('{"input": {"question": "What is 0 + 0?"}}', True)


def test_a_bare_text_among_the_rows_is_reported(bve, tmp_path):
    (tmp_path / "t.json").write_text(json.dumps(["maths", *sums("++-")], indent=0))
    assert "bare texts, not rows (first on line 2)" in bve("import", tmp_path / "t.json").err
    assert stored("correct") == [True, True, False]


def test_how_a_call_ended(take):
    ends = [
        ({"finish_reason": "stop"}, "answered"),
        ({"finish_reason": "end_turn", "error": False}, "answered"),
        ({"finish_reason": "length"}, "truncated"),
        ({"finish_reason": "MAX_TOKENS", "output": None}, "truncated"),
        ({"finish_reason": "content_filter"}, "refused"),
        ({"finish_reason": "abort"}, "failed"),
        ({"output": "", "error": {"code": 500}}, "failed"),
        ({"output": None}, "failed"),
        ({"output": ""}, "malformed"),
    ]
    take([row | end for row, (end, _) in zip(sums("+" * len(ends)), ends, strict=True)], code=1)
    assert stored("status") == [status for _, status in ends]


def test_a_list_of_replies_is_repeats_and_a_list_of_parts_is_not(take):
    parts = [{"type": "thinking", "thinking": "Say 9."}, {"type": "text", "text": "4"}]
    rows = sums("+++")
    take([row | {"output": reply} for row, reply in zip(rows, (["0"], ["2", "3"], parts), strict=True)])
    assert stored("repeat, correct") == [(0, True), (0, True), (1, False), (0, True)]


def test_fields_as_people_spell_them(take, tmp_path):
    (tmp_path / "c.csv").write_text("id,text,label\n0,a,true\n1,b,false\n")
    lines = [
        {"case_id": 0, "verdict": True},
        {"case_id": 1.0, "reply": "", "verdict": False, "reasoning": "It is not so."},
    ]
    take(lines, "--cases", tmp_path / "c.csv", "--mode", "any name")
    assert stored("mode, correct") == [("any name", True)] * 2
    assert "It is not so." in Database().rows("SELECT detail FROM scores WHERE trial = 1")[0]["detail"]


def test_options_in_columns_of_their_own(take):
    row = {"question": "Which?", "A": "red", "B": "green", "C": "blue", "answer": "B", "subject": "art"}
    take([row | {"response": "green"}, row | {"question": "And now?", "response": "(C)"}])
    assert stored("verdict, cases.category") == [("B", "art"), ("C", "art")]


@pytest.mark.slow
def test_each_trial_keeps_its_prompt_and_a_missing_one_splits_no_row(take, bve):
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "0 + 0?"}]
    first, second = sums("++", model_input="n/a")
    take([first | {"messages": chat}, second])
    [row] = bve("report", "--json").json()
    [run] = Database().rows("SELECT run_id FROM runs")
    [attempt] = attempts(Database(), load_trial(Database(), f"{run['run_id']}:0"))
    assert (row["planned"], attempt.request.text) == (2, "[system]\nBe brief.\n\n[user]\n0 + 0?")


def test_columns_are_mapped_from_python(tmp_path):
    rows = [{"q": "1 + 1?", "key": 2, "said": "Result 2.004, or 9", "output": "9"}]
    columns = {"input": "q", "expected": "key", "reply": "said"}
    trials = bve_core.import_answers(
        write_lines(tmp_path / "t.jsonl", rows),
        map=columns,
        tolerance=0.01,
        extract=r"Result ([\d.]+)",
        corpus="c",
    )
    assert (list(trials["correct"]), list(trials["corpus"])) == ([True], ["c"])


ROW = {"question": "1 + 1?", "target": 2, "output": "2"}


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ([ROW | {"response": "3"}], [], "--map reply=response or --map reply=output"),
        ([{"question": "q", "label": 1, "answer": 2, "output": "2"}], [], "--map expected=label"),
        ([{"question": "q", "output": "2"}], [], "--map expected=COLUMN"),
        ([{"question": "q", "answer": "2", "said": "3"}], [], "--map reply=COLUMN"),
        ([{"id": 1, "answer": "2", "said": "It is 3"}], ["--cases", "quick"], "--map reply=COLUMN"),
        ([{"input": "q", "output": "2", "prediction": "3"}], [], "--map expected=output"),
        ([{"riddle": "Who is it?", "target": 2, "output": "2"}], [], "--map input=riddle"),
        ([ROW | {"style": "terse"}, ROW | {"style": "long"}], [], "--map mode=style"),
        ([ROW | {"id": 1}, ROW | {"id": 1, "output": "3"}], [], "line 2: a second answer"),
        ([ROW], ["--map", "input=target", "--map", "expected=target"], "the role expected and another"),
        ([ROW], ["--map", "reply=nosuch"], "names a column 'nosuch'"),
        ([ROW], ["--map", "nosuch=output"], "The roles:"),
        ([ROW | {"model": "a"}, ROW | {"model": "b"}], ["--model", "c"], "would merge"),
        ([ROW, ROW | {"finish": "odd"}], [], "line 2: the finish 'odd'"),
        ([ROW, ROW | {"target": "#N/A"}], [], "line 2: the expected answer is the spreadsheet error"),
        ([ROW, ROW | {"repeat": -1}], [], "line 2: the repeat"),
        ([ROW, ROW | {"target": None}], [], "line 2: the expected"),
    ],
)
def test_a_doubt_is_named_and_nothing_is_stored(take, results, rows, flags, message):
    assert message in take(rows, *flags, code=2)
    assert not list(results.glob("runs/*"))


@pytest.mark.slow
def test_few_shot_prompts_give_the_same_cases_whichever_comes_first(bve, shared):
    for mode in ("cot", "direct"):
        bve("import", shared / "published" / "bbh" / mode / "snarks.json", "--mode", mode)
    [row] = bve("compare", "--a", "direct", "--b", "cot", "--json").json()
    assert (row["n"], row["left_out"]) == (178, 0)
    assert not any("step by step" in shown for shown in stored("shown"))
