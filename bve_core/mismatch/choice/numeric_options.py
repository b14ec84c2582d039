"""The numbers that set options apart, and which of them a text's numbers bear out."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from bve_core.mismatch.choice.rounding import RESCALED, gap_between
from bve_core.mismatch.closed_forms import IS_CLOSED_FORM, value_of
from bve_core.mismatch.quantities import Quantity, Role, plain_maths, quantities
from bve_core.mismatch.reading import CASES_REMEMBERED

_MOST_PARTS = 12
_HAIR = 0.005
"""Where an option has several parts, a rival that fits one of them so little better is none."""
_MOST_WORDS_TO_A_NUMBER = 9
_BELOW = re.compile(r"(?:(?:less|fewer|lower|smaller) than|under|below|at most|up to|[<≤]) ?\Z", re.I)
_ABOVE = re.compile(r"(?:(?:more|greater|higher|larger) than|over|above|at least|[>≥]) ?\Z", re.I)
_SPAN = re.compile(r"\D{0,12}between [^,;]* and [^,;]*|[^,;]*\d[%a-z °]{0,8}(?:-| to ) ?\d[^,;]*", re.I)
_FORMULA = re.compile(
    r"\b(?:sin|cos|tan|ln|log|exp|sqrt)|[√π]|\\(?:pi|surd|int|sum)|(?<![a-z])e\^|\b[a-z] ?[-+] ?\d"
    r"|\d[a-z]?(?:\^\d)? ?[-+] \d*[a-z]\b|/ ?\(?\d*[a-z]\^?\d?\)"
)


class NumericOption(NamedTuple):
    parts: list[Quantity]
    span: tuple[float, float] | None
    """For one such as "between 8 and 15"."""
    words: int

    @property
    def is_single(self) -> bool:
        return len(self.parts) == 1 or self.span is not None


def numeric_options(options: Mapping[str, str]) -> Mapping[str, NumericOption]:
    """Empty unless most of the options have numbers."""
    return _numeric_options(tuple(options.items()))


@lru_cache(maxsize=CASES_REMEMBERED)
def _numeric_options(lettered: tuple[tuple[str, str], ...]) -> Mapping[str, NumericOption]:
    options = dict(lettered)
    if sum(any(map(str.isdigit, text)) for text in options.values()) * 2 < len(options):
        return {}
    plain = {letter: _unnumbered(plain_maths(text[:600]).strip()) for letter, text in options.items()}
    parts = {letter: quantities(text, listed=False)[:_MOST_PARTS] for letter, text in plain.items()}
    closed = {
        letter: value
        for letter, text in plain.items()
        if IS_CLOSED_FORM.search(text) and (value := value_of(text[:80]))
    }
    parts |= {k: [Quantity(value, 0, "", Role.ASSERTED, plain[k], 0)] for k, value in closed.items()}
    shared = Counter((at, number.value) for found in parts.values() for at, number in enumerate(found))
    numbered = sum(map(bool, parts.values()))
    found = {}
    for letter, text in plain.items():
        own = [number for at, number in enumerate(parts[letter]) if shared[at, number.value] < numbered]
        own = own or parts[letter][:1] * (len(parts[letter]) == 1)
        words = len(re.findall(r"[^\W\d]{3,}", text))
        if (
            own
            and (letter in closed or not _FORMULA.search(text))
            and words <= _MOST_WORDS_TO_A_NUMBER * len(own)
        ):
            found[letter] = NumericOption(own, _span(text, parts[letter]), words)
    # Bounds that all face one way overlap, so each stands for its number.
    open_ends = Counter(end for option in found.values() for end in option.span or () if math.isinf(end))
    if max(open_ends.values(), default=0) * 2 > len(found):
        found = {letter: option._replace(span=None) for letter, option in found.items()}
    return found if len(found) * 2 >= len(options) else {}


def _unnumbered(text: str) -> str:
    """The marks of a list, as in "(1) this, (2) that", are not among its numbers."""
    return re.sub(r"\(\d\)", "", text) if "(1)" in text and "(2)" in text else text


def _span(text: str, parts: Sequence[Quantity]) -> tuple[float, float] | None:
    first = parts[0]
    if len(parts) == 2 and _SPAN.fullmatch(text):
        low, high = sorted((first.value, abs(parts[1].value)))
        return low, high
    if len(parts) == 1 and _BELOW.search(text, 0, first.start):
        return -math.inf, first.value
    if len(parts) == 1 and _ABOVE.search(text, 0, first.start):
        return first.value, math.inf
    return None


def borne_out(
    options: Mapping[str, NumericOption], numbers: Iterable[Quantity], within: float = 2 * RESCALED
) -> dict[str, list[bool]]:
    """For each part of each option, whether one of the numbers is that part and fits no rival better."""
    borne = {letter: [False] * len(option.parts) for letter, option in options.items()}
    for number in {(number.value, number.unit): number for number in numbers}.values():
        fits: dict[int, list[tuple[float, str]]] = {}
        for letter, option in options.items():
            if (
                option.span
                and option.span[0] <= number.value <= option.span[1]
                and _is_in_unit(number, option)
            ):
                borne[letter] = [True] * len(option.parts)
            for at, part in enumerate(option.parts):
                if (gap := gap_between(number, part)) is not None and gap < within:
                    fits.setdefault(at, []).append((gap, letter))
        for at, fitting in fits.items():
            best = min(fitting)[0]
            for gap, letter in fitting:
                borne[letter][at] |= gap <= best * 1.0001 + 1e-9 + _HAIR * (not options[letter].is_single)
    return borne


def _is_in_unit(number: Quantity, option: NumericOption) -> bool:
    return gap_between(number, option.parts[-1]._replace(value=number.value)) is not None


def is_in_order(option: NumericOption, numbers: Sequence[Quantity]) -> bool:
    """The text last gives each of the option's parts in the option's order."""
    last: list[int] = []
    for part in option.parts:
        gaps = enumerate(gap_between(number, part) for number in numbers)
        last.append(max((at for at, gap in gaps if gap is not None and gap < RESCALED), default=-1))
    return min(last) >= 0 and last == sorted(set(last))
