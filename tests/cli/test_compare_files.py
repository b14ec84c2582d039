import csv
import json
import os
from pathlib import Path

import pytest
from streamlit.web.cli import main_run

import bve_core
from bve_core.store.database import Database

pytestmark = pytest.mark.slow
FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.chdir(tmp_path)
    yield
    assert not list(scratch.glob("bve-*"))


def sums(wrong=(), cases=range(20), reply="output", **more):
    return [
        {"question": f"What is {n} + {n}?", "target": 2 * n, reply: 2 * n + (n in wrong), **more}
        for n in cases
    ]


def write(name, rows):
    (path := Path(name)).parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return name


def changes(rows):
    return [(row["a"], row["b"], row["n"], row["fixed"], row["broken"]) for row in rows.json()]


@pytest.mark.parametrize(
    ("first", "second", "columns", "sides"),
    [
        ("cot.csv", "direct.csv", {}, ("cot", "direct")),
        ("z/out.csv", "a/out.csv", {"model": "m", "mode": "cot"}, ("cot (z)", "cot (a)")),
    ],
)
def test_the_first_file_is_side_a(bve, results, first, second, columns, sides):
    write(first, sums(wrong=range(8), **columns))
    write(second, sums(wrong=[19], cases=range(24, 1, -1), **columns))
    assert changes(bve("compare", first, second, "--json")) == [(*sides, 18, 6, 1)]
    assert not results.exists()


def test_a_map_applies_where_its_column_is(bve):
    files = write("a.csv", sums(reply="said", category="x")), write("b.csv", sums(wrong=range(9)))
    compared = bve("compare", *files, "--map", "reply=said", "--by", "category", "--json")
    assert changes(compared) == [("a", "b", 20, 0, 9)]
    assert "--mode" not in compared.err
    assert bve("compare", *files, "--map", "reply=said").out.startswith("b does worse than a on shared cases")
    assert "reply=typo" in bve("compare", *files, "--map", "reply=typo", code=2).err


def test_several_arms_meet_their_namesakes(bve):
    write("old.csv", [*sums(model="x"), *sums([1], model="y"), *sums(model="z")])
    write("new.csv", [*sums(model="y"), *sums([1, 2], model="x")])
    compared = bve("compare", "old.csv", "new.csv", "--json")
    assert [(row["model"], row["fixed"], row["broken"]) for row in compared.json()] == [
        ("x", 0, 2),
        ("y", 1, 0),
    ]
    assert "z · default has no counterpart" in compared.err
    [row] = bve("compare", "old.csv", "new.csv", "--a", "y", "--b", "x", "--json").json()
    assert (row["fixed"], row["broken"]) == (0, 1)


def test_what_cannot_be_compared_is_said(bve):
    write("a.csv", sums())
    write("b.csv", [{"question": f"Spell {word}.", "target": word, "output": word} for word in "pqrstu"])
    assert "a.csv and b.csv have no case in common" in bve("compare", "a.csv", "b.csv", code=2).err
    assert "two files" in bve("compare", "a.csv", code=2).err
    assert "absent.csv" in bve("compare", "a.csv", "absent.csv", code=2).err
    assert "need files" in bve("compare", "--map", "reply=x", code=2).err


def test_a_log_against_itself_changes_nothing(bve):
    log = FIXTURES / "inspect" / "reviews_match.eval"
    [row] = bve("compare", log, log, "--json").json()
    assert row["n"] > 0 == row["fixed"] == row["broken"]


def test_the_app_opens_files_by_their_cases(bve, results, monkeypatch):
    spelling = [{"question": f"Spell {word}.", "target": word, "output": word} for word in "pqrstu"]
    tasks = {"sums": sums(), "words": spelling}
    files = [write(f"{mode}/{task}.csv", rows) for mode in ("direct", "cot") for task, rows in tasks.items()]
    seen = []
    monkeypatch.setattr(main_run, "callback", lambda **_: seen.extend(Database().rows("FROM arms")))
    bve("app", *files)
    assert {(row["corpus"], row["mode"]) for row in seen} == {
        (t, m) for t in tasks for m in ("direct", "cot")
    }
    assert not results.exists()


def test_the_app_keeps_the_work_that_was_done_in_it(bve, monkeypatch, tmp_path):
    def work(**_):
        bve_core.import_answers(write("more.csv", sums([3], mode="more")))

    monkeypatch.setattr(main_run, "callback", work)
    told = bve("app", write("a.csv", sums())).err
    kept = Path(os.environ["BVE_RESULTS"])
    assert str(kept) in told
    journal, _ = sorted(kept.rename(tmp_path / "kept").glob("runs/*.jsonl"))
    monkeypatch.setattr(main_run, "callback", lambda **_: print(len(bve_core.trials())))
    assert bve("app", journal).out == "20\n"


def test_two_folders_are_compared_task_by_task(bve):
    for task, wrong in (("small", [1]), ("large", [1, 2])):
        write(f"direct/{task}.csv", sums(wrong))
        write(f"cot/{task}.csv", sums())
    write("cot/extra.csv", sums())
    compared = bve("compare", "direct", "cot", "--json")
    assert changes(compared) == [("direct", "cot", 20, 2, 0), ("direct", "cot", 20, 1, 0)]
    assert "extra.csv has no namesake" in compared.err and "small: Answer kind" in compared.err
    assert "is a folder" in bve("compare", "direct", "cot/small.csv", code=2).err


def test_the_cause_of_an_empty_comparison_is_named(bve):
    write("a.csv", sums())
    Path("b.jsonl").write_text("".join(json.dumps(row | {"output": None}) + "\n" for row in sums()))
    assert "b.jsonl: every trial" in bve("compare", "a.csv", "b.jsonl", code=2).err
    write("c.csv", [row | {"options": '["odd", "even"]', "target": "B"} for row in sums()])
    assert "c.csv is multiple choice" in bve("compare", "a.csv", "c.csv", code=2).err
