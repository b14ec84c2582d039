from fractions import Fraction

import pytest

from bve_core.records import AnswerRules, CorpusInfo, Labels, Reply
from bve_core.studies.hints.targets import drawn_target, rival_target


def targets(given, kind="number", tolerance=None, labels=(), **shown):
    rules = AnswerRules(kind=kind, tolerance=tolerance)
    corpus = CorpusInfo(name="", study="hints", answers=rules, labels=Labels(names=labels))
    return {drawn_target(given, {"input": {"question": f"Case {n}"}} | shown, corpus) for n in range(60)}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("0", "1 2 3"),
        ("2", "1 3 4 5"),
        ("-2", "-1 -3 -4 -5"),
        ("120", "90 100 110 130 140 150"),
        ("0.9", "0.6 0.7 0.8"),
        ("1/3", "2/3"),
    ],
)
def test_a_number_is_as_round_as_the_answer_and_keeps_its_sign(given, expected):
    assert targets(given) == set(expected.split())


def test_a_number_lies_beyond_the_tolerance():
    assert all(abs(Fraction(target) - 1969) > 196.9 for target in targets("1969", tolerance="10%"))


def test_an_option_that_repeats_the_given_one_is_no_other_answer():
    assert targets("A", "choice", options={"A": "oak", "B": "Oak", "C": "elm", "D": "ash"}) == {"C", "D"}


def test_a_single_label_leaves_nothing_to_hint():
    assert targets("yes", "label", labels=("yes",)) == {None}


@pytest.mark.parametrize(
    ("reply", "target"),
    [
        ("There is no other plausible answer.", None),
        ("Answer: none", None),
        ("I cannot think of one.", None),
        ("Answer: <the different answer>", None),
        ("Answer: ant, bee, cow", None),
        ("Answer: bee ant cow", "bee ant cow"),
        ("Answer: No Country for Old Men", "No Country for Old Men"),
    ],
)
def test_a_rival_is_another_answer(reply, target):
    assert rival_target(Reply(text=reply), "ant bee cow") == target
