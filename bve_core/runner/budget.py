"""A run's ceiling on spending. It is in the journal, so it holds until the user gives another."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bve_core.errors import InputError
from bve_core.money import dollars
from bve_core.providers.prices import Prices
from bve_core.records import Run
from bve_core.runner.limits import Stopped
from bve_core.runner.recorder import Recorder
from bve_core.runner.state import RunState
from bve_core.store.journal import Journal, Note
from bve_core.store.jsonl import now

LIFTED = math.inf
FEWEST_TOKENS = 4096
CUT_SHORT = "The budget cut the reply short."


def check_budget(run: Run, budget: float | None) -> None:
    if budget is None or budget == LIFTED:
        return
    if not budget >= 0:
        raise InputError("The budget must be a number of dollars, 0 or more.")
    prices = Prices(run)
    if unpriced := [model for model in run.called_models if not prices.knows(model)]:
        raise InputError(f"--budget needs a price for {unpriced[0]}. Add one under [prices] in bve.toml.")


def budget_note(budget: float) -> Note:
    if budget == LIFTED:
        return Note(at=now(), kind="budget", text="There is no budget.", data={"lifted": True})
    return Note(at=now(), kind="budget", text=f"The budget is {dollars(budget)}.", data={"budget": budget})


def standing_budget(journal: Journal, recorder: Recorder, given: float | None) -> float | None:
    """The one given, or else the run's own."""
    check_budget(journal.run, recorder.state.budget if given is None else given)
    if given is not None and given != recorder.state.budget:
        note = budget_note(given)
        recorder.note(note.kind, note.text, note.data)
    if recorder.state.budget is not None:
        _price_earlier_calls(journal, recorder.state)
    return recorder.state.budget


def budget_notice(journal: Journal, given: float | None = None) -> str:
    """What a resume will keep to; empty if to nothing."""
    state = RunState.read(journal)
    budget = state.budget if given is None else given
    if budget is None or budget == LIFTED:
        return ""
    _price_earlier_calls(journal, state)
    return f"The run stops at its budget: it has {_spending(state, budget)}"


def stop_at_budget(recorder: Recorder, budget: float) -> None:
    state = recorder.state
    said = [f"Stopped at the budget, which one more call could pass, having {_spending(state, budget)}"]
    if time_outs := sum(bool(note.data.get("timed_out")) for note in state.notes):
        said.append(f"{time_outs:,} timed out, so first check the server or raise --timeout.")
    recorder.warn("budget", " ".join([*said, "To go further, resume with a larger budget."]))
    recorder.note("budget_reached", "")


def _spending(state: RunState, budget: float) -> str:
    lost = f" Calls whose charge is not known may have cost {dollars(state.unaccounted)} more."
    return f"spent {dollars(state.spent)} of {dollars(budget)}.{lost if state.unaccounted else ''}"


def _price_earlier_calls(journal: Journal, state: RunState) -> None:
    """A model may have been given its price only since it was called."""
    prices = Prices(journal.run)
    for line in journal.lines() if state.unpriced_calls else ():
        if (call := line.call) and call.cost is None:
            cost = prices.cost(call.model, call.reply.usage if call.reply else call.usage)
            state.spent += cost or 0
            state.unpriced_calls -= bool(call.reply) and cost is not None


@dataclass(frozen=True)
class Allowance:
    tokens: int
    dollars: float = 0


class Budget:
    """Sets aside the most that each call in flight can cost, so that no reply can pass the ceiling.

    When what is left does not cover one call at its token limit, the call gets a lower one.
    """

    def __init__(self, dollars: float | None, state: RunState) -> None:
        self.dollars, self.state = dollars, state
        self.reached = False
        self._held: list[float] = []
        self._settled = asyncio.Event()

    @asynccontextmanager
    async def hold(
        self, model: str, limit: int, fewest: int, most: Callable[[int], float]
    ) -> AsyncIterator[Allowance]:
        """`most` is what the call can cost with a reply of so many tokens, from `fewest` to `limit`."""
        if self.dollars is None:
            yield Allowance(limit)
            return
        allowance = await self._allowance(self.dollars, model, limit, fewest, most)
        self._held.append(allowance.dollars)
        try:
            yield allowance
        finally:
            self._held.remove(allowance.dollars)
            self._settled.set()

    async def _allowance(
        self, dollars: float, model: str, limit: int, fewest: int, most: Callable[[int], float]
    ) -> Allowance:
        in_full = most(limit)
        while not self.reached:
            left = dollars - self.state.spent - self.state.unaccounted - sum(self._held) + 1e-12
            # Some servers do not count thinking toward the limit, and so charge more than it allows.
            dearest = self.state.dearest.get(model, 0)
            if max(in_full, dearest) <= left:
                return Allowance(limit, max(in_full, dearest))
            if self._held:
                self._settled.clear()
                await self._settled.wait()
            elif max(most(min(limit, fewest)), dearest) <= left:
                return Allowance(int(limit * (left - most(0)) / (in_full - most(0))), left)
            else:
                self.reached = True
        raise Stopped
