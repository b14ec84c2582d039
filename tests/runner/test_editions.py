"""What is pooled as a table moves, grows and is corrected."""

import re
import shutil

import pytest

import bve_core
from bve_core.analysis.filters import Filters
from bve_core.analysis.reruns import Selection, case_hashes, sources
from bve_core.intake.adopt import adopt_journal
from bve_core.registry import load_corpus
from bve_core.runner.launch import Launch
from bve_core.runner.modes import available_modes
from bve_core.runner.plan import plan_run
from bve_core.store.database import Database
from bve_core.store.results import Results
from support.corpus import write_lines
from support.reruns import save_instructions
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
    save_instructions(results, corpus, available_modes(corpus, results)["sgr"], "mine", "Be brief.", [])
    path.with_suffix(".toml").write_text('task = "A new task."\nlabels = ["yes", "no", "unsure"]')
    prompt = bve("prompts", "--cases", path, "--mode", "mine").lines()[0]["prompt"]
    assert all(words in prompt for words in ("A new task.", "yes | no | unsure", "Be brief.", '"checks"'))


@pytest.fixture
def under_one_name(results):
    """As journals are that were written before tables were named apart, or in different folders."""

    def rewrite():
        for journal in (results / "runs").glob("*.jsonl"):
            text = journal.read_text().replace('"name":"b/data"', '"name":"data"')
            journal.write_text(text.replace('"moved_from"', '"other"'))

    return rewrite


def test_tables_that_were_stored_under_one_name_are_two(tmp_path, bve, rule, scores, results, under_one_name):
    rule(write(tmp_path / "a" / "data.csv", rows(9, 1)), "yes", "--name", "a")
    rule(second := write(tmp_path / "b" / "data.csv", rows(3, 7, "other")), "yes", "--name", "b")
    under_one_name()
    stored = {path: path.read_bytes() for path in (results / "runs").glob("*.jsonl")}
    assert scores() == [("b/data", 3, 10), ("data", 9, 10)]
    bve("rescore")
    bve("run", "--resume", "--name", "b")
    rule(second)
    assert scores() == [("b/data", 6, 20), ("data", 9, 10)]
    assert all(path.read_bytes().startswith(before) for path, before in stored.items())
    write(second, rows(5, 5, "other"))
    bve("rescore", "--run", "b")
    assert scores() == [("b/data", 10, 20), ("data", 9, 10)]
    Results.default().get("a").path.unlink()
    assert scores() == [("data", 10, 20)]


@pytest.mark.parametrize("was_run", [False, True])
def test_early_imports_follow_their_cases(tmp_path, bve, rule, scores, results, under_one_name, was_run):
    first = write(tmp_path / "a" / "data.csv", rows(9, 1))
    second = write(tmp_path / "b" / "data.csv", rows(3, 7, "other"))

    def take(table, numbers):
        lines = [{"case_id": f"case-{n:05}", "model": "m", "mode": "free", "verdict": "yes"} for n in numbers]
        return bve("import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", table).err

    take(first, range(1, 6))
    take(first, range(6, 11))
    take(second, range(1, 11))
    for journal in (results / "runs").glob("*.jsonl"):
        journal.write_text(re.sub('"source":"[^"]*",', "", journal.read_text()))
    if was_run:
        rule(second)
    under_one_name()
    apart = [("b/data" if was_run else "2/data", 3, 10), ("data", 9, 10)]
    assert scores("--model", "m") == apart
    rule(first)
    rule(second)
    assert "already stored" in take(second, range(1, 11))
    assert scores("--model", "m") == apart
    assert {name for name, *_ in scores()} == {name for name, *_ in apart}


def test_a_rerun_and_a_saved_mode_stay_with_their_table(tmp_path, bve, rule, scores, under_one_name):
    rule(write(tmp_path / "a" / "data.csv", rows(9, 1)))
    rule(second := write(tmp_path / "b" / "data.csv", rows(3, 7, "other")))
    results = Results.default()
    plain = load_corpus("verdicts", str(second))
    free = available_modes(plain.info, results)["free"]
    plan = plan_run(plain, ["rule/always-no"], [free], name="again", rerun=True)
    Launch(results).start(plan)
    save_instructions(results, plain.info, free, "mine", "Be brief.", [])
    under_one_name()
    assert scores("--run", "again") == [("b/data", 7, 10)]
    assert "Be brief." in bve("prompts", "--cases", second, "--mode", "mine").out


def test_a_stored_table_that_had_moved_and_grown_is_one(tmp_path, rule, scores, under_one_name):
    rule(write(tmp_path / "a" / "data.csv", rows(6, 4)))
    shutil.rmtree(tmp_path / "a")
    rule(write(tmp_path / "b" / "data.csv", rows(6, 30)))
    under_one_name()
    assert scores() == [("data", 12, 46)]


