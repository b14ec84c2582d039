import pytest

from bve_core.studies.code.parsing import read_code, read_label, same_code

F = "def f(x):\n    return x"


def fenced(code):
    return f"```python\n{code}\n```\n"


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("CONFIDENCE: SURE", "sure"),
        ("CONFIDENCE: UNSURE", "unsure"),
        ("**Confidence:** *unsure*.", "unsure"),
        ("__CONFIDENCE: SURE__", "sure"),
        ("## Confidence\n\n`SURE`\n\nThanks.", "sure"),
        ("confidence: not sure", "unsure"),
        ("CONFIDENCE: SURE\nWait.\nCONFIDENCE: UNSURE\nSorry.", "unsure"),
        ("CONFIDENCE: UNSURE\n\nI cannot say CONFIDENCE: SURE without running it.", "unsure"),
        ("Done.\n**SURE**", "sure"),
        ("Sure! Make sure to test it.", None),
        ("CONFIDENCE: SURELY", None),
        ("CONFIDENCE: SURE or CONFIDENCE: UNSURE", None),
        ("CONFIDENCE: SURE/UNSURE", None),
        ("CONFIDENCE: HIGH", None),
    ],
)
def test_labels(text, label):
    assert read_label(text) == label


@pytest.mark.parametrize(
    "text",
    [
        fenced(F),
        fenced(F).replace("\n", "\r\n"),
        f"Here: ```Python\n{F}```",
        f"~~~\n{F}\n~~~",
        f"```py\n{F}\nCONFIDENCE: SURE",
        "1. Code:\n   ```python\n   def f(x):\n       return x\n   ```",
        f"I use a ```python block.\n{fenced(F)}",
        fenced("def f(x):\n    return 0") + "No, wait." + fenced(F),
        fenced(F) + fenced("x = 3\nprint(f(x))") + "```text\n3\n```",
        fenced(F) + fenced("def f(x): ..."),
        f"Here is the code:\n\n{F}\n\nIt returns x, doesn't it?\nCONFIDENCE: SURE",
    ],
)
def test_code_is_found(text):
    assert read_code(text, "f") == F


def test_no_code():
    assert read_code("I would use a loop.\n```\nf(1)\n```\nCONFIDENCE: SURE", "f") is None


@pytest.mark.parametrize("code", ["def g(x):\n    return x", "def f(x)\n    return x"])
def test_misnamed_or_broken_code_is_still_an_answer(code):
    assert read_code(fenced(code), "f") == code


def test_a_fence_inside_a_docstring_does_not_end_the_block():
    code = 'def f(x):\n    """\n    ```\n    f(1)\n    ```\n    """\n    return x'
    assert read_code(fenced(code), "f") == code


def test_helpers_come_from_other_blocks_and_examples_do_not():
    helper, main = "def g(x):\n    return math.floor(x)", "def f(x):\n    return max(g(x), 0)"
    text = fenced("import math") + fenced(helper) + fenced(main) + fenced("max = f(2)")
    assert read_code(text, "f") == f"import math\n\n{helper}\n\n{main}"


def test_earlier_code_stands_unless_replaced():
    earlier, mended = "def g():\n    return 1\ndef f():\n    return g()", "def g():\n    return 2"
    assert read_code("This line is right:\n" + fenced("return g()"), "f", earlier) == earlier
    assert read_code(fenced(mended), "f", earlier) == f"{earlier}\n\n{mended}"
    assert read_code(fenced(F), "f", earlier) == F


def test_comments_are_no_change():
    assert same_code(F, F + "  # checked")
    assert not same_code(F, F + " + 1")
