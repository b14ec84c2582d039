import pytest

from bve_core.answers.options import lettered, options_in

OPTIONS = {"A": "red", "B": "dark blue", "C": "green"}


@pytest.mark.parametrize(
    "text",
    [
        "Which?\nOptions:\n(A) red\n(B) dark blue\n(C) green\nA: Let's think.",
        "Which?\r\nA. red\r\nB. dark blue\r\nC. green\r\n\r\nAnswer with a letter.",
        "Which?\nA: red\nB: dark blue\nC: green\nA:",
        "Which? A) red, B) dark blue, C) green",
        "Which?\n- **a)** red\n- **b)** dark blue\n- **c)** green",
        "Q: One?\n(A) 1\n(B) 2\n(C) 3\n(D) 4\nA: Not (A) but (B) here.\n\n"
        "Q: Two?\n(A) red\n(B) dark blue\n(C) green\nA:",
        "Which?\n(A) red\n(B) dark blue\n(C) green\nReply with (A) or (B) or (C) only.",
    ],
)
def test_options_in_a_question(text):
    assert options_in(text) == OPTIONS


def test_an_option_may_mention_others():
    options = options_in("Which?\n(A) red\n(B) blue\n(C) both (A) and (B) at once\n(D) none")
    assert options == {"A": "red", "B": "blue", "C": "both (A) and (B) at once", "D": "none"}


def test_an_option_may_have_lettered_parts():
    options = options_in("Which?\nA. (a) 1 m (b) 2 m\nB. (a) 3 m (b) 4 m")
    assert options == {"A": "(a) 1 m (b) 2 m", "B": "(a) 3 m (b) 4 m"}


def test_the_prompts_own_cues_are_no_options():
    lines = [f"{letter}: {number}" for number, letter in enumerate("ABCDEFGHIJKLMNOP")]
    assert len(options_in("\n".join(lines))) == 16
    assert options_in("Q: 1 + 1?\nA: 2\n\nQ: Who is John A. Smith?\nA:") == {}


def test_a_question_with_one_option_does_not_borrow_an_examples():
    assert options_in("Options:\n(A) x\n(B) y\nA: (B)\n\nQ: Which?\nOptions:\n(A) The\nA:") == {"A": "The"}


@pytest.mark.parametrize(
    "cell",
    [
        '["red", "dark blue", "green"]',
        '["A) red", "B) dark blue", "C) green"]',
        '{"a": "red", "b": "dark blue", "c": "green", "d": null}',
        "['red', 'dark blue', 'green']",
        "['red' 'dark blue'\n 'green']",
        '{"text": ["red", "dark blue", "green"], "label": ["A", "B", "C"]}',
        "{'text': array(['red', 'dark blue', 'green'], dtype=object), "
        "'label': array(['A', 'B', 'C'], dtype=object)}",
        "(A) red\n(B) dark blue\n(C) green",
        "red\ndark blue\ngreen\n",
        "red | dark blue | green",
    ],
)
def test_options_in_a_cell(cell):
    assert lettered(cell) == OPTIONS


def test_numbers_are_options_too():
    assert lettered("[1, 2.5]") == lettered("[1 2.5]") == {"A": "1", "B": "2.5"}


@pytest.mark.parametrize("cell", ["", "red", "[]", '{"colour": "red"}', "|".join("x" * 27)])
def test_a_cell_that_holds_no_options(cell):
    with pytest.raises(ValueError, match="options"):
        lettered(cell)
