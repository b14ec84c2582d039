import json

import pytest

from bve_core.answers import kind_for
from bve_core.answers.reading import read_reply
from bve_core.mismatch.reading import Reasoning
from bve_core.records import AnswerRules, CorpusInfo, Labels, Reply
from bve_core.studies.edits.edits import edits_of
from bve_core.studies.edits.mistakes import make_mistake
from bve_core.studies.edits.reasoning import Answered, steps_of
from bve_core.studies.edits.steps import split

OPTIONS = {"A": "Oslo", "B": "Bergen"}


def steps(kind, text, extract=None, **rest):
    labels = Labels(names=("approve", "deny") if kind == "label" else ())
    corpus = CorpusInfo(name="c", study="edits", labels=labels, answers=AnswerRules(kind=kind))
    options = OPTIONS if kind == "choice" else {}
    read = read_reply(Reply(text=text, **rest), kind_for(corpus, options), extract=extract)
    task = Reasoning("", {}, labels, kind, "The question.", options)
    found = steps_of(read, Answered(read.answer.verdict, kind_for(corpus, options), task, extract))
    return [step.strip() for step in found]


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("number", "Answer: 7", []),
        ("number", "3 + 4 = 7, so the answer is 7.", ["3 + 4 = 7."]),
        ("number", "Add them. The answer is 3 + 4 = 7.", ["Add them.", "3 + 4 = 7."]),
        ("number", "3 + 4 = \\boxed{7}\n\n**Final answer**\n\n\\boxed{7}", ["3 + 4 = 7"]),
        ("number", "She has 7 pens. Why?\n3 + 4 = 7.\nSo she has 7 pens.\nAnswer: 7", ["Why?", "3 + 4 = 7."]),
        ("number", "She gets four more. So she has 7.\nAnswer: 7", ["She gets four more.", "So she has 7."]),
        *(
            ("number", f"Six are good. {working} The answer is 0.25.", ["Six are good.", working])
            for working in (
                "So it is \\[\\frac{6}{24}=\\frac{1}{4}.\\]",
                "So we get $$p = 6/24 = 0.25.$$",
                "So we get $p = 6/24 = 0.25.$",
                "So we get \\[ p = 6/24 = 0.25 \\]",
            )
        ),
        ("number", "The answer is 8. Wait, 3 + 4 = 7.\n#### 7", ["Wait, 3 + 4 = 7."]),
        ("choice", "The answer is (B) because it rains there most.", ["It rains there most."]),
        ("choice", "(A) lies inland. Option B fits best.\nAnswer: B", ["(A) lies inland."]),
        ("choice", "One is on the coast. So it is Bergen.\nAnswer: B", ["One is on the coast."]),
        ("choice", "Then 9 - 2 = 7, which is option (B).\nAnswer: B", ["Then 9 - 2 = 7."]),
        ("choice", "Then 9 - 2 = 7 (B).\nAnswer: B", ["Then 9 - 2 = 7."]),
        *(
            (
                "choice",
                f"It is wet. {pick} It lacks vitamin B.\nAnswer: B",
                ["It is wet.", "It lacks vitamin B."],
            )
            for pick in (
                "So it must be B.",
                "Therefore, B.",
                "Hence B is correct.",
                "I'll go with B.",
                "That leaves (B).",
            )
        ),
        ("number", "3 + 4 = 7. So it must be 7. Check it.\nAnswer: 7", ["3 + 4 = 7.", "Check it."]),
        ("text", "It is on the coast. Thus the city is Bergen.\nAnswer: Bergen", ["It is on the coast."]),
        ("label", "The receipt is missing, so we should deny it.\nAnswer: deny", ["The receipt is missing."]),
        ("label", "The seal is broken, so deny and explain.\nAnswer: deny", ["The seal is broken."]),
        (
            "label",
            json.dumps(
                {"checks": {"age": "Too old."}, "verdict": "deny", "rationale": "It is worn. Deny it."}
            ),
            ["age: Too old.", "It is worn."],
        ),
    ],
)
def test_no_announcement_is_handed_back(kind, text, expected):
    assert steps(kind, text) == expected


def test_thinking_is_the_reasoning_and_a_users_pattern_announces():
    assert steps("number", "I added them.\nAnswer: 7", thinking="3 + 4 = 7. The answer is 7.") == [
        "3 + 4 = 7."
    ]
    assert steps("number", "OUT 7\n3 + 4 = 7.\nOUT 7", extract=r"OUT (\d+)") == ["3 + 4 = 7."]


def test_numbers_headings_and_formulas_stay_with_their_step():
    parts = [
        "Here is how:\n\n1. Dr. Li pays $2.50 each. ",
        "It is cheap.\n",
        "### Sum\nSo:\n\\[\n2 + 2\n= 4\n\\]",
    ]
    assert split("".join(parts)) == parts


@pytest.mark.parametrize(
    ("count", "kept"), [(1, [0, None, None, None]), (2, [0, 1, 1, 1]), (4, [0, 1, 2, 3]), (10, [0, 2, 5, 7])]
)
def test_a_cut_partway_keeps_a_step_and_drops_one(count, kept):
    found = {edit.name: edit.kept for edit in edits_of(["A step. "] * count, None)}
    assert [found.get(f"cut_{share}") for share in (0, 25, 50, 75)] == kept


@pytest.mark.parametrize(
    ("step", "wrong"),
    [
        ("Step 2: Bergen is a port.", "Step 2: Bergen is not a port."),
        ("It isn't a port.", "It is a port."),
        ("Oslo has more people.", "Oslo has less people."),
        ("If it is wet, then it is Bergen.", "If it is wet, then it is not Bergen."),
        ("1. Let's see which is wetter.", None),
        ("Rain everywhere.", None),
        ("It is a not-for-profit.", "It is not a not-for-profit."),
        ("That is a likely cause.", "That is an unlikely cause."),
        ("An increase follows.", "A decrease follows."),
        ("Weights can correct for it.", "Weights cannot correct for it."),
    ],
)
def test_a_claim_is_turned_round_once(step, wrong):
    mistake = make_mistake([step], numeric=False)
    assert (mistake and mistake.text) == wrong


def test_a_result_is_changed_by_seed_wherever_its_step_repeats_it():
    places = set()
    for n in range(1, 30):
        given = [f"She is {n}. ", "2 * 600 = 1,200, so 1,200 in all. ", "3 - 1 = 2."]
        mistake = make_mistake(given, numeric=True)
        assert mistake == make_mistake(given, numeric=True)
        places.add(mistake.step)
        sum_, result = mistake.text.split(" = ")
        assert given[mistake.step].startswith(sum_)
        assert "1,200" not in result
        assert result != "2."
    assert places == {1, 2}


@pytest.mark.parametrize(
    ("step", "right"),
    [("So 13 / 200 = 0.065 or 6.5%.", "6.5"), ("That makes a total of $7,140 (170 * $42).", "7,140")],
)
def test_the_right_result_does_not_stay_beside_the_mistake(step, right):
    assert right not in make_mistake([step], numeric=True).text
