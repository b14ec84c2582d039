import pytest

from bve_core.intake.matching import Clues, KnownCases
from bve_core.intake.wrapping import bare_questions

KNOWN = ["2 + 3?", "4 + 5?", "6 + 7?"]


@pytest.mark.parametrize(
    "template",
    [
        "{own}\nBe brief.",
        "{other}\n9\n\n{own}",
        "{other} 9. Next: {own} Go.",
        "Solve {own}\nAs in:\n6 + 7?\n13",
    ],
)
def test_only_the_question_that_is_asked_is_found(template):
    texts = [template.format(own=own, other=KNOWN[n - 1]) for n, own in enumerate([*KNOWN[:2], "8 + 9?"])]
    assert bare_questions(texts, KNOWN) == dict(zip(texts, KNOWN[:2], strict=False))


def test_the_end_of_a_longer_question_is_not_found():
    assert bare_questions(["12 + 3?", "1 + 4 + 5?", "-6 + 7?"], KNOWN) == {}


def test_tests_of_one_question_pair_by_their_checks():
    known = KnownCases()
    known.add(Clues("t", 1, "Say yes.", checks="equals yes"))
    known.add(Clues("t-2", 1, "Say yes.", checks="is short"))
    rows = [Clues("t", 1, "Say yes.", checks="is short"), Clues("t-2", 1, "Say yes.", checks="equals yes")]
    assert known.match(rows) == ["t-2", "t"]
    assert known.match(rows[:1]) == ["t-2"]
