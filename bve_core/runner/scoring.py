"""Scoring trials as they are played. A large, fast run does it on another core, so that no call waits."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from bve_core.errors import InputError
from bve_core.records import Case, Exchange, Run, Score
from bve_core.registry import procedure_for
from bve_core.runner.aside import FAILURES, Aside, has_second_core
from bve_core.store.database import Database

# With fewer trials, or fewer at once, a process saves less time than it takes to start.
FEWEST_TRIALS, FEWEST_AT_ONCE = 500, 32
_BATCH, _MOST_WAITING, _SECONDS_TO_GATHER = 128, 512, 0.1


@dataclass(frozen=True)
class Played:
    trial: int
    arm: int
    case: Case
    exchanges: Sequence[Exchange]
    waiting: bool
    """For its judge."""

    def score(self, run: Run) -> Score:
        mode = run.arms[self.arm].mode
        return procedure_for(run.corpus).score(self.case, run.corpus, mode, run.settings, self.exchanges)


class Scoring:
    """`record` is given each trial with its score, or with None if it is still to be worked out."""

    def __init__(self, run: Run, record: Callable[[Played, Score | None], None]) -> None:
        self._run, self._record = run, record
        self._waiting: deque[Played] = deque()
        self._news, self._is_closed = asyncio.Event(), False

    def add(self, played: Played) -> None:
        self._waiting.append(played)
        self._news.set()
        if len(self._waiting) > _MOST_WAITING:
            self._record(self._waiting.pop(), None)

    def close(self) -> None:
        self._is_closed = True
        self._news.set()

    def score_rest(self) -> None:
        while self._waiting:
            self._record(self._waiting.popleft(), None)

    async def meanwhile(self, trials: int, at_once: int) -> None:
        """Until it is closed and none is left. Whatever stops the other process, this one takes over."""
        if trials >= FEWEST_TRIALS and at_once >= FEWEST_AT_ONCE and has_second_core():
            with suppress(*FAILURES):
                await self._in_a_process()
        while await self._any_waiting():
            self._record(self._waiting.popleft(), None)
            # One at a time, so that the next calls leave first and scoring fills the wait for them.
            await asyncio.sleep(0)

    async def _any_waiting(self) -> bool:
        while not (self._waiting or self._is_closed):
            self._news.clear()
            await self._news.wait()
        return bool(self._waiting)

    async def _in_a_process(self) -> None:
        with Aside() as aside:
            # While the first calls are out, this loads what the last fold needs.
            await asyncio.to_thread(aside.call, _fold)
            while await self._any_waiting():
                # They stay in line until scored, so that an interruption loses none.
                for score in await asyncio.to_thread(
                    aside.call, _scores, self._run, list(islice(self._waiting, _BATCH))
                ):
                    self._record(self._waiting.popleft(), score)
                if len(self._waiting) < _BATCH and not self._is_closed:
                    await asyncio.sleep(_SECONDS_TO_GATHER)
            await asyncio.to_thread(aside.call, _fold)


def _scores(run: Run, batch: Sequence[Played]) -> list[Score]:
    return [played.score(run) for played in batch]


def _fold() -> None:
    with suppress(InputError):
        Database().rows("SELECT 1")
