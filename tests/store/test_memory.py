import json
import shutil
from pathlib import Path

import pytest

from bve_core.analysis.filters import Filters
from bve_core.analysis.reviews import review_of
from bve_core.records import Score
from bve_core.store import database
from bve_core.store.database import Database
from bve_core.store.journal import Journal, Line, Scored
from bve_core.store.reader import ArchiveMark, Entry, remember
from bve_core.store.results import Results

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"
WHERE, PARAMETERS = Filters().where()
OF_RERUN, RERUN = Filters(runs=("again",)).where()
QUESTIONS = {
    "runs": ("SELECT name FROM runs ORDER BY ALL", []),
    "calls": ("SELECT count(*) FROM calls", []),
    "headline": (f"SELECT count_if(correct) FROM trials WHERE {WHERE}", PARAMETERS),
    "flags": (f"SELECT count_if(mismatch) FROM trials WHERE {WHERE}", PARAMETERS),
    "star": (f"SELECT * FROM trials WHERE {WHERE} ORDER BY ALL", PARAMETERS),
    "rerun": (f"SELECT count_if(correct) FROM trials WHERE {OF_RERUN}", RERUN),
    "wider": (f"SELECT count_if(correct) FROM trials WHERE {WHERE} OR true", PARAMETERS),
    "both": (
        f"SELECT (SELECT count_if(correct) FROM trials), count(*) FROM trials WHERE {WHERE}",
        PARAMETERS,
    ),
    "view": ("SELECT count_if(correct) FROM headline_trials", []),
}


def score(path, **fields):
    with Journal.open(path).appending() as appender:
        appender.append(Line(scored=Scored(trial=0, version=99, score=Score(status="answered", **fields))))


@pytest.fixture
def journals(results):
    shutil.copytree(FIXTURE, results)
    first = next(results.glob("runs/*.jsonl"))
    score(first, verdict="ship", correct=True, mismatch=True, mismatch_kind="stated")
    header, _, rest = first.read_bytes().partition(b"\n")
    header = json.loads(header)
    header["run"] |= {"id": "again", "name": "again", "rerun": True}
    (rerun := first.with_name("again.jsonl")).write_bytes(json.dumps(header).encode() + b"\n" + rest)
    return first, rerun


def review(decision):
    [row] = Database().rows("FROM headline_trials WHERE trial = 0")
    remember(Results.default(), Entry(review=review_of(row).model_copy(update={"decision": decision})))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "kept"),
    [
        (lambda first, rerun: score(rerun), {"runs", "calls", "headline", "flags", "star"}),
        (lambda first, rerun: score(first), {"runs", "calls", "rerun"}),
        (lambda first, rerun: review("confirmed"), QUESTIONS.keys() - {"star"}),
        (lambda first, rerun: review("dismissed"), QUESTIONS.keys() - {"star", "flags"}),
        (
            lambda first, rerun: remember(
                Results.default(), Entry(archive=ArchiveMark(run_id="again", archived=True))
            ),
            set(),
        ),
        (lambda first, rerun: rerun.unlink(), set()),
    ],
)
def test_a_change_ends_only_the_answers_that_it_can_affect(journals, change, kept):
    before = {name: Database().rows(*question) for name, question in QUESTIONS.items()}
    change(*journals)
    db = Database()
    after = {name: db.rows(*question) for name, question in QUESTIONS.items()}
    assert {name for name in QUESTIONS if after[name] is before[name]} == kept
    for name, question in QUESTIONS.items():
        true = db.read(lambda connection, question=question: connection.execute(*question).fetchall())
        assert [tuple(row.values()) for row in after[name]] == true


def test_with_nothing_new_a_remembered_answer_opens_nothing(journals, monkeypatch):
    before = Database().rows(*QUESTIONS["headline"])
    monkeypatch.setattr(database, "reading", lambda *_, **__: pytest.fail("opened the file"))
    assert Database().rows(*QUESTIONS["headline"]) == before
