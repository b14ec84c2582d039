"""Scoring trials as they are played. A large, fast run does it on another core, so that no call waits."""

import asyncio
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from bve_core.records import Case, Exchange, Run, Score
from bve_core.registry import procedure_for
from bve_core.runner.processes import start_module

# With fewer trials, or fewer at once, a process saves less time than it takes to start.
FEWEST_TRIALS, FEWEST_AT_ONCE = 500, 32
_BATCH, _MOST_WAITING = 32, 512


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
        if trials >= FEWEST_TRIALS and at_once >= FEWEST_AT_ONCE and (os.cpu_count() or 1) > 1:
            with suppress(OSError, EOFError, RecursionError, pickle.PickleError):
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
        process = start_module(__name__)
        try:
            await asyncio.to_thread(_exchange, process, self._run)
            while await self._any_waiting():
                # They stay in line until scored, so that an interruption loses none.
                batch = list(islice(self._waiting, _BATCH))
                for score in await asyncio.to_thread(_exchange, process, batch):
                    self._record(self._waiting.popleft(), score)
        finally:
            process.kill()
            with suppress(OSError), process:  # closes the pipes
                process.wait()


def _exchange(process: "subprocess.Popen[bytes]", work: Run | list[Played]) -> list[Score]:
    assert process.stdin and process.stdout
    process.stdin.write(pickle.dumps(work))
    process.stdin.flush()
    scores: list[Score] = pickle.load(process.stdout)
    return scores


def _serve() -> None:
    """Ends with an error when the run's process closes the pipe or dies."""
    run, scores = pickle.load(sys.stdin.buffer), list[Score]()
    while True:
        sys.stdout.buffer.write(pickle.dumps(scores))
        sys.stdout.buffer.flush()
        scores = [played.score(run) for played in pickle.load(sys.stdin.buffer)]


if __name__ == "__main__":
    _serve()
