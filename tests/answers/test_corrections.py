import pytest

from bve_core.answers.choice import ChoiceKind
from bve_core.answers.label import LabelKind
from bve_core.answers.number import NumberKind
from bve_core.answers.text import TextKind
from bve_core.records import Labels
from support.replies import highlighted, read, verdict

NUMBER, CHOICE = NumberKind(), ChoiceKind({"A": "Rome", "B": "Paris"})
YES_NO = LabelKind(Labels(names=("yes", "no")))


@pytest.mark.parametrize(
    ("kind", "first", "last"),
    [(NUMBER, "20", "18"), (CHOICE, "(A)", "(B)"), (YES_NO, "no", "yes"), (TextKind(), "Rome", "Paris")],
)
@pytest.mark.parametrize(
    "form",
    [
        "Answer: {}\n\nWait, that is wrong. It should be {}.",
        "Answer: {}\n\nCorrection: {}",
        "Answer: {}\n\n**Correction:** {}\nThe first was a slip.",
        "The answer is {}. Hmm, wait. That's wrong. It should be {}.",
        "The answer is {}. Wait, actually {}.",
        "The answer is {}. Sorry, I meant {}.",
        "The answer is {}. No wait, it's {}.",
        "The answer is {}. I made a mistake. It should be {}. Sorry about that.",
        '{{"answer": "{}"}}\nCorrection: {}',
        "Answer: {}\n\nHmm, let me recount. That is wrong. It should be {}. Done.",
        "{}\n\nCorrection: {}",
    ],
)
def test_a_correction_replaces_the_answer(kind, first, last, form):
    assert highlighted(form.format(first, last), kind) == last


def test_after_a_retraction_the_conclusion_counts_or_nothing_does():
    retracted = "Answer: 20\n\nWait, that is wrong."
    assert verdict(retracted + " It should be 9 eggs. So she makes $18.", NUMBER) == "18"
    assert verdict(retracted + "\n9 * 2 = 18", NUMBER) == "18"
    assert read(retracted, NUMBER).status == "malformed"


@pytest.mark.parametrize(
    ("kind", "reply", "answer"),
    [
        (NUMBER, "Answer: 18\nWait, let me check what is left. It should be 9. That fits.", "18"),
        (NUMBER, "Answer: 18\nWait, 16 - 7 = 9.", "18"),
        (NUMBER, "Answer: 18\nWith one egg more, it should be 20.", "18"),
        (NUMBER, "Answer: 18\nWait, it should be 20?", "18"),
        (CHOICE, "Answer: B\nThe second best answer is A.", "B"),
        (CHOICE, "Answer: B\nThe next most likely option is (A).", "B"),
        (CHOICE, "The answer is B. Some say Rome. That is wrong.", "B"),
        (CHOICE, "The answer is (B). Wait, could it be (A)? No, that's wrong.", "B"),
        (CHOICE, "The answer is (B). Actually, (A) is in Italy.", "B"),
        (YES_NO, "The answer is no. Wait, let me check. Yes, that's right.", "no"),
        (TextKind(), "Answer: Paris\nActually, it is a lovely city.", "Paris"),
        (TextKind(), "Answer: Paris\nWait, it is correct.", "Paris"),
    ],
)
def test_a_check_or_a_remark_leaves_the_answer(kind, reply, answer):
    assert verdict(reply, kind) == answer
