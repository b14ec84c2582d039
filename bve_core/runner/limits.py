"""What holds calls back: a server's rate limit, and the user's budget."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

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


class Budget:
    """Sets aside the dearest cost seen so far for each call in flight; before the first, the worst case."""

    def __init__(self, dollars: float | None, state: RunState) -> None:
        self.dollars, self.state = dollars, state
        self.reached = False
        self._dearest: dict[str, float] = {}
        self._held: list[float] = []
        self._settled = asyncio.Event()

    def saw(self, model: str, cost: float) -> None:
        self._dearest[model] = max(cost, self._dearest.get(model, 0))

    @asynccontextmanager
    async def hold(self, model: str, least: float, most: float) -> AsyncIterator[None]:
        if self.dollars is None:
            yield
            return
        while not self.reached:
            expected = self._dearest.get(model, most if self._held else least)
            if self.state.spent + sum(self._held) + expected <= self.dollars + 1e-12:
                break
            if not self._held:
                self.reached = True
                break
            self._settled.clear()
            await self._settled.wait()
        if self.reached:
            raise Stopped
        self._held.append(amount := self._dearest.get(model, most))
        try:
            yield
        finally:
            self._held.remove(amount)
            self._settled.set()
