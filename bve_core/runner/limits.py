"""What holds calls back: a server's rate limit, and the user's budget."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bve_core.money import dollars
from bve_core.providers.base import CallError
from bve_core.runner.state import RunState


class Stopped(Exception):
    """The run is ending. The trial stays pending."""


class Throttle:
    """Halves the calls in flight when the server pushes back, and regains them as calls succeed."""

    _RECOVERY = 0.25

    def __init__(self, ceiling: int) -> None:
        self.ceiling, self.limit = ceiling, float(ceiling)
        self.successes = 0
        self._in_flight = self._slowdowns = 0
        self._queue: deque[asyncio.Future[None]] = deque()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        if self._queue or self._in_flight >= int(self.limit):
            self._queue.append(turn := asyncio.get_running_loop().create_future())
            await turn
        else:
            self._in_flight += 1
        slowdowns = self._slowdowns
        try:
            yield
        except CallError as error:
            # Calls that were sent together are refused together; that is one signal, not many.
            if error.throttled and slowdowns == self._slowdowns:
                self.limit, self._slowdowns = max(1.0, self.limit / 2), slowdowns + 1
            raise
        else:
            self.successes += 1
            self.limit = min(self.ceiling, self.limit + self._RECOVERY)
        finally:
            self._in_flight -= 1
            while self._queue and self._in_flight < int(self.limit):
                if not (turn := self._queue.popleft()).done():
                    self._in_flight += 1
                    turn.set_result(None)


@dataclass(frozen=True)
class Allowance:
    tokens: int
    dollars: float = 0


class Budget:
    """Sets aside the most that each call in flight can cost, so that no reply can pass the ceiling.

    When what is left does not cover one call at the run's token limit, the call gets a lower one.
    """

    _FEWEST_TOKENS = 4096

    def __init__(self, dollars: float | None, state: RunState) -> None:
        self.dollars, self.state = dollars, state
        self.reached = False
        self._dearest: dict[str, float] = {}
        self._held: list[float] = []
        self._settled = asyncio.Event()

    def saw(self, model: str, cost: float) -> None:
        """Some servers do not count thinking toward the limit, and so charge more than it allows."""
        self._dearest[model] = max(cost, self._dearest.get(model, 0))

    @asynccontextmanager
    async def hold(self, model: str, limit: int, most: Callable[[int], float]) -> AsyncIterator[Allowance]:
        """`most` is what the call can cost with a reply of so many tokens."""
        if self.dollars is None:
            yield Allowance(limit)
            return
        allowance = await self._allowance(self.dollars, model, limit, most)
        self._held.append(allowance.dollars)
        try:
            yield allowance
        finally:
            self._held.remove(allowance.dollars)
            self._settled.set()

    async def _allowance(
        self, dollars: float, model: str, limit: int, most: Callable[[int], float]
    ) -> Allowance:
        in_full = most(limit)
        while not self.reached:
            left = dollars - self.state.spent - self.state.unaccounted - sum(self._held) + 1e-12
            dearest = self._dearest.get(model, 0)
            if max(in_full, dearest) <= left:
                return Allowance(limit, max(in_full, dearest))
            if self._held:
                self._settled.clear()
                await self._settled.wait()
            elif max(most(min(limit, self._FEWEST_TOKENS)), dearest) <= left:
                return Allowance(int(limit * (left - most(0)) / (in_full - most(0))), left)
            else:
                self.reached = True
        raise Stopped


def ended_budget(state: RunState) -> float | None:
    """The budget that stopped the run, unless another has been given since."""
    given = [note.data["budget"] for note in state.notes if note.data.get("budget") is not None]
    return given[-1] if given and state.budget is None else None


def lifting(budget: float) -> str:
    return f"Going on lifts the budget of {dollars(budget)} that stopped this run: the rest has no ceiling."
