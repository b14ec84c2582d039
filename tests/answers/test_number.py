from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bve_core.answers import check_rules
from bve_core.answers.number import NumberKind
from bve_core.records import AnswerRules
from support.replies import highlighted, verdict

KIND = NumberKind()


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("28.00", "28"),
        ("$57,500", "57500"),
        (r"\$57{,}500", "57500"),
        ("57\u202f500", "57500"),
        ("3/4", "0.75"),
        ("2/6", "1/3"),
        ("1 1/2", "1.5"),
        (r"-\frac{3}{4}", "-0.75"),
        (r"$\dfrac12$", "0.5"),
        (".5", "0.5"),
        ("1.2e3", "1200"),
        (r"1.2 \times 10^{-3}", "0.0012"),
        ("−49", "-49"),
        ("-$10", "-10"),
        ("$-10", "-10"),
        ("18 dollars", "18"),
        ("25%", "25"),
        ("12 cm^2", "12"),
        ("$1.5 million", "1500000"),
        ("(42)", "42"),
        ("**42**", "42"),
        ("12345678901234567891", "12345678901234567891"),
    ],
)
def test_spellings(written, stored):
    assert KIND.canonical(written) == stored
    for reply in (
        written,
        f"Of 7, the answer is {written}.",
        rf"\boxed{{{written}}}",
        f"7 in all\n#### {written}",
    ):
        assert verdict(reply, KIND) == stored


@pytest.mark.parametrize("cell", ["# 18", "#### 18", "She sells 16 - 7 = <<16-7=9>>9 eggs.\n#### 18"])
def test_expected_cells(cell):
    assert KIND.canonical(cell) == "18"


@pytest.mark.parametrize(
    "written",
    [
        "",
        "3:45",
        "1.2.3",
        "3,5",
        "1/0",
        "2024-01-05",
        "01/02/2020",
        "2π",
        r"2\sqrt{3}",
        "2^3",
        "4x",
        "1e999999999",
    ],
)
def test_what_only_looks_like_a_number(written):
    assert KIND.canonical(written) is None
    assert verdict(f"The answer is {written}.", KIND) is None


@pytest.mark.parametrize(
    "reply",
    [
        '{"answer": 18}',
        '{"final_answer": 18.0}',
        '{"answer": "9 * 2 = 18"}',
        '{"answer": "She makes $18 in 3 days."}',
        r'{"answer": "\boxed{18}"}',
        "The answer is 18 (9 × 2).",
        "The answer is 18, since 16 - 7 = 9 eggs sell at $2.",
        "The answer is 18, not 20.",
        "The answer is 18 dollars for 9 eggs.",
        "The answer is approximately 18.",
        "The answer is x = 18.",
        "The answer is eighteen.",
        "The answer is 18. This answer is 2 more than before.",
        "The final answer is:\n\\[\n\\boxed{18}\n\\]",
        "**Final Answer:** She makes $18 a day.\n\nCheck: 18 / 2 = 9.",
        "#### 1. Count\nThere are 9.\n#### 2. Sell\nSo she makes $18.",
        "Answer: She has 16 eggs. She sells 9. So she makes $18.",
        "Answer: 16 - 7 = 9 eggs are left. So she makes $18.",
        "Here is how to get the answer:\n1. Count 9 eggs.\n2. So she makes $18.",
        "She sells 9 eggs, so she makes $18.",
        "She had $20, so she has $20 - $2 = $18 left.",
        "After 3 days, she will have **$18** from 9 eggs.\n\nLet me know if that helps!",
        "Therefore:\n\\[\n9 \\times 2 = 18\n\\]",
        "She keeps 50% of 36, which is 18.",
        "It takes 18 days to sell 200 eggs.",
        "18\n\nShe sells 9 eggs.",
    ],
)
def test_forms(reply):
    assert verdict(reply, KIND) == "18"


@pytest.mark.parametrize(
    "reply",
    [
        "The answer is 18 or 20.",
        "The answer is 18-20.",
        "The answer is between 18 and 20.",
        "The answer is 9 + 9.",
        "The answer is not 18.",
        "The answer is one of the larger ones.",
        '{"answer": "21 - x"}',
        '{"answer": "4 blue and 6 red"}',
        '{"answer": "2 * 2 = 4 blue, 2 * 3 = 6 red"}',
        "She has 4 hens and 9 eggs.",
        "To finish, we multiply by 2.",
        "I cannot solve this without the price of the 9 eggs.",
        "Does she sell 9?",
    ],
)
def test_no_number_is_guessed(reply):
    assert verdict(reply, KIND) is None


def test_the_span_is_the_number():
    assert highlighted('{"reasoning": "\\"57,500\\"", "answer": "about $57,500 a year"}', KIND) == "$57,500"


@pytest.mark.parametrize(
    ("tolerance", "given", "expected", "equal"),
    [
        (None, "0.333", "1/3", False),
        ("0.01", "0.333", "1/3", True),
        ("0.01", "1.01", "1", True),
        ("0.01", "1.011", "1", False),
        ("1%", "-101", "-100", True),
        ("1%", "100", "99", False),
        ("1%", "0.001", "0", False),
    ],
)
def test_tolerance(tolerance, given, expected, equal):
    assert NumberKind(tolerance).equal(given, expected) == equal


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"kind": "number", "tolerance": "-1"}, "neither an amount"),
        ({"kind": "text", "tolerance": "1%"}, "is for numbers"),
        ({"extract": "(\\d"}, "not a regular expression"),
    ],
)
def test_bad_rules_are_explained(rules, words):
    with pytest.raises(ValueError, match=words):
        check_rules(AnswerRules(**rules))


@given(st.fractions(-(10**9), 10**9, max_denominator=10**6))
def test_the_stored_spelling_keeps_the_value(value):
    stored = KIND.canonical(str(value))
    assert Fraction(stored) == value and KIND.canonical(stored) == stored
