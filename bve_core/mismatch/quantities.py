"""The numbers in a sentence, each with its unit and the part that it plays."""

import math
import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from bve_core.answers.numerals import NUMBER_WORDS, in_words, numerals
from bve_core.mismatch.closed_forms import closing_form

_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_CURRENCY = re.compile("[$€£¥₹&]")
_PLAIN: list[tuple[str, re.Pattern[str], str]] = [
    (hint, re.compile(pattern), plain)
    for hint, pattern, plain in (
        (
            "\\",
            r"\\(?:text[a-z]{0,2}|mbox|math[a-z]{2}|boxed|operatorname) ?\{((?:[^{}]|\{[^{}]*\})*)\}",
            r" \1",
        ),
        ("\\", r"\\(?:left|right|[()\[\]]|(?:begin|end)\{[a-z*]+\})|,\\!|\\(?= ?[%\d])", ""),
        ("\\", r"\\frac ?\{ ?([A-Za-z][^{}=]{0,12})\} ?\{ ?([A-Za-z][^{}=]{0,12})\}", r"\1/\2"),
        ("\\", r"\\[,;:! \\]|\\quad", " "),
        ("\\", r"\\(?:times|cdot)", " × "),
        ("\\", r"\\(?:approx|simeq|sim)", " ≈ "),
        ("\\", r"\\equiv", "="),
        ("mod", r"\\pmod ?\{[^{}]*\}|\(mod \d+\)", ""),
        ("\\", r"\\mu ?(?=m\b)", "μ"),
        ("circ", r" ?\^ ?\{? ?\\circ\}?", "°"),
        (" over ", r"(?<=\d) over (?=\d)", "/"),
        ("1 in ", r"(?<![\d.])1 in (?=\d)", "1/"),
        ("**", r"\*\*", ""),
        ("  ", r"  +", " "),
        ("10", r"\b10 ?(?:- ?\^|\^ ?[{(]? ?-) ?(\d+)(?: ?\}|(?<=\d)\)(?! ?\^))?", r"10^-\1"),
        ("10^", r"(?<=[\d.]) (?=10\^)", " × "),
        ("10^", r"(?<=\d)\. ?(?=[x×] ?10\^)", " "),
        ("10^", r"(?<![\d.])(?<!\d[x×*·])(?<!\d [x×*·])(?<!\d[x×*·] )(?<!\d [x×*·] )10\^", "1×10^"),
        ("/", r"(\d) ?\( ?(\d\d?) ?/ ?(\d\d?) ?\)", r"\1 \2/\3"),
        ("- ", r"(^|[=≈,;:(] ?|\b(?:is|and) )- (?=\.?\d)", r"\1-"),
    )
]
_MOST_BITS = 500
"""Past this, the ratio of two numbers need not fit a float."""
_SUBSCRIPT = re.compile("[₀-₉]+")
_DIGIT = re.compile(r"\d")
_SUPERSCRIPT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+")
_NUMBER_WORD = re.compile(
    rf"\b(?<!the )(?<!these )(?<!this )(?<!all )(?!one[^.,])(?:{'|'.join(NUMBER_WORDS)})\b", re.IGNORECASE
)
_NUMBER_WORDS = frozenset(NUMBER_WORDS)
_UNPUNCTUATED = str.maketrans(".,-", "   ")
_LIST_MARK = re.compile(r"\W{0,6}(?:(?:step|part|case) )?\(?\d\d?(?:[):]|\.(?!\d))", re.IGNORECASE)
_NAMED = re.compile(
    r"(?:[_^]\{?[-+]?|[A-Za-z]-|\b(?i:statement|step|part|case|equation|option|scenario|figure|table"
    r"|year) \(?|\b(?:as of|on|by|until|from) (?:January|February|March|April|May|June|July|August"
    r"|(?:Septem|Octo|Novem|Decem)ber) )\Z"
)
_UNIT = re.compile(r" ?(%|percent|per cent|°? ?[^\W\d_]{1,12}(?:/[^\W\d_]{1,8})?)")
_NO_UNIT = re.compile(
    r"and|or|the|is|are|was|to|for|of|so|which|as|x|with|at|when|if|by|from|on|but|more|less|because|since"
    r"|that"
)
_OPERATOR_BEFORE = re.compile(
    r"(?:\S ?[+×÷*/·^√<>≤≥]|\S [-x]|sqrt|\\frac|\}|\b(?:times|plus|minus|(?:divided|multiplied) by)|% of)\Z"
)
_UNIT_RUN = r"(?: ?(?:[^\W\d]|[%°\\]|/(?=[^\W\d])|\^\{?-?\d\}?){1,16}){0,2}"
_OPERATOR_AFTER = re.compile(
    rf"{_UNIT_RUN}[)}}]* ?(?:[+×÷*·/] ?[-\d(\\.]|[-x] [\d(\\.]|(?:times|plus|minus|divided by) \d|\{{)"
    r"|% of \d|\)?[(^]\S| \([-\d.]+\)|\) ?[\d(]|\}? ?(?:\\(?:pi|sqrt|ln|log|sin|cos)|[π√]"
    r"|[+*/×] ?[a-zA-Z]\b)|[a-z]? ?[-+] [a-zA-Z]\b"
)
_EQUALS_AFTER = re.compile(rf"{_UNIT_RUN}[)}}]* ?=")
_WORKED_OUT = re.compile(
    r"(?:[=≈]|\b(?:gets?|gives?|giving|yields?|obtain|equals?|equal to|results? in|comes to|corresponds to"
    r"|leav(?:es|ing))"
    r"|, or)"
    r"(?: us| about| approximately| roughly| around)? ?\Z"
)
_CIRCUMSTANCE = re.compile(
    r"\b(?:at|after|for|in|on|per|over|within|when|if|since|as of|first|last|each|than) \Z", re.I
)


