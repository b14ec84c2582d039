"""What is pooled as a table moves, grows and is corrected."""

import shutil

import pytest

import bve_core
from bve_core.analysis.filters import Filters
from bve_core.analysis.reruns import Selection, case_hashes, sources
from bve_core.runner.plan import available_modes
from bve_core.runner.rerun import save_mode
from bve_core.store.database import Database
from bve_core.store.results import Results
from support.corpus import write_lines
from support.server import Scripted

pytestmark = pytest.mark.slow


def write(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in rows))
    return path


def rows(yes, no, topic="row"):
    return [(f"{topic} {n}", "yes" if n < yes else "no") for n in range(yes + no)]


@pytest.fixture
def rule(bve):
    return lambda path, label="yes", *flags: bve(
        "run", "--cases", path, "--model", f"rule/always-{label}", "--mode", "free", *flags
    )


@pytest.fixture
def scores(bve):
    def read(*flags):
        found = bve("report", "--json", *flags).json()
        return [(row["corpus"], row["observable"]["correct"], row["observable"]["n"]) for row in found]

    return read


def test_namesakes_that_share_no_case_are_two_corpora(tmp_path, rule, scores):
    for _ in range(2):
        rule(write(tmp_path / "a" / "data.csv", rows(9, 1)))
        rule(write(tmp_path / "b" / "data.csv", rows(3, 7, "other")))
    assert scores() == [("b/data", 6, 20), ("data", 18, 20)]


def test_a_table_that_has_moved_and_grown_is_one(tmp_path, rule, scores):
    rule(write(tmp_path / "a" / "data.csv", rows(6, 4)))
    shutil.rmtree(tmp_path / "a")
    rule(write(tmp_path / "b" / "data.csv", rows(6, 9)))
    assert scores() == [("data", 12, 25)]


def test_a_part_of_a_table_under_its_name_withdraws_nothing(tmp_path, rule, scores):
    path = write(tmp_path / "a" / "data.csv", rows(1, 9))
    rule(path)
    rule(path, "yes", "--limit", 2)
    rule(write(tmp_path / "b" / "data.csv", rows(1, 6)))
    assert scores() == [("b/data", 1, 7), ("data", 2, 12)]


@pytest.mark.parametrize("command", ["run", "rescore"])
def test_corrected_labels_reach_stored_replies_and_can_be_taken_back(tmp_path, bve, rule, scores, command):
    path = write(tmp_path / "data.csv", rows(5, 5))
    rule(path)
    for right in (8, 5):
        write(path, rows(right, 10 - right))
        outcome = bve("rescore") if command == "rescore" else rule(path, "no")
        assert "3 of its cases were updated" in outcome.err
        assert scores("--model", "rule/always-yes") == [("data", right, 10)]
        assert bve_core.trials()["case_hash"].nunique() == 10


def test_inserting_a_row_keeps_the_answers_to_the_others(tmp_path, rule, scores):
    path = write(tmp_path / "data.csv", rows(6, 4))
    rule(path)
    rule(write(path, [("new", "no"), *rows(6, 4)]), "no")
    assert scores() == [("data", 5, 11), ("data", 6, 10)]
    assert bve_core.trials()["case_hash"].nunique() == 11


def test_an_edited_case_leaves_the_headline_and_reruns_but_not_its_run(tmp_path, bve, rule, scores):
    path = write(tmp_path / "data.csv", rows(6, 4))
    rule(path, "yes", "--name", "first")
    rule(write(path, [("reworded", "yes"), *rows(6, 4)[2:]]), "no")
    assert scores("--model", "rule/always-yes") == [("data", 4, 8)]
    assert scores("--run", "first") == [("data", 6, 10)]
    db, selection = Database(), Selection(Filters(runs=(Results.default().get("first").run.id,)))
    assert len(case_hashes(db, selection, sources(db, selection)[0], 100)) == 8


def test_a_saved_mode_has_todays_task_and_labels(tmp_path, bve, rule):
    path = write(tmp_path / "data.csv", rows(2, 2))
    rule(path)
    results = Results.default()
    corpus = results.own_journals()[0].run.corpus
    save_mode(results, corpus, available_modes(corpus, results)["sgr"], "mine", "Be brief.", [])
    path.with_suffix(".toml").write_text('task = "A new task."\nlabels = ["yes", "no", "unsure"]')
    prompt = bve("prompts", "--cases", path, "--mode", "mine").lines()[0]["prompt"]
    assert all(words in prompt for words in ("A new task.", "yes | no | unsure", "Be brief.", '"checks"'))


def test_tables_that_were_stored_under_one_name_withdraw_nothing_of_each_other(
    tmp_path, bve, rule, scores, results
):
    rule(write(tmp_path / "a" / "data.csv", rows(9, 1)))
    rule(write(tmp_path / "b" / "data.csv", rows(3, 7, "other")))
    for journal in (results / "runs").glob("*.jsonl"):
        journal.write_text(journal.read_text().replace('"name":"b/data"', '"name":"data"'))
    assert "withdrawn" not in bve("rescore").err
    assert scores() == [("data", 12, 20)]


def test_a_run_resumes_after_its_labels_were_corrected(tmp_path, bve, server, scores):
    path = write(tmp_path / "data.csv", rows(2, 2))
    server.script = lambda request: Scripted(status=400) if "row 0" in request.prompt else "yes"
    where = ["--base-url", server.url("openai"), "--name", "r", "--yes"]
    bve("run", "--cases", path, "--model", "openai/m", "--mode", "free", *where, code=1)
    write(path, rows(3, 1))
    server.script = lambda request: "yes"
    bve("run", "--resume", *where)
    assert scores() == [("data", 3, 4)]


@pytest.mark.parametrize(
    ("mode", "question", "corpora"),
    [("a", "Other {n}?", 2), ("b", "Is w{n}x so?", 2), ("b", "Think. Is item{n} so? Go on.", 1)],
)
def test_imported_namesakes_are_one_corpus_only_if_they_ask_the_same(
    tmp_path, bve, scores, mode, question, corpora
):
    for folder, named, text in (("a", "a", "Is item{n} so?"), ("b", mode, question)):
        (tmp_path / folder).mkdir()
        lines = [
            {"question": text.format(n=n), "target": "yes" if n % 2 else "no", "output": "no"}
            for n in range(8)
        ]
        for _ in range(2):
            bve(
                "import",
                write_lines(tmp_path / folder / "data.jsonl", lines),
                "--model",
                "m",
                "--mode",
                named,
            )
    assert [n for *_, n in scores()] == [8, 8] and len({name for name, *_ in scores()}) == corpora
