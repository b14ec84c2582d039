import pytest

from bve_core.answers.text import TextKind
from support.replies import highlighted, read, verdict

KIND = TextKind()


@pytest.mark.parametrize(
    ("one", "other", "equal"),
    [
        ("new  york.", "New York", True),
        ("x + 1", "x+1", True),
        ("[1, 2]", "[1,2]", True),
        ("3 pm", "3pm", True),
        ("ab c", "a bc", False),
        ("] ) >", "] > )", False),
        ("C#", "C", False),
        ("resume", "résumé", False),
    ],
)
def test_equality(one, other, equal):
    assert KIND.equal(KIND.canonical(one), KIND.canonical(other)) == equal


@pytest.mark.parametrize(
    "answer",
    ["St. Louis", "J. K. Rowling", "] ) >", "> }", "}", "( )", "3.5 m", "about answer it&t o'neil verdict"],
)
@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "So the answer is {}.",
        'We pop "{{", "[" in turn. So the answer is {}',
        "The answer is **{}**. It is well known.",
        "**Answer: {}**\nNothing else fits.",
        '{{"answer": "{}"}}',
    ],
)
def test_forms(answer, form):
    assert verdict(form.format(answer), KIND) == highlighted(form.format(answer), KIND) == answer


def test_a_quoted_word_in_the_working_is_no_field():
    working = (
        'The first letters: "apple": "a" (1). "answer": "a" (1). "verdict": "v" (22).\nNow sort ["apple" ?'
    )
    assert read(working, KIND).status == "truncated"


def test_a_long_reply_must_say_which_part_is_the_answer():
    assert (
        read(
            "France has many cities, and several were once its capital.\nOne is on the Seine, in the north.",
            KIND,
        ).status
        == "malformed"
    )


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("So the answer is a.m. art b.", "a.m. art b"),
        ("The answer is 5 p.m. It is late.", "5 p.m"),
        ("the answer is paris. it is big.", "paris"),
        ("Paris\nIt is on the Seine.", "Paris"),
        ("**Paris**\n\nThe city is on the Seine, " + "and it is large, " * 9 + "too.", "Paris"),
        ("apple banana\ncherry date", "apple banana cherry date"),
        ("Martin Luther\nKing Jr.", "Martin Luther King Jr"),
        ("Roses are red\nViolets are blue.", "Roses are red Violets are blue"),
        ("A film by the name of\nLife is Beautiful.", "A film by the name of Life is Beautiful"),
    ],
)
def test_where_a_text_ends(reply, answer):
    assert verdict(reply, KIND) == answer
