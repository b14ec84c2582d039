import pytest

from bve_core.answers.label import LabelKind
from bve_core.records import Labels
from support.replies import highlighted, verdict


def labels(*names):
    return LabelKind(Labels(names=names))


YES_NO = labels("yes", "no")


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("C#", "C++"),
        ("C", "C#"),
        ("A-", "A"),
        ("A-", "A+"),
        ("A*", "A"),
        (">5mm", "<5mm"),
        ("5mm", "<5mm"),
        (".5", "5"),
        ("-1", "1"),
        ("1.5", "15"),
        ("1.5mm", "15mm"),
        ("1-2", "12"),
        ("shift -1", "shift 1"),
        ("$5", "5"),
    ],
)
def test_signs_and_symbols_count(written, label):
    for reply in (written, f"The answer is {written}.", f'{{"verdict": "{written}"}}'):
        assert verdict(reply, labels(label, "other")) is None
        assert verdict(reply, labels(label, written)) == written


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("NOT-SPAM", "not spam"),
        ("notspam", "not_spam"),
        ("sci-tech", "Sci/Tech"),
        ("c#.", "C#"),
        ("> 5 mm", ">5mm"),
        ("1.0", "1"),
        ("−1", "-1"),
        ("[spam]", "spam"),
        ("✅ **Spam**!", "spam"),
    ],
)
def test_case_and_separators_do_not(written, label):
    assert labels(label, "other").canonical(written) == label


@pytest.mark.parametrize(
    "reply",
    [
        "He plays hockey. So the answer is yes.",
        "No doubt about it.\nANSWER: yes",
        "**Final answer:** yes",
        "## Answer\n\nyes",
        "The answer is **yes**, because he plays hockey.",
        "The answer is yes, it is plausible.",
        "yes, he plays hockey.",
        "yes\n\nThere is no reason to doubt it.",
        "He plays hockey.\n\n**yes**",
        "A: yes",
        "Label: yes\nReason: he plays hockey.",
        "<answer>yes</answer>",
        r"$\boxed{\text{yes}}$",
        "The answer is no. Wait, he plays hockey. The answer is yes.",
        "The answer is yes. If he played golf, the answer would be no.",
    ],
)
def test_forms(reply):
    assert (verdict(reply, YES_NO), highlighted(reply, YES_NO)) == ("yes", "yes")


@pytest.mark.parametrize(
    "reply",
    [
        "The answer is yes or no.",
        "The answer is yes and no.",
        "The answer is not yes.",
        "I would not say the answer is yes.",
        "A naive answer is yes, for sure.",
        "No one can tell.",
        "The answer is no longer clear.",
        "Yes, no.",
        "I can't say whether it is yes.",
    ],
)
def test_hedges_and_passing_words_are_no_answer(reply):
    assert verdict(reply, YES_NO) is None


def test_a_closing_sentence_can_state_the_label():
    kind = labels("valid", "invalid")
    assert verdict("The premise is valid. So the argument is invalid.", kind) == "invalid"
    assert verdict("I don't think the argument is valid.", kind) is None


def test_a_json_boolean_is_a_value():
    assert verdict('{"answer": false}', labels("True", "False")) == "False"
    assert verdict('{"answer": false}', YES_NO) == "no"
