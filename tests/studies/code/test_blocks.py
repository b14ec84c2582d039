import json

import pytest

from bve_core.analysis.filters import Filters
from bve_core.store.database import Database
from bve_core.studies.code import blocks as code
from support.corpus import write_lines
from support.studies import CODE_REPLIES, WRONG, named, prose, run_code

pytestmark = pytest.mark.slow


def view(**filters):
    return code.build(Database(), Filters("code", **filters))


def test_labels_are_over_answers_and_the_pass_rate_over_all_that_was_scored(bve, server, tmp_path):
    run_code(bve, server, tmp_path / "own", "m", "inline", "SSsUuuNnmt")
    (row,) = bve("report", "--json", "--study", "code").json()
    assert row["labels"] == {
        "sure": {"passed": 2, "failed": 1},
        "unsure": {"passed": 1, "failed": 2},
        "unlabelled": {"passed": 1, "failed": 1},
    }
    assert not {"mismatches", "observable", "probe"} & row.keys()
    assert (row["malformed"], row["truncated"], row["rates"]["passed"]["value"]) == (1, 1, 0.4)
    assert row["large_holes"] is None

    blocks = view()
    assert "1 of 3 answers labelled SURE failed: 33.3% (95% CI 6.1% to 79.2%, over 3 tasks)" in prose(blocks)
    assert "you would read 3 and catch 2 of 4 bugs" in prose(blocks)
    assert "model family" not in prose(blocks)
    first = named(blocks, "failures").frame.iloc[0]
    assert list(first[1:6]) == ["SURE", "1 of 2", "double(5)", "10", "7"]
    assert first["Code"].strip() == WRONG
    cells = named(blocks, "task-map-own").data.set_index("task")
    assert list(cells.index[cells["sure_and_failed"] > 0]) == ["t2"]
    assert list(cells.index[cells["no_answer"] > 0]) == ["t8", "t9"]
    bve("export", tmp_path / "out", "--view", "code", "--format", "html")
    assert "<b>$x$" not in next((tmp_path / "out").rglob("report.html")).read_text()


def test_repeats_of_a_task_do_not_narrow_the_interval(bve, server, tmp_path):
    for _ in range(3):
        run_code(bve, server, tmp_path / "own", "m", "inline", "SS")
    (rate,) = named(view(), "sure-failures").data.itertuples()
    assert (rate.successes, rate.n, round(rate.high, 3)) == (0, 6, 0.658)


def test_modes_are_paired_and_arms_with_holes_are_marked(bve, server, tmp_path):
    run_code(bve, server, tmp_path / "own", "m", "inline", "sssS")
    run_code(bve, server, tmp_path / "own", "m", "recheck", ["nS", "nS", "nu", "Ns"])
    run_code(bve, server, tmp_path / "own", "cut", "inline", "Sttt")
    run_code(bve, server, tmp_path / "own", "few", "inline", "S")
    blocks = view()
    assert "against inline, recheck fixed 2 tasks and broke 1 (n = 4): +25.0 points" in prose(blocks)
    assert named(blocks, "modes-sure-and-failed").frame["Share sure and failed"][0] == "75.0% → 25.0%"
    assert list(named(blocks, "recheck").frame.iloc[0][1:]) == ["1 of 4", "3 of 4", "2 of 4", "1 of 4"]
    assert "no answer in 3 of 4 planned trials (3 truncated)" in prose(blocks)
    assert "answers to only 1 of the 4 tasks" in prose(blocks)
    assert [label.split()[0] for label in named(blocks, "sure-failures").data["label"]] == ["openai/m"] * 2
    marked = ["not ranked" in name for name in named(blocks, "labels").frame["Model and mode"]]
    assert marked == [True, True, False, False]
    assert "No trials match" in prose(view(models=("absent",)))


def test_a_subject_of_the_authors_family_is_named(bve, tmp_path):
    prompt = json.loads(bve("prompts", "--study", "code", "--mode", "inline").out.splitlines()[0])
    lines = [prompt | {"model": model, "reply": CODE_REPLIES["m"]} for model in ("x/claude-test", "x/other")]
    bve("import", write_lines(tmp_path / "a.jsonl", lines), "--study", "code", "--unsafe-no-sandbox")
    assert "shares a model family with x/claude-test. " in prose(view())
    assert "there is no answer to test (1 planned = 1 malformed)" in prose(view())


def test_a_paired_table_marks_a_side_with_large_holes(bve, server, tmp_path):
    run_code(bve, server, tmp_path / "own", "cut", "inline", "Sttt")
    run_code(bve, server, tmp_path / "own", "cut", "recheck", ["nS"] * 4)
    (label,) = named(view(), "modes-passed").frame["Comparison"]
    assert label.endswith("⚠ large holes, not ranked")
