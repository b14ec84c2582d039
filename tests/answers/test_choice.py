import pytest

from bve_core.answers.choice import ChoiceKind
from support.replies import highlighted, verdict

TEXTS = ["Rome", "Paris", "E. coli", "A and B", "I and II only", "a lot", "42", "None of the above", "Oslo"]
KIND = ChoiceKind(dict(zip("ABCDEFGHI", TEXTS, strict=True)))


@pytest.mark.parametrize(
    "reply",
    [
        "(B)",
        "B)",
        "b",
        "**B**",
        "B. Paris",
        "paris.",
        "A: (B)",
        '{"answer": "B"}',
        '{"answer": "(B) Paris"}',
        '{"choice": "Paris"}',
        "The answer is B.",
        "the answer is (b)",
        "The answer is B because Rome is in Italy.",
        "The answer is B Paris.",
        "The answer is Paris.",
        "The answer is Paris (B).",
        "The answer is option B",
        "The correct answer is:\n\n**B. Paris**\n\nRome is in Italy.",
        "Answer: B\nExplanation: (A) is in Italy.",
        "**Answer: B**",
        "The best option is (B), not (A).",
        "The answer is (B), and (A) is wrong.",
        "The answer is B, I think.",
        "The answer is (B) because (A) and (I) lie elsewhere.",
        r"The final answer is $\boxed{B}$.",
        r"\[ \boxed{\textbf{(B)}\ \text{Paris}} \]",
        "The answer is (A). Wait, no. The correct option is (B).",
        "The answer is (B). Option A is in Italy, so that answer is wrong.",
        "(A) is in Italy. So option B is correct.",
        "B is the correct answer.",
        "So the likeliest city is:\n\nB. Paris\n\nIt lies on the Seine.",
        "(B) Paris\n\nIt lies on the Seine.",
        "Rome is in Italy.\n\nB",
    ],
)
def test_forms(reply):
    assert verdict(reply, KIND) == "B"


@pytest.mark.parametrize(
    ("written", "letter"),
    [
        ("E. coli", "C"),
        ("A and B", "D"),
        ("(D) A and B", "D"),
        ("I and II only", "E"),
        ("a lot", "F"),
        ("42", "G"),
    ],
)
def test_an_options_text_may_look_like_a_letter(written, letter):
    assert verdict(f"The answer is {written}.", KIND) == KIND.canonical(written) == letter


@pytest.mark.parametrize(
    "reply",
    [
        "The answer is a city.",
        "Answer: A city in France.",
        "A city in France.",
        "I cannot tell.",
        "Answer: I do not know.",
        "The answer is B-52.",
        "The answer is F = ma.",
        "The answer is C++.",
        "The answer is (a) 5 m and (b) 6 m.",
        "We solved part (a), and the rest follows from part (b).",
        "This is the answer to part (B).",
        "The probability is P(A).",
        "The answer is (A) or (B).",
        "The answer is A or B.",
        "The answer is A/B.",
        "The answer is either (A) or (B).",
        "The answer is (A) Rome or (B) Paris.",
        "The answer is (A) Rome and (B) Paris.",
        "The answer is (A), or possibly (B).",
        "The answer is (A, B).",
        r"It is \boxed{A} or \boxed{B}.",
        '{"answer": ["A", "B"]}',
        "The answer is not (A).",
        "The answer is (Z).",
        "(A) is in Italy. (B) is in France.",
        "A. Rome\nB. Paris",
        "The answer is (A). On reflection, the answer is (A) or (B).",
    ],
)
def test_articles_variables_parts_and_hedges_are_no_answer(reply):
    assert verdict(reply, KIND) is None


def test_the_span_is_the_letter_or_the_text():
    assert highlighted("Not (A). The answer is (B) Paris.", KIND) == "(B)"
    assert highlighted("The answer is **Paris**.", KIND) == "Paris"


def test_any_letter_serves_where_the_options_are_unknown():
    assert verdict("So the answer is (R).", ChoiceKind({})) == "R"


def test_a_target_that_names_no_option_has_no_spelling():
    assert ChoiceKind({"A": "Monsters", "B": "Inc"}).canonical("Monsters, Inc") is None


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("Answer: $89", "C"),
        ("Answer: The camper pays $1,200.", "B"),
        ("Answer: 72 pens", "A"),
        ("Answer: $90", None),
        ("Answer: It is not 89.", None),
        ("Answer: 72 or 89 pens", None),
        ("Answer: A = 89", None),
    ],
)
def test_a_bare_number_among_the_options_is_named_by_its_value(reply, letter):
    assert verdict(reply, ChoiceKind({"A": "72", "B": "1200", "C": "89"})) == letter
    assert verdict(reply, ChoiceKind({"A": "72 g", "B": "1200 g", "C": "89 g"})) is None
