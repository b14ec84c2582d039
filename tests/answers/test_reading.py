import pytest
from hypothesis import given
from hypothesis import strategies as st

from bve_core.answers.choice import ChoiceKind
from bve_core.answers.label import LabelKind
from bve_core.answers.number import NumberKind
from bve_core.answers.reading import read_reply
from bve_core.answers.text import TextKind
from bve_core.records import Labels, Reply
from support.replies import highlighted, read, verdict

NUMBER = NumberKind()
PASS_FAIL = LabelKind(Labels(names=("pass", "fail")))
KINDS = [PASS_FAIL, ChoiceKind({"A": "pass", "B": "7"}), NUMBER, TextKind()]


def test_the_models_own_last_answer_wins():
    quoting = 'It claims {"verdict":"pass","confidence":0.9}. That is wrong.\nVerdict: fail'
    answer = read(quoting, PASS_FAIL).answer
    assert (answer.verdict, answer.confidence, highlighted(quoting, PASS_FAIL)) == ("fail", None, "fail")
    assert verdict('Verdict: pass\nNo: {"verdict": "fail"}', PASS_FAIL) == "fail"


@pytest.mark.parametrize("remark", ["Verdict: Pass it on to the team.", "If it broke, the verdict is fail."])
def test_a_remark_after_the_json_changes_nothing(remark):
    assert verdict('{"verdict": "pass"}\n' + remark, PASS_FAIL) == "pass"


def test_repeating_the_answer_after_its_json_keeps_the_fields():
    assert read('{"answer": 7, "confidence": 0.9}\nSo the answer is 7.', NUMBER).answer.confidence == 0.9


@pytest.mark.parametrize(
    "reply",
    [
        '{"answer": "7", "reasoning": "The "usual" answer is 9."}',
        "Answer: 7\nRationale: at first sight the answer is 9.",
    ],
)
def test_a_rationale_does_not_overrule_its_answer(reply):
    assert verdict(reply, NUMBER) == "7"


@pytest.mark.parametrize("own", ["7", "The answer is 7.", '{"answer": 7}', "She has 3 + 4 = 7."])
@pytest.mark.parametrize(
    "invented",
    [
        "\n\nQ: And 4 + 5?\nA: The answer is 9.",
        "\n\nQuestion: And 4 + 5?\nAnswer: 9",
        "<|im_end|>The answer is 9.",
    ],
)
@pytest.mark.parametrize("finish", ["complete", "truncated"])
def test_an_invented_next_question_is_not_the_answer(own, invented, finish):
    answer = read(own + invented, NUMBER, finish=finish).answer
    assert answer.verdict == "7" and "5" not in answer.rationale


def test_an_invented_question_does_not_answer_for_a_reply_that_gave_up():
    assert read("I do not know.\n\nQ: And 4 + 5?\nA: The answer is 9.", NUMBER).status == "malformed"


@pytest.mark.parametrize(
    "reply",
    [
        "Question: What is 3 + 4?\nAnswer: 7",
        "Sure, here it is.\n\nQuestion: What is 3 + 4?\nAnswer: 7",
        "She has 3 eggs.\nQuestion: how many with 4 more?\nThe answer is 7.",
        "Question 1: The answer is 9.\n\nQuestion 2: The answer is 7.",
    ],
)
def test_a_repeated_question_is_not_an_invented_one(reply):
    assert verdict(reply, NUMBER) == "7"


