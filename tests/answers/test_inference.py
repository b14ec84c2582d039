import pytest

from bve_core.answers.inference import infer_kind

COUNTS = [str(count) for count in range(2, 19) for _ in range(24 - count)]


def infer(expected, **named):
    return infer_kind(expected, [{}] * len(expected), **named)


@pytest.mark.parametrize(
    ("expected", "kind"),
    [
        (["spam", "ham"], "label"),
        (["Yes", "no", "yes", "NO"], "label"),
        (["yes", "no", "maybe"], "label"),
        (["0", "1", "1.0"], "label"),
        (list("12345") * 6, "label"),
        ([str(number) for number in range(40)] * 25, "label"),
        ([f"intent_{number}" for number in range(150)] * 3, "label"),
        (["<5mm", ">5mm", "5mm"] * 4, "label"),
        (["+", "-", "0"] * 4, "label"),
        (["18", "3", "70000"], "number"),
        (["4", "7"], "number"),
        (["# 18", "$57,500", "3/4", "5 hours"], "number"),
        (COUNTS, "number"),
        (["Paris", "Rome", "Oslo"], "text"),
        (["5 March", "5 April", "6 May"], "text"),
        (["]", ") >", "] ]", "}"] * 30, "text"),
        ([f"word_{number}" for number in range(201)] * 3, "text"),
    ],
)
def test_kinds(expected, kind):
    assert infer(expected) == kind


def test_a_columns_name_makes_labels_of_words_but_not_of_amounts():
    assert infer(["bug", "billing", "other"], named_as_label=True) == "label"
    assert infer(["18", "3", "70000"], named_as_label=True) == "number"


def test_a_choice_survives_the_odd_broken_case():
    options = {"A": "Up", "B": "Cars"}
    assert infer_kind(["(A)", "Cars"] * 10 + ["Monsters, Inc"], [options] * 21) == "choice"
    assert infer_kind(["7", "12", "30"], [options] * 3) == "number"
