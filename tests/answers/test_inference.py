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
        (["4 July", "25 December", "1 January"], "text"),
        (["4th of July", "1 Jan"] * 5, "text"),
        (["3 pm", "4 a.m."], "text"),
        (["44 BC", "1066 AD", "1492"], "text"),
        (["18 dollars", "5 km", "154 pm", "3 marbles", "2 amps"], "number"),
        (list("ABCDA"), "choice"),
        (["(A)", "(B)"] * 9, "choice"),
        (list("ABC") * 4, "label"),
        (list("xqe"), "text"),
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