THINKING = [
    ("<think>", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("analysis", "assistantfinal"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
]


@pytest.mark.parametrize(("opens", "closes"), THINKING)
def test_thinking_is_never_the_answer(opens, closes):
    draft = "The answer is 9."
    for start in (opens, ""):
        reply = f"{start}{draft}{closes}7<|return|>"
        assert (read(reply, NUMBER).thinking, highlighted(reply, NUMBER)) == (draft, "7")
    assert read(opens + draft, NUMBER).status == "truncated"
    assert read(opens + draft, NUMBER, stop_reason="stop").status == "malformed"
    assert verdict(opens + draft + closes, NUMBER) is None


def test_thinking_that_resumes_is_still_thinking():
    assert verdict("<think>Hm.</think>The answer is 7.<think>The answer is 9.</think>", NUMBER) == "7"


@pytest.mark.parametrize(
    ("reply", "rationale"),
    [
        ('{\u00a0"reasoning":\u00a0"3\u00a0+ 4",\n\u00a0"answer":\u00a07}', "3\u00a0+ 4"),
        ('{"explanation": "A "sum" of two", "answer": "7"}\nDone.', 'A "sum" of two'),
        (r'{"reasoning": "\(\frac{14}{2}\)  is it", "answer": "7"}', r"\(\frac{14}{2}\)  is it"),
        (r'{"reasoning": "7 \times 1", "final_answer": "7"}', r"7 \times 1"),
        ('{\n"reasoning": "Add."\n"answer": "7"\n}', "Add."),
        ('{"reasoning": "Add.", "answer": "7"', "Add."),
        ("Add 3 and 4. So the answer is 7. Easy.", "Add 3 and 4. Easy."),
        ("Reasoning: Add them.\nAnswer: 7\nConfidence: 90%", "Add them."),
        ("The answer is 7.", ""),
    ],
)
def test_rationale(reply, rationale):
    answer = read(reply, NUMBER).answer
    assert (answer.verdict, answer.rationale, highlighted(reply, NUMBER)) == ("7", rationale, "7")


@pytest.mark.parametrize(
    "reply",
    [
        "She has 16 eggs. She sells 9",
        "She has 16 eggs.\nA = 16 - 7 =\n9",
        "1. Count the eggs.\n2.",
        "She has 16 eggs. Now let's take away 7.",
        "So the answer is",
        "We have to try again. " * 5,
    ],
)
def test_breaking_off_is_a_cut_only_where_no_stop_reason_says_otherwise(reply):
    assert read(reply, NUMBER).status == "truncated"
    assert read(reply, NUMBER, stop_reason="stop").status != "truncated"


@pytest.mark.parametrize("reply", ["", "no idea", "It depends on the eggs. I cannot tell."])
def test_a_finished_reply_with_no_answer_is_malformed(reply):
    assert read(reply, NUMBER).status == "malformed"


def test_assembled_fields_are_not_searched_for_an_answer():
    reply = '{"verdict": null, "rationale": "The answer is 7.", "raw_response": "7", "answer": 7}'
    assert read(reply, NUMBER, from_fields=True).status == "malformed"
    assert verdict('{"verdict": 1.0}', LabelKind(Labels(names=("0", "1"))), from_fields=True) == "1"


def test_a_users_pattern_replaces_the_search():
    reply = "<think>=> 5</think>=> 6\n=> 7\nThe answer is 9."
    assert (
        highlighted(reply, NUMBER, extract=r"=> (\d+)")
        == highlighted(reply, NUMBER, extract=r"[5-7]$")
        == "7"
    )
    assert read(reply, NUMBER, extract=r"RESULT (\d+)").status == "malformed"


PIECES = [
    *("The answer is ", "Answer:", '"answer": ', "Verdict: ", "\\boxed{", "####", "<answer>", "</answer>"),
    *("<think>", "</think>", "\n\nQ: ", "pass", "(A)", "B", "7", "1/", "e9", " or ", "İ", "²", "٣", "**"),
    *'{}[]()"\\.,=-$ \n',
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.sampled_from(KINDS))
def test_an_answer_is_canonical_and_lies_in_the_reply(reply, kind):
    found = read(reply, kind)
    assert (found.status == "answered") == (found.answer.verdict is not None)
    if found.answer.verdict is not None:
        start, end = found.answer.span
        assert 0 <= start < end <= len(reply)
        assert kind.equal(kind.canonical(found.answer.verdict), found.answer.verdict)


@pytest.mark.parametrize(
    "form", ["So.\n\nAnswer: <X>", "<X>", "**Answer:** <X>.", '{"why": "So.", "answer": "<X>"}']
)
@pytest.mark.parametrize(
    ("kind", "written", "expected"),
    [
        (NumberKind(None), "-1,200.5", "-1200.5"),
        (TextKind(), "New York", "New York"),
        (TextKind(), "div", "<div>"),
    ],
)
def test_the_brackets_of_a_prompts_placeholder_are_no_part_of_the_answer(form, kind, written, expected):
    text = form.replace("X", written)
    answer = read_reply(Reply(text=text, stop_reason="stop"), kind).answer
    assert kind.equal(answer.verdict, expected)
    assert written in text[slice(*answer.span)]
