"""Splits a text into sentences and words, in time linear in its length."""

import re
from itertools import pairwise
from typing import NamedTuple

from bve_core.answers.sentences import ABBREVIATIONS

END = "<end>"
NUMBER = "<n>"
ALPHA = 0.05
MAX_SENTENCES = 60
MAX_SENTENCE_LENGTH = 1500

_UNABBREVIATED = "".join(rf"(?<!\b{re.escape(word)}\.)" for word in ABBREVIATIONS)
# A line that starts in lower case goes on with the sentence above it. The opening set makes the search fast.
_SENTENCE_BREAK = re.compile(rf"""[.!?…\n](?:(?<=\n)(?![a-zа-я])|(?<!\n){_UNABBREVIATED}[*"”»)]{{0,3}}\s)""")
CHECKS = re.compile(r"\b(?:check|verif|indeed|confirm)", re.IGNORECASE)
"""Marks a sentence that tests a result, and so reaches none."""
_DIGITS = r"(?:\d{1,12}(?:[.,]\d{1,12}){0,4}|\.\d{1,12})(?:e-?\d{1,2})?"
_TOKEN = re.compile(
    rf"\b[pр](?:[- ]?values?|-значение)?(?: is| of| was)? ?[=<>≤≈]? ?{_DIGITS}"
    rf"|[^\W\d_]+|(?:(?<![\w%])[+-])?{_DIGITS}(?: ?%)?|[\[,;:()|—?✓✔✗✅❌⚠🚀<>→]| - "
)
_P_VALUE = re.compile(rf"[pр]\D*?({_DIGITS})")
_SPELLINGS = {
    "\N{NO-BREAK SPACE}": " ",
    "’": "'",
    "−": "-",
    " – ": " — ",
    "–": "-",
    "ё": "е",
    "can't": "cannot",
    "can not": "cannot",
    "won't": "will not",
    "n't": " not",
    "dont": "do not",
    "let's": "let us",
    "it's": "it is",
}
_ENDINGS = {"s": "", "d": " would", "ll": " will", "m": " am", "re": " are"}
# Not an opening quotation mark, as in 'ship' or 'deny'.
_ENDING = re.compile(rf"(?<=\w)'({'|'.join(_ENDINGS)})\b")
_PUNCTUATION = frozenset((",", ";", ":", "(", ")", "|", "—", " - "))
_RANGE_WORDS = frozenset(("to", "до", "and", END))


class Words(NamedTuple):
    words: list[str]
    """Lower case, with numbers replaced by their class and `END` after each clause."""
    numbers: dict[int, float]
    """By position in `words`, p-values apart."""
    percentages: set[int]

    def after(self, start: int) -> "Words":
        return Words(
            self.words[start:],
            {at - start: value for at, value in self.numbers.items() if at >= start},
            {at - start for at in self.percentages if at >= start},
        )


def sentences(text: str) -> list[str]:
    """Each is an exact substring of the text."""
    edges = [0, *[found.end() for found in _SENTENCE_BREAK.finditer(text)], len(text)]
    return [sentence for start, stop in pairwise(edges) if (sentence := text[start:stop].strip())]


def opening_and_close(text: str) -> list[str]:
    """The sentences. Of a huge text or sentence only the two ends, which is where conclusions stand."""
    half = MAX_SENTENCE_LENGTH // 2
    found = sentences(text)
    if len(found) > MAX_SENTENCES:
        found = found[: MAX_SENTENCES // 4] + found[-MAX_SENTENCES * 3 // 4 :]
    return [
        part
        for sentence in found
        for part in ([sentence] if len(sentence) <= 2 * half else [sentence[:half], sentence[-half:]])
    ]


def words_of(sentence: str, *, keep_numbers: bool = False) -> Words:
    lowered = sentence.lower()
    for written, meant in _SPELLINGS.items():
        if written in lowered:
            lowered = lowered.replace(written, meant)
    if "'" in lowered:
        lowered = _ENDING.sub(lambda found: _ENDINGS[found[1]], lowered)
    words: list[str] = _TOKEN.findall(lowered)
    numbers, percentages = {}, set()
    for at, token in enumerate(words):
        if token.isalpha():
            continue
        if token in _PUNCTUATION:
            words[at] = END
        elif keep_numbers:
            continue
        elif p_value := _P_VALUE.fullmatch(token):
            value = _value(p_value[1])
            is_low = ">" not in token and (value < ALPHA or (value == ALPHA and "<" in token))
            words[at] = "<p_low>" if is_low else "<p_high>"
        elif token[-1] == "%" or token[-1].isdecimal():
            words[at] = {"+": "<plus>", "-": "<minus>"}.get(token[0], NUMBER)
            numbers[at] = _value(token.rstrip(" %"))
            if token[-1] == "%":
                percentages.add(at)
            if token[0] == "+" and at > 1 and words[at - 2] == "<minus>" and words[at - 1] in _RANGE_WORDS:
                words[at] = "<spans_zero>"
    words.append(END)
    return Words(words, numbers, percentages)


def _value(digits: str) -> float:
    """A lone comma is a decimal comma: percentages and p-values do not run into thousands."""
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return float("inf")
