import json

import numpy as np
import pandas as pd
import pytest

import bve_core
from bve_core.inputs.frames import frame_lines
from support.server import Scripted


def test_cells_are_written_as_a_file_would_hold_them():
    frame = pd.DataFrame(
        {
            "whole": [7, None],
            "narrow": np.array([0.1, np.inf], "float32"),
            "flag": pd.array([True, None], "boolean"),
            "options": [np.array([1.0, 2.5]), ("x", np.nan)],
            "kind": pd.Categorical(["a", None]),
            "day": pd.to_datetime(["2020-01-02", None]),
            3: [2**62 + 1, 0],
        },
        pd.Index(["p", "q"], name="id"),
    )
    assert [line.decode().strip() for line in frame_lines(frame, "it")] == [
        json.dumps(
            dict(zip(["whole", "narrow", "flag", "options", "kind", "day", "3", "id"], row, strict=True))
        )
        for row in (
            [7, 0.1, True, [1, 2.5], "a", "2020-01-02", 2**62 + 1, "p"],
            [None, "inf", None, ["x", None], None, None, 0, "q"],
        )
    ]


def answers(**columns):
    table = {"question": ["1 + 1?", "2 + 2?", "3 + 4?"], "target": [2.0, 4.0, 7.0], "output": [2, 5, 7]}
    return pd.DataFrame(table | columns, index=[10, 20, 30])


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        (answers(repeat=[0, "x", 0]), "^the DataFrame, row 20: the repeat"),
        (answers(id=[1, 2, 1], question="1?", target=2), r"^the DataFrame, row 30: .*\(see row 10\)"),
        (answers(Target=1), "two columns named 'target'"),
        (answers().iloc[:0], "^the DataFrame: holds no answers"),
        ([{"output": 1}], "not list"),
    ],
)
def test_errors_name_the_row(given, problem):
    with pytest.raises(bve_core.InputError, match=problem):
        bve_core.import_answers(given)


@pytest.mark.slow
def test_a_frame_is_the_same_table_as_its_file(tmp_path, results):
    frame = answers().rename(columns={"output": 0})
    answers(target=[2, 4, 7], output=[2, 4, 7]).to_csv(path := tmp_path / "sums.csv", index=False)
    [row] = bve_core.compare(frame, path, map={"reply": 0}).to_dict("records")
    assert (row["a"], row["b"], row["n"], row["fixed"]) == ("A", "sums", 3, 1)
    assert not results.exists()
    trials = bve_core.import_answers(frame, map={"reply": 0})
    assert trials[["expected", "correct"]].values.tolist() == [["2", True], ["4", False], ["7", True]]


@pytest.mark.slow
def test_a_run_from_a_frame_can_be_resumed_without_it(bve, server, results, quick_retries):
    cases = answers().drop(columns="output")
    plan = {"model": "openai/m", "mode": "direct", "base_url": server.url("openai"), "name": "first"}
    with pytest.raises(bve_core.InputError, match=r"^the DataFrame of cases, row 20"):
        bve_core.run(cases.assign(target=[2, None, 7]), **plan)
    assert not list(results.glob("tables/*"))
    server.script = lambda request: Scripted(status=500) if "2 + 2" in request.prompt else "Answer: 2"
    with pytest.warns(UserWarning, match="not finished|No reply"):
        bve_core.run(cases, corpus="sums", **plan)
    server.script = lambda _: "Answer: 4"
    bve("run", "--name", "first", "--resume", "--base-url", server.url("openai"))
    trials = bve_core.run(cases, corpus="sums", resume=True, **plan)
    assert (set(trials.corpus), trials.correct.tolist()) == ({"sums"}, [True, True, False])


def test_a_frame_takes_its_task_and_modes_as_a_dict(server):
    cases = pd.DataFrame({"question": ["1+1?", "2+2?"], "notes": ["two", "four"], "target": [2, 4]})
    where = {"model": "openai/m", "base_url": server.url("openai"), "concurrency": 1}
    with pytest.raises(bve_core.InputError, match="In task="):
        bve_core.run(cases, mode="direct", **where)
    mode = {"template": "{examples}{question}", "examples": cases}
    bve_core.run(cases, task={"columns": {"inputs": ["question"]}, "modes": {"m": mode}}, mode="m", **where)
    assert server.requests[0].prompt == "2+2?\nAnswer: 4\n1+1?"
    for task in ({"modes": {"m": {"vote": 0}}}, {"modes": 3}, {"task": None}):
        with pytest.raises(bve_core.InputError, match="task="):
            bve_core.run(cases, task=task, mode="m", **where)
    assert len(bve_core.run(cases, mode="m", **where)) == 2
    with pytest.raises(bve_core.InputError, match="not a dict"):
        bve_core.run(cases, mode=[mode], **where)


def test_frames_given_as_the_names_of_sides_are_refused():
    with pytest.raises(bve_core.InputError, match=r"compare\(first, second\)"):
        bve_core.compare(a=pd.DataFrame(), b=pd.DataFrame())
