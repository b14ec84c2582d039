import pytest

from bve_core.answers import kind_for
from bve_core.answers.choice import ChoiceKind
from bve_core.records import CorpusInfo, Labels
from support.replies import verdict

GRADES = kind_for(CorpusInfo(name="grades", study="verdicts", labels=Labels(names=tuple("ABCD"))))
both_kinds = pytest.mark.parametrize("kind", [GRADES, ChoiceKind({})])


@both_kinds
@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("(C) Rome", "C"),
        ("D) foo", "D"),
        ("A. Paris", "A"),
        ("A. foo", "A"),
        ("B. None of the above.", "B"),
        ("The answer is (D) foo.", "D"),
        ("The correct option is C. Rome", "C"),
        ('{"answer": "B. Oslo"}', "B"),
        ("It lies on the Tiber.\n\nC. Rome", "C"),
        ("B\n\n(A) Rome lies in Italy.", "B"),
        ("A city in France.", None),
        ("(A) is wrong", None),
        ("(A) Rome or (B) Paris", None),
        ("A. Rome\nB. Paris", None),
        ("The answer is (A) Rome or (B) Paris.", None),
    ],
)
def test_a_letter_with_a_text_that_the_table_lacks(kind, reply, letter):
    assert verdict(reply, kind) == letter


@pytest.mark.parametrize("written", ["A-", "A+", "A*", "(E) Oslo"])
def test_what_is_not_a_label_stays_unread(written):
    assert verdict(written, GRADES) is verdict(f"The answer is {written}.", GRADES) is None
