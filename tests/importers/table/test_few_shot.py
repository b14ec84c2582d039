import pytest

from bve_core.importers.table.few_shot import SharedText

QUESTIONS = ["Is ice cold?", "Is iron soft?"]


def parts(template):
    prompts = [template.replace("@", question) for question in QUESTIONS]
    shared = SharedText(prompts[0])
    for prompt in prompts:
        shared.add(prompt)
    return (frame.description, frame.question(prompts[1])) if (frame := shared.frame()) else None


@pytest.mark.parametrize(
    ("template", "description", "question"),
    [
        ("Judge.\n\nQ: Is fire hot?\nA: yes\n\nQ: @\nA:", "Judge.", "@"),
        ("Q: Hot?\nA: Let's think.\nIt is. So yes.\n\nQ: Wet?\nA: No.\n\nQ: @\nA: Let's think.", "", "@"),
        ("Question: Hot?\nAnswer: yes\nQuestion: @", "", "@"),
        ("Q: Hot?\nOptions:\n(A) x\nA: (A)\n\nQ: @\nOptions:\n(A) x\nA:", "", "@\nOptions:\n(A) x"),
        ("Review: Good.\nMood: up\n\nReview: Bad.\nMood: down\n\nReview: @\nMood:", "", "Review: @"),
        ("Q: Hot?\nA: yes\n\nNow assume Mars.\n\nQ: @\nA:", "Now assume Mars.", "@"),
    ],
)
def test_the_case_is_what_follows_the_examples(template, description, question):
    assert parts(template) == (description, question.replace("@", QUESTIONS[1]))


@pytest.mark.parametrize(
    "template",
    [
        "Policy: refunds within 30 days.\n\nQ: @\nA:",
        "Use this form.\nQuestion: <the question>\nAnswer: <your answer>\n\nQuestion: @\nAnswer:",
        "Customer: Hello.\nAgent: Hello.\nCustomer: Well.\nAgent: Yes?\nCustomer: @\nAgent:",
        "A: apples\nB: pears\nQ: @\nA:",
    ],
)
def test_shared_text_that_is_no_example_stays(template):
    assert parts(template) is None
