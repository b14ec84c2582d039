from contextlib import nullcontext
from pathlib import Path

import pytest

from bve_core.analysis.filters import Filters
from bve_core.analysis.reruns import Selection, case_hashes, check_can_be_scored, sources
from bve_core.errors import InputError
from bve_core.records import READ_OTHERWISE, Exchange, Grade, Reply, Settings
from bve_core.store.cases import stored_cases
from bve_core.store.database import Database
from bve_core.studies.tasks.study import STUDY
from bve_core.study import NOTHING_ASKED, WrittenCase

NUMBERS, LABELS, NONE = ["49", "7", "120"], ["spam", "ham"], ["", ""]


def score(targets, text, finish="complete", **grade):
    written = [WrittenCase(f"f, {n}", str(n), {"q": f"Q{n}"}, t, graded=True) for n, t in enumerate(targets)]
    corpus = STUDY.corpus_of("c", written, NOTHING_ASKED)
    case = corpus.cases[0]
    grade = Grade(**{"by": "a tool", "expected": case.expected} | grade)
    reply = Reply(text=text, finish=finish, stop_reason="stop", grade=grade)
    mode = STUDY.foreign_mode(corpus.info, "m", {})
    made = STUDY.score(
        case, corpus.info, mode, Settings(), [Exchange(role="subject", request=None, reply=reply)]
    )
    return made.status, made.verdict, made.correct, READ_OTHERWISE in made.tags


@pytest.mark.parametrize(
    ("targets", "text", "grade", "outcome"),
    [
        (NUMBERS, "Answer: 49", {"right": True}, ("answered", "49", True, False)),
        (NUMBERS, "Answer: -49", {"right": True, "answer": "49"}, ("answered", "-49", True, True)),
        (NUMBERS, "Answer: 49", {"right": False, "answer": "3"}, ("answered", "49", False, True)),
        (NUMBERS, "So 49 and", {"right": True, "finish": "truncated"}, ("answered", "49", True, True)),
        (
            NUMBERS,
            "So 4",
            {"right": False, "answer": "4", "finish": "truncated"},
            ("truncated", None, False, False),
        ),
        (NUMBERS, "", {"right": False}, ("malformed", None, False, False)),
        (NUMBERS, "Answer: 48", {"right": True, "expected": "48"}, ("answered", "48", False, False)),
        (LABELS, "spam", {"right": False}, ("malformed", None, False, True)),
        (LABELS, "spam", {"right": False, "answer": "ham"}, ("answered", "ham", False, True)),
        (LABELS, "Answer: ham", {"right": True}, ("answered", "spam", True, True)),
        (LABELS, "Hard to say.", {"right": True, "judged": True}, ("answered", "spam", True, False)),
        (NONE, "It depends. " * 20, {"right": True}, ("answered", "(passed)", True, False)),
        (NONE, "Paris", {"right": False}, ("answered", "Paris", False, False)),
    ],
)
def test_the_tools_grade_decides_and_a_differing_reading_is_tagged(targets, text, grade, outcome):
    assert score(targets, text, **grade) == outcome


@pytest.mark.parametrize(("log", "refused"), [("promptfoo/checks.json", True), ("inspect/mail.json", False)])
def test_what_assertions_graded_is_not_asked_again(bve, log, refused):
    bve("import", Path(__file__).parents[2] / "fixtures" / log, code=None)
    db, selection = Database(), Selection(Filters())
    [source] = sources(db, selection)
    cases = stored_cases(db, case_hashes(db, selection, source, 100))
    with pytest.raises(InputError, match="by assertions") if refused else nullcontext():
        check_can_be_scored(db, source, cases)