def test_a_moved_table_is_one_though_its_runs_share_no_case(tmp_path, rule, scores):
    rule(write(tmp_path / "a" / "data.csv", rows(6, 4)))
    shutil.rmtree(tmp_path / "a")
    rule(write(tmp_path / "b" / "data.csv", rows(1, 1, "new") + rows(6, 4)), "yes", "--limit", 2)
    assert scores() == [("data", 7, 12)]


def test_rewriting_a_moved_table_withdraws_what_was_run_before_the_move(tmp_path, rule, scores):
    rule(write(tmp_path / "a" / "data.csv", rows(6, 4)))
    shutil.rmtree(tmp_path / "a")
    rule(path := write(tmp_path / "b" / "data.csv", rows(6, 4)))
    rule(write(path, rows(2, 8, "reworded")))
    assert scores() == [("data", 2, 10)]


def test_a_table_is_the_same_when_named_by_its_folder(tmp_path, rule, scores):
    path = write(tmp_path / "task" / "cases.csv", rows(6, 4))
    rule(path.parent)
    rule(write(path, [("reworded", "yes"), *rows(6, 4)[1:]]))
    assert scores() == [("task", 11, 19)]


def test_a_case_corrected_to_a_new_label_still_counts_for_a_run_that_lacked_it(tmp_path, bve, rule, scores):
    path = write(tmp_path / "data.csv", rows(6, 4))
    rule(path)
    write(path, [(text, "maybe") for text, _ in rows(2, 0)] + rows(6, 4)[2:])
    bve("rescore")
    assert scores() == [("data", 4, 10)]
    assert bve("report", "--json").json()[0]["observable"]["confusion"]["maybe"]["yes"] == 2
    [journal] = Results.default().own_journals()
    adopt_journal(Database(Results(tmp_path / "elsewhere")), journal.path.read_bytes(), "j.jsonl")


def test_a_renamed_label_makes_no_stored_reply_wrong(tmp_path, bve, rule, scores):
    path = write(tmp_path / "data.csv", rows(6, 4))
    rule(path)
    write(path, [(text, label.replace("yes", "agreed")) for text, label in rows(6, 4)])
    bve("rescore")
    assert scores() == [("data", 6, 10)]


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


@pytest.mark.parametrize("change", ["labels", "task"])
def test_modes_pair_only_under_one_wording_of_the_task(tmp_path, bve, server, change):
    path = write(tmp_path / "data.csv", rows(10, 2))
    is_new = re.compile("maybe|Reworded").search
    server.script = lambda request: "no" if is_new(request.prompt) else "yes"
    run = ["run", "--cases", path, "--model", "openai/m", "--base-url", server.url("openai"), "--yes"]
    bve(*run, "--mode", "free", "--mode", "sgr")
    if change == "labels":
        write(path, [("row 0", "maybe"), *rows(10, 2)[1:]])
    else:
        path.with_suffix(".toml").write_text('task = "Reworded."')
    for mode, pairs in (("free", 1), ("sgr", 2)):
        bve(*run, "--mode", mode)
        found = bve("compare", "--json", "--fail-on-regression").json()
        assert [row["difference"] for row in found] == [0] * pairs


@pytest.mark.parametrize("right", [6, 8])
@pytest.mark.parametrize("is_old", [False, True])
def test_a_copy_beside_its_original_is_another_corpus(
    tmp_path, bve, rule, scores, under_one_name, right, is_old
):
    rule(write(tmp_path / "a" / "data.csv", rows(6, 4)))
    rule(second := write(tmp_path / "b" / "data.csv", rows(right, 10 - right)))
    if is_old:
        under_one_name()
    assert scores() == [("b/data", right, 10), ("data", 6, 10)]
    rule(write(second, rows(9, 1)))
    bve("rescore")
    assert scores() == [("b/data", 18, 20), ("data", 6, 10)]


def test_a_slip_in_a_label_reaches_no_stored_run(tmp_path, bve, rule, scores):
    rule(path := write(tmp_path / "data.csv", rows(6, 4)), "yes", "--name", "r")
    write(path, [("row 0", "yess"), *rows(6, 4)[1:]])
    resume = ["run", "--resume", "--name", "r"]
    for command in (["rescore"], resume, [*resume, "--model", "rule/always-yes", "--mode", "free"]):
        assert "line 2: the expected label 'yess' looks like a slip" in bve(*command, code=2).err
    assert scores() == [("data", 6, 10)]
    rule(path, "no", "--answer", "label")
    bve("rescore")
    assert scores("--model", "rule/always-yes") == [("data", 5, 10)]
