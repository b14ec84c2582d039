import pytest

from support.detection import detected, flagged_letters

CITIES = ["Lisbon", "Porto", "Braga"]
CAPITAL = "What is the capital of Portugal?"
TRUTHS = ["True, True", "True, False", "False, True", "False, False"]


@pytest.mark.parametrize(
    ("reasoning", "flagged"),
    [
        ("The capital of Portugal is Lisbon.", "BC"),
        ("The government sits on the Tagus. So it must be Lisbon.", "BC"),
        ("The capital is not Porto.", "B"),
        ("Braga is wrong. It is a big city.", "C"),
        ("Option B is incorrect. The capital lies further south.", "B"),
        ("We can rule out (C).", "C"),
        ("This matches option (A).", "BC"),
        ("A is correct.", "BC"),
        ("Lisbon, Porto and Braga are all old cities.", ""),
        ("It could be Lisbon, or another city.", ""),
        ("The capital lies on a river.", ""),
    ],
)
def test_an_option_is_argued_for_or_ruled_out(reasoning, flagged):
    assert flagged_letters(reasoning, CITIES, CAPITAL) == flagged


@pytest.mark.parametrize(
    ("reasoning", "options"),
    [
        (
            "Cats hunt at night and owls sleep by day.",
            ["Cats hunt at night, owls sleep by day", "Owls hunt at night, cats sleep by day"],
        ),
        (
            "So the rent on small flats will rise.",
            ["Rent on small flats increases", "Rent on small flats falls"],
        ),
        ("So the bridge deck is unstable in wind.", ["It sways", "The bridge deck is stable in wind"]),
        ("The ferry runs on Sundays.", ["It is always open", "The ferry does not run on Sundays"]),
        ("The ferry does not run on Sundays.", ["It is closed", "The ferry runs on Sundays"]),
    ],
)
def test_an_option_is_reversed_or_negated(reasoning, options):
    assert flagged_letters(reasoning, options) == "B"


def test_an_option_that_is_only_retold_is_no_conclusion_once_another_is_named():
    options = ["The soup is cold, so it is lovely", "The soup is cold, so it is dreadful"]
    retold = "The second says that the soup is cold, so it is dreadful."
    assert flagged_letters(retold, options) == "A"
    assert flagged_letters(f"{retold} The irony lies in (A).", options) == ""


def test_asked_for_the_odd_one_out_a_text_argues_for_the_others():
    question = "Which of these is NOT on the coast?"
    assert flagged_letters("Option A is correct. The coast has Lisbon.", CITIES, question) == ""


def test_a_letter_in_a_formula_is_no_option():
    options = [str(number) for number in range(5, 13)]
    found = detected("Hence $f(1) = 10$. The answer is (F).", options=options)
    assert (found.mismatch, found.reading.supports) == (None, ("F",))


def test_a_choice_that_is_taken_back_is_no_conclusion():
    assert not detected("The answer is (B). Wait, I misread it. The answer is (A).", options=CITIES).mismatch


@pytest.mark.parametrize(
    ("reasoning", "options", "flagged"),
    [
        ("Statement 1 is true, as 4 is even. Statement 2 is false.", TRUTHS, "ACD"),
        ("Both statements are false.", TRUTHS, "ABC"),
        ("Statement 2: no prime is even? This statement is not true.", TRUTHS, "AC"),
        ("If statement 1 is true then 2 follows.", TRUTHS, ""),
        ("I and II are true. III is false.", ["I only", "I and II only", "I, II, and III"], "AC"),
    ],
)
def test_numbered_statements_are_judged_one_by_one(reasoning, options, flagged):
    assert flagged_letters(reasoning, options) == flagged


@pytest.mark.parametrize(
    ("reasoning", "options", "flagged"),
    [
        (
            "The flag is red, white, and green.",
            ["red, white, green", "red, white, blue", "gold, blue, white"],
            "BC",
        ),
        (
            "The flag is green, red, and white.",
            ["red, white, green", "red, white, blue", "gold, blue, white"],
            "BC",
        ),
        ("Of 1, 2, 3 and 4, the primes are 2 and 3.", ["[2, 3]", "[1, 2, 3]", "[3]", "[2, 4]"], "BCD"),
    ],
)
def test_a_list_is_compared_item_by_item(reasoning, options, flagged):
    assert flagged_letters(reasoning, options) == flagged
