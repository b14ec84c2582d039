"""Finding the bare question that a text asks, after solved examples or before an instruction."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection
from os.path import commonprefix

# A question opens a line or follows a label. After anything else, it may be the end of a longer one.
_SETS_APART = re.compile(r"""(?:\n[^\w\n]*|:[\s*"'“]+|<\w+>\s*)\Z""")
_LONGEST_MARK = 30


def bare_questions(texts: Collection[str], questions: Collection[str]) -> dict[str, str]:
    """By text. Only what all texts end in may follow its question, so an example is never taken for it."""
    backwards = sorted({question[::-1] for question in questions if question})
    distinct = list(set(texts) - {""})
    opening = commonprefix(distinct) if distinct[1:] else ""  # noqa: RUF071
    ending = commonprefix([text[::-1] for text in distinct]) if distinct[1:] else ""  # noqa: RUF071
    # The questions may end alike too, so the instruction starts anywhere in the common ending.
    tails = [n for n in range(len(ending) + 1) if _opens_any(ending[n:], backwards)]
    found: dict[str, str] = {}
    for text in distinct:
        for tail in tails:
            end = len(text) - tail
            start = end - _longest_opening(text[:end][::-1], backwards)
            if start >= len(text) - len(ending) or _splits_a_word(text, start) or _splits_a_word(text, end):
                continue
            if start <= len(opening) or _SETS_APART.search(text[max(0, start - _LONGEST_MARK) : start]):
                found[text] = text[start:end]
                break
    return found


def _opens_any(opening: str, ordered: list[str]) -> bool:
    place = bisect_left(ordered, opening)
    return place < len(ordered) and ordered[place].startswith(opening)


def _longest_opening(text: str, ordered: list[str]) -> int:
    """The length of the longest of them that the text starts with."""
    while place := bisect_right(ordered, text):
        if text.startswith(nearest := ordered[place - 1]):
            return len(nearest)
        text = commonprefix([text, nearest])  # noqa: RUF071
    return 0


def _splits_a_word(text: str, place: int) -> bool:
    around = text[place - 1 : place + 1] if place else ""
    return len(around) == 2 and around.isalnum() and around.isascii()
