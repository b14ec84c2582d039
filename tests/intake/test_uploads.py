import tempfile
from dataclasses import replace

import pytest

from bve_core.errors import InputError
from bve_core.intake.files import ImportOptions
from bve_core.intake.uploads import Upload, import_upload
from bve_core.records import Settings
from bve_core.runner.execute import SILENT, Observer
from bve_core.store.results import Results

SUMS = b"question,target,output\nWhat is 17 * 3?,51,51\nWhat is 12 * 12?,144,124\nWhat is 91 / 7?,13,13\n"
LEGS = b"question,target,output\nLegs of a spider?,8,8\nLegs of an ant?,6,4\nLegs of a crab?,10,10\n"
NAMED = ImportOptions(Settings(), model="m", mode="direct")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch, results):
    """The temporary folder is left empty, and nothing that is stored names it."""
    (folder := tmp_path / "scratch-folder").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    assert not list(folder.iterdir())
    assert not [path for path in results.rglob("*.jsonl") if "scratch-folder" in path.read_text()]


def upload(name, data, options=NAMED, cases=(), observer=SILENT):
    return import_upload(Upload(name, data), Results.default(), options, observer, cases)


@pytest.mark.slow
def test_an_upload_is_the_run_that_the_command_makes(bve, tmp_path):
    run = upload("sums.csv", SUMS).journal.run
    assert (run.corpus.name, run.source) == ("sums", None)
    assert run.obtained == "Answered elsewhere and imported. Uploaded to the app as sums.csv."
    (path := tmp_path / "sums.csv").write_bytes(SUMS)
    assert "3 answers were already stored" in bve("import", path, "--model", "m", "--mode", "direct").err
    [row] = bve("report", "--json").json()
    assert (row["observable"]["correct"], row["observable"]["n"]) == (2, 3)


def test_a_bad_row_gets_the_commands_message_and_adds_nothing(bve, tmp_path, monkeypatch):
    broken = b"id,question,target,output\n1,One?,1,1\n,Two?,2,2\n"
    with pytest.raises(InputError) as refusal:
        upload("sums.csv", broken)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sums.csv").write_bytes(broken)
    assert bve("import", "sums.csv", code=2).err.endswith(f"\nError: {refusal.value}\n")
    assert "line 3" in str(refusal.value) and not Results.default().journal_paths()


def test_only_the_names_that_the_file_lacks_are_asked_for():
    asking = ImportOptions(Settings(), must_name=("model", "mode"))
    with pytest.raises(InputError, match=r"^a\.csv: names no mode; give --mode$"):
        upload("a.csv", b"model,question,target,output\nm,One?,1,1\n", asking)
    assert (
        upload("a.csv", b"model,mode,question,target,output\nm,cot,One?,1,1\nm,cot,Two?,2,2\n", asking).added
        == 2
    )


def test_other_questions_under_one_file_name_are_another_corpus():
    names = [upload("data.csv", data).journal.run.corpus.name for data in (SUMS, LEGS)]
    assert names == ["data", "uploaded/data"]
    assert upload("data.csv", LEGS, replace(NAMED, model="n")).journal.run.corpus.name == "uploaded/data"


def test_the_cases_can_be_uploaded_too():
    cases = [Upload("quiz.csv", b"id,question,expected\na,One?,10\nb,Two?,20\nc,Three?,30\n")]
    answers, warnings = b"id,output\na,10\nb,21\n", []
    with pytest.raises(InputError, match="--cases"):
        upload("first.csv", answers)
    first = upload("first.csv", answers, cases=cases, observer=Observer(on_warning=warnings.append))
    lenient = [*cases, Upload("quiz.toml", b'answer = "number"\n')]
    second = upload("second.csv", answers, replace(NAMED, model="n"), lenient)
    assert [(i.journal.run.corpus.name, i.journal.run.source) for i in (first, second)] == [
        ("quiz", None)
    ] * 2
    assert first.journal.run.obtained.endswith("Its cases were uploaded as quiz.csv.") and not warnings
    with pytest.raises(InputError, match=r"^quiz\.csv"):
        upload("third.csv", answers, cases=[Upload("quiz.csv", b"id,question\na,One?\n")])


@pytest.mark.parametrize(
    ("given", "corpus"),
    [
        ("../../sums.csv", "sums"),
        ("/sums.csv", "sums"),
        ("C:\\Users\\me\\sums.CSV", "sums"),
        ("su\0m\ns\u202e.csv", "sums"),
        ("<b>*.csv", "_b__"),
        ("é" * 300 + ".csv", "é" * 60),
        ("..", "answers"),
        (" .csv", "answers"),
        ("", "answers"),
    ],
)
def test_any_name_gives_a_plain_corpus(given, corpus):
    assert upload(given, SUMS).journal.run.corpus.name == corpus


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_journal_is_told_from_a_table(encoding):
    journal = upload("sums.csv", SUMS).journal.path.read_text()
    assert Upload("any.txt", journal.encode(encoding)).is_journal
    assert not Upload("a.jsonl", '{"format": 1, "run": 2, "output": "x"}'.encode(encoding)).is_journal


def test_the_limit_and_read_only_hold_without_the_form(monkeypatch):
    monkeypatch.setattr("bve_core.intake.uploads.MEGABYTE", 0)
    with pytest.raises(InputError, match="use bve import"):
        upload("sums.csv", SUMS)
    monkeypatch.setenv("BVE_READ_ONLY", "1")
    with pytest.raises(InputError, match="read-only"):
        upload("sums.csv", SUMS)
