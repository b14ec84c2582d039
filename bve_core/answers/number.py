"""Numbers: equal when they have the same value."""

import re
from fractions import Fraction

from bve_core.answers.kind import AnswerKind, Found
from bve_core.answers.numerals import numerals, spelled

_TOLERANCE = re.compile(r"\s*((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*(%?)\s*")
_SOLUTION_ENDS = re.compile(r"^[ \t]*#+|####", re.MULTILINE)
_BEFORE = re.compile(r"(?:[\s*_`\"'“(\[{$€£¥₹~≈]|\\[$(\[]|\\(?:boxed|text|mathbf|textbf)\{|USD|EUR|GBP)*+")
_UNIT = re.compile(r"(?:[^\d=<>+]|(?<=\^)\d|(?<=\^\{)\d){0,40}")


class NumberKind(AnswerKind):
    name = "number"

    def __init__(self, tolerance: str | None = None) -> None:
        found = _TOLERANCE.fullmatch(tolerance or "0")
        if not found:
            raise ValueError(
                f"the tolerance {tolerance!r} is neither an amount such as 0.01 nor a share such as 1%"
            )
        self._amount, self._relative = Fraction(found[1]), bool(found[2])

    def canonical(self, written: str) -> str | None:
        value = _SOLUTION_ENDS.split(written)[-1].strip()
        number = next(numerals(value), None) if len(value) < 500 else None
        if number is None or number.value is None:
            return None
        alone = _BEFORE.fullmatch(value, 0, number.start) and _UNIT.fullmatch(value, number.end)
        return spelled(number.value) if alone else None

    def equal(self, given: str, expected: str) -> bool:
        if given == expected or not self._amount:
            return given == expected
        truth = Fraction(expected)
        allowed = self._amount * abs(truth) / 100 if self._relative else self._amount
        return abs(Fraction(given) - truth) <= allowed

    def announced(self, line: str) -> Found | None:
        number = next(numerals(line), None)
        if number is None or number.value is None:
            return None
        return Found(spelled(number.value), (number.start, number.end))

    def unannounced(self, text: str) -> Found | None:
        return self.whole(text)
