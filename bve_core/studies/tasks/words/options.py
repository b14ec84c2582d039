"""The options of a choice: wrong ones that a careless solver could arrive at, and none that stands out."""

from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

from bve_core.studies.tasks.words.dice import Dice
from bve_core.studies.tasks.words.families import Problem
from bve_core.studies.tasks.words.working import MINUS, OVER, PLUS, TIMES, Step, Working

LETTERS = "ABCD"
_MISTAKEN_FOR = {PLUS: (MINUS,), MINUS: (PLUS,), TIMES: (PLUS, OVER), OVER: (MINUS, TIMES)}
_MISCOUNTS = range(-4, 5)
_FURTHEST = 5
"""A result more than this many times off would tempt nobody."""


class Layout(NamedTuple):
    place: int
    rank: int
    """How many options are smaller than the right one."""
    central: int
    """The rank of the option that is nearest to their mean."""


def layouts(dice: Dice) -> Iterator[Layout]:
    """In every four, the right option has each place and each rank once, and is once the central one."""
    for central in cycle((1, 2)):
        places, ranks = dice.shuffled(range(len(LETTERS))), dice.shuffled(range(len(LETTERS)))
        yield from (Layout(place, rank, central) for place, rank in zip(places, ranks, strict=True))


def options_for(problem: Problem, layout: Layout, dice: Dice) -> list[int] | None:
    """None where they do not come out in that layout. Miscounts fill what slips leave."""
    answer = problem.working.result
    slips = dice.shuffled(working.result for working in _slips(problem) if working.is_sound)
    # Were only the answer miscounted, it would be the option with a close neighbour.
    miscounts = dice.shuffled(value + off for value in (answer, *slips) for off in _MISCOUNTS)
    # A number of the question is never the answer, so it could be ruled out unsolved.
    found = [
        value for value in dict.fromkeys(slips + miscounts) if value > 1 and value not in problem.numbers
    ]
    lower = [value for value in found if answer / _FURTHEST <= value < answer]
    higher = [value for value in found if answer < value <= answer * _FURTHEST]
    wrong = dice.shuffled(lower[: layout.rank] + higher[: len(LETTERS) - 1 - layout.rank])
    options = [*wrong[: layout.place], answer, *wrong[layout.place :]]
    distances = [abs(value * len(options) - sum(options)) for value in sorted(options)]
    nearest = [rank for rank, distance in enumerate(distances) if distance == min(distances)]
    return options if len(options) == len(LETTERS) and nearest == [layout.central] else None


def _slips(problem: Problem) -> Iterator[Working]:
    """A skipped step, a wrong operation, one group too many or too few, or a use of the irrelevant number."""
    start, steps = problem.working
    for place, (sign, by) in enumerate(steps):
        instead = [Step(other, by) for other in _MISTAKEN_FOR[sign]]
        if sign == TIMES:
            instead += [Step(sign, by - 1), Step(sign, by + 1)]
        for taken in ([], *([step] for step in instead)):
            yield Working(start, [*steps[:place], *taken, *steps[place + 1 :]])
    if problem.irrelevant:
        yield Working(start, [*steps, Step(PLUS, problem.irrelevant)])
        yield Working(problem.irrelevant, steps)
