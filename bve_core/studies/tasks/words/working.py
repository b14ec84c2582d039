"""The arithmetic of a problem: a number, and the steps that lead from it to the answer."""

import operator
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

PLUS, MINUS, TIMES, OVER = "+", "-", "*", "/"
INVERSE = {PLUS: MINUS, MINUS: PLUS, TIMES: OVER, OVER: TIMES}
_OPERATIONS = {PLUS: operator.add, MINUS: operator.sub, TIMES: operator.mul, OVER: operator.truediv}


class Step(NamedTuple):
    sign: str
    by: int


class Working(NamedTuple):
    start: int
    steps: Sequence[Step]

    @property
    def numbers(self) -> list[int]:
        return [self.start, *(step.by for step in self.steps)]

    @property
    def values(self) -> list[Fraction]:
        """The start, and the result of each step."""
        values = [Fraction(self.start)]
        for sign, by in self.steps:
            values.append(_OPERATIONS[sign](values[-1], by))
        return values

    @property
    def result(self) -> int:
        return int(self.values[-1])

    @property
    def is_sound(self) -> bool:
        return all(value > 1 and value.denominator == 1 for value in self.values)

    def undone(self) -> "Working":
        return Working(self.result, [Step(INVERSE[sign], by) for sign, by in reversed(self.steps)])

    def written(self) -> str:
        values = self.values
        return "; ".join(
            f"{values[n]} {sign} {by} = {values[n + 1]}" for n, (sign, by) in enumerate(self.steps)
        )
