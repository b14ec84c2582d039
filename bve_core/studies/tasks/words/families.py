"""The kinds of problem. Each draws its arithmetic, and then tells it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bve_core.studies.tasks.words.dice import Dice
from bve_core.studies.tasks.words.levels import Level
from bve_core.studies.tasks.words.scenes import PLACES, PURCHASES, STOCKS, THINKERS, Stock
from bve_core.studies.tasks.words.working import MINUS, PLUS, TIMES, Step, Working

_COMPARED = {PLUS: "{} more {} than {}", MINUS: "{} fewer {} than {}", TIMES: "{} times as many {} as {}"}
_DONE = {PLUS: "adds {0}", MINUS: "subtracts {0}", TIMES: "multiplies {1} by {0}"}


class Problem(NamedTuple):
    question: str
    working: Working
    irrelevant: int | None

    @property
    def numbers(self) -> list[int]:
        return self.working.numbers + ([self.irrelevant] if self.irrelevant else [])

    @property
    def is_sound(self) -> bool:
        """No number stands twice, so no step cancels another and the answer cannot be copied."""
        numbers = [*self.numbers, self.working.result]
        return self.working.is_sound and len(set(numbers)) == len(numbers)

    @property
    def explanation(self) -> str:
        return f"{self.working.written()}." + f" The {self.irrelevant} plays no part." * bool(self.irrelevant)


class Draw:
    def __init__(self, dice: Dice, level: Level) -> None:
        self.dice, self.level = dice, level
        self.irrelevant = self.amount() if level.irrelevant else None

    def amount(self) -> int:
        return self.dice.between(*self.level.amounts)

    def factor(self) -> int:
        return self.dice.between(*self.level.factors)

    def sums(self, but: int = 0) -> list[Step]:
        """The level's steps as additions and subtractions, `but` for those that the family supplies."""
        return [Step(self.dice.pick((PLUS, MINUS)), self.amount()) for _ in range(self.level.steps - but)]

    def mixed(self) -> list[Step]:
        """Two times in three, one step is a multiplication."""
        products = [Step(TIMES, self.factor())] * self.dice.pick((0, 1, 1))
        return self.dice.shuffled(products + self.sums(but=len(products)))

    def problem(self, working: Working, *sentences: str) -> Problem:
        return Problem(" ".join(filter(None, sentences)), working, self.irrelevant)


def changes(draw: Draw) -> Problem:
    stock, working = draw.dice.pick(STOCKS), Working(draw.amount(), draw.sums())
    story = _story(draw, stock, f"{working.start} {stock.items}", working.steps)
    return draw.problem(working, story, _how_many(stock, working.steps))


def groups(draw: Draw) -> Problem:
    stock, count, size, sums = draw.dice.pick(STOCKS), draw.factor(), draw.amount(), draw.sums(but=1)
    held = draw.dice.pick(("{} {} of {} {} each", "{} {} with {} {} in each"))
    story = _story(draw, stock, held.format(count, stock.holders, size, stock.items), sums)
    return draw.problem(Working(size, [Step(TIMES, count), *sums]), story, _how_many(stock, sums))


def sharing(draw: Draw) -> Problem:
    stock, count = draw.dice.pick(STOCKS), draw.factor()
    working = Working(draw.amount(), [Step(TIMES, count), *draw.sums(but=1)]).undone()
    shares = draw.dice.pick(("divides the {} equally among {} {}", "splits the {} evenly among {} {}"))
    last = shares.format(stock.items, count, stock.holders)
    story = _story(draw, stock, f"{working.start} {stock.items}", working.steps[:-1], last)
    question = draw.dice.pick(("How many {} are in each {}?", "How many {} go in each {}?"))
    return draw.problem(working, story, question.format(stock.items, stock.holder))


def comparisons(draw: Draw) -> Problem:
    place, working = draw.dice.pick(list(PLACES)), Working(draw.amount(), draw.mixed())
    other, *kinds = draw.dice.shuffled(PLACES[place])
    facts = [f"{working.start} {kinds[0]}"]
    facts += [
        _COMPARED[sign].format(by, kinds[n + 1], kinds[n]) for n, (sign, by) in enumerate(working.steps)
    ]
    if draw.irrelevant:
        facts.insert(draw.dice.between(0, 1), f"{draw.irrelevant} {other}")
    question = draw.dice.pick(("How many {} does it have?", "How many {} are there?"))
    return draw.problem(working, f"{place} has {_listed(facts)}.", question.format(kinds[len(working.steps)]))


def prices(draw: Draw) -> Problem:
    (buyer, items, extras), count, price = draw.dice.pick(PURCHASES), draw.factor(), draw.amount()
    sums = draw.sums(but=1)
    # Only the last step may be a discount.
    sums = [Step(PLUS, step.by) for step in sums[:-1]] + sums[-1:]
    bought = [f"{count} {items} {draw.dice.pick(('at', 'for'))} ${price} each"]
    added = [by for sign, by in sums if sign == PLUS]
    bought += [f"{extra} for ${by}" for extra, by in zip(draw.dice.shuffled(extras), added, strict=False)]
    discount = draw.dice.pick(("A coupon takes ${} off the total.", "The shop takes ${} off the bill."))
    aside = draw.dice.pick(("The trip takes {} minutes.", "The shop is {} years old."))
    return draw.problem(
        Working(price, [Step(TIMES, count), *sums]),
        f"A {buyer} buys {_listed(bought)}.",
        aside.format(draw.irrelevant) * bool(draw.irrelevant),
        *(discount.format(by) for sign, by in sums if sign == MINUS),
        f"How many dollars does the {buyer} {draw.dice.pick(('pay', 'spend'))}?",
    )


def backwards(draw: Draw) -> Problem:
    thinker, forwards = draw.dice.pick(list(THINKERS)), Working(draw.amount(), draw.mixed())
    aside = f" {THINKERS[thinker].format(draw.irrelevant)}" * bool(draw.irrelevant)
    done = [
        _DONE[sign].format(by, "the result" if n else "it") for n, (sign, by) in enumerate(forwards.steps)
    ]
    return draw.problem(
        forwards.undone(),
        f"A {thinker}{aside} {draw.dice.pick(('thinks of', 'picks'))} {_in_order(['a number', *done])}.",
        f"This gives {forwards.result}.",
        draw.dice.pick(("What was the starting number?", f"What number did the {thinker} start with?")),
    )


def _story(draw: Draw, stock: Stock, held: str, sums: Sequence[Step], *last: str) -> str:
    owned = draw.dice.shuffled([held, *[f"{draw.irrelevant} {stock.others}"] * bool(draw.irrelevant)])
    events = [
        f"{draw.dice.pick(stock.gains)} {by} more {stock.items}"
        if sign == PLUS
        else f"{draw.dice.pick(stock.losses)} {by} {stock.items}"
        for sign, by in sums
    ]
    happened = _in_order([*events, *last])
    return f"A {stock.owner} has {_listed(owned)}." + f" The {stock.owner} {happened}." * bool(happened)


def _how_many(stock: Stock, sums: Sequence[Step]) -> str:
    return f"How many {stock.items} does the {stock.owner} have {'now' if sums else 'in all'}?"


def _in_order(events: Sequence[str]) -> str:
    return ", then ".join(filter(None, (", ".join(events[:-1]), *events[-1:])))


def _listed(parts: Sequence[str]) -> str:
    *first, last = parts
    return f"{', '.join(first)}{',' * (len(first) > 1)} and {last}" if first else last


FAMILIES: tuple[Callable[[Draw], Problem], ...] = (changes, groups, sharing, comparisons, prices, backwards)