class Role(Enum):
    WORKED_OUT = auto()
    """After an equals sign, or the words for one."""
    ASSERTED = auto()
    CIRCUMSTANCE = auto()
    """As the 5 is in "after 5 days"."""
    OPERAND = auto()


class Quantity(NamedTuple):
    value: float
    step: float
    """The worth of its last digit."""
    unit: str
    role: Role
    written: str
    start: int
    """In the plain form of its sentence."""

    @property
    def end(self) -> int:
        return self.start + len(self.written)


@lru_cache(maxsize=256)
def plain_maths(text: str) -> str:
    """Without LaTeX, emphasis and currency signs, and with each power of ten in one spelling."""
    if not text.isascii():
        text = _SUPERSCRIPT.sub(lambda raised: "^" + raised[0].translate(_RAISED), text)
        text = _SUBSCRIPT.sub(lambda lowered: "_" + normalize("NFKC", lowered[0]), text)
    text = (
        text.replace("&amp;", "").replace("\\$", "").replace("\times", "\\times").replace("\frac", "\\frac")
    )
    text = (
        _CURRENCY.sub("", text).replace("~", " ").replace("\u00a0", " ").replace("−", "-").replace("–", "-")
    )
    for hint, pattern, plain in _PLAIN:
        if hint in text:
            text = pattern.sub(plain, text)
    return text


def quantities(plain: str, *, listed: bool = True) -> list[Quantity]:
    """`listed` says that a number which opens the text may be that of a step."""
    found = []
    for value, start, end, before in _located(plain, listed):
        unit = _UNIT.match(plain, end)
        name = unit[1] if unit and not _NO_UNIT.fullmatch(unit[1]) else ""
        found.append(
            Quantity(
                value,
                _step(plain[start:end], value),
                "%" if name.startswith("per") and "cent" in name else name.lower().removesuffix("s") or name,
                _role(before, plain, end),
                plain[start : unit.end() if unit and name else end],
                start,
            )
        )
    if (form := closing_form(plain)) and not (
        found and found[-1].role is not Role.OPERAND and found[-1].start == form[1]
    ):
        value, start = form
        parts = [number._replace(role=Role.OPERAND) if number.start >= start else number for number in found]
        return [*parts, Quantity(value, 0, "", Role.WORKED_OUT, plain[start:].rstrip(" ."), start)]
    return found


def values_in(plain: str) -> set[float]:
    """Those of its quantities. Most of the work on a quantity goes into its role and its unit."""
    numbers = quantities(plain) if closing_form(plain) else _located(plain, listed=True)
    return {value for value, *_ in numbers}


def _located(plain: str, listed: bool) -> Iterator[tuple[float, int, int, str]]:
    """The value, start and end of each number that is not a name, and the words before it."""
    numbers = list(numerals(plain)) if _DIGIT.search(plain) else []
    if not _NUMBER_WORDS.isdisjoint(plain.lower().translate(_UNPUNCTUATED).split()):
        numbers += filter(None, (in_words(plain, word.start()) for word in _NUMBER_WORD.finditer(plain)))
        numbers.sort(key=lambda number: number.start)
    mark = _LIST_MARK.match(plain) if listed else None
    taken = mark.end() if mark else 0
    for value, start, end in numbers:
        before = plain[max(start - 24, 0) : start]
        if value is None or start < taken or _NAMED.search(before):
            continue
        numerator, denominator = value.as_integer_ratio()
        if max(numerator.bit_length(), denominator.bit_length()) <= _MOST_BITS:
            taken = end
            yield numerator / denominator, start, end, before


def _role(before: str, plain: str, end: int) -> Role:
    if _OPERATOR_AFTER.match(plain, end):
        return Role.OPERAND
    if _WORKED_OUT.search(before):
        return Role.WORKED_OUT
    bare = before.rstrip(" ({")
    if _OPERATOR_BEFORE.search(bare, len(bare) - len("multiplied by")) or _EQUALS_AFTER.match(plain, end):
        return Role.OPERAND
    return Role.CIRCUMSTANCE if _CIRCUMSTANCE.search(before) else Role.ASSERTED


def _step(written: str, value: float) -> float:
    if written.isdecimal():
        return 1.0
    digits = re.match(r"-?([\d,]*)(?:\.(\d+))?(?![\d,]* ?(?:\d+ ?)?/|\\)", written)
    if not digits or not (digits[1] or digits[2]) or "frac" in written:
        return 0
    mantissa = float(f"0{digits[1].replace(',', '')}.{digits[2] or 0}")
    scale = abs(value) / mantissa if mantissa else 1
    return scale * math.pow(10, -len(digits[2] or ""))
