"""Waiting for a reply: the deadline, further attempts, and the notice that a server is silent."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_exponential_jitter

from bve_core.config import load_config
from bve_core.errors import InputError
from bve_core.providers.base import CallError
from bve_core.providers.connection import TimedOut
from bve_core.records import Reply

ATTEMPTS = 5
ATTEMPTS_WHILE_OTHERS_SUCCEED = 30
LONGEST_WAIT = 30.0
# A call is not sent again once its time-outs add up to this many seconds.
LONGEST_SILENCE = 1200.0
NOTICED_SILENCE = 60.0
_WATCH_SECONDS = 0.5
_backoff = wait_exponential_jitter(multiplier=0.5, max=8, jitter=0.25)


def deadline(timeout: float | None) -> float:
    """Seconds for one attempt: those given, or else those in bve.toml."""
    if timeout is not None and not 0 < timeout < math.inf:
        raise InputError("The timeout must be a number of seconds above 0.")
    return timeout or load_config().timeout


class Retries:
    """Tries calls again, and knows how long each has been without a reply."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.stopping = asyncio.Event()
        self._first_sent: dict[Hashable, float] = {}

    async def __call__(
        self,
        call: Hashable,
        attempt: Callable[[], Awaitable[Reply]],
        succeeded: Callable[[], int] = lambda: 0,
    ) -> Reply:
        """`succeeded` counts the other calls that have got through to the same model."""
        strikes, time_outs, successes = 0, 0, succeeded()

        def give_up(retry: RetryCallState) -> bool:
            """A refusal to slow us down is no strike while other calls are getting through."""
            nonlocal strikes, time_outs, successes
            strikes += not (_error(retry).throttled and succeeded() > successes)
            time_outs += isinstance(_error(retry), TimedOut)
            successes = succeeded()
            return (
                strikes >= ATTEMPTS
                or time_outs * self.timeout >= LONGEST_SILENCE
                or retry.attempt_number >= ATTEMPTS_WHILE_OTHERS_SUCCEED
            )

        retrying = AsyncRetrying(
            retry=retry_if_exception(lambda error: isinstance(error, CallError) and error.retry),
            stop=give_up,
            wait=lambda retry: min(LONGEST_WAIT, max(_backoff(retry), _error(retry).wait)),
            sleep=self._pause,
            reraise=True,
        )
        try:
            return await retrying(attempt)
        finally:
            self._first_sent.pop(call, None)

    def sending(self, call: Hashable) -> None:
        self._first_sent.setdefault(call, time.monotonic())

    async def watch(self, on_silence: Callable[[str], None]) -> None:
        """Until it is cancelled."""
        said = ""
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            if (silence := self._silence()) != said:
                on_silence(said := silence)

    def _silence(self) -> str:
        """Says how many calls have long been waiting, over all of their attempts; empty if none has."""
        step, now = min(NOTICED_SILENCE, self.timeout), time.monotonic()
        waits = [now - sent for sent in self._first_sent.values() if now - sent >= step]
        if not waits:
            return ""
        return (
            f"{len(waits):,} call{'s' * (len(waits) > 1)} without a reply for {min(waits) // step * step:g} s"
        )

    async def _pause(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.stopping.wait(), seconds)


def _error(retry: RetryCallState) -> CallError:
    error = retry.outcome.exception() if retry.outcome else None
    assert isinstance(error, CallError)
    return error
