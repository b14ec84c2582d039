"""Live calls: the one place that retries, so that every attempt is recorded."""

import asyncio
import json
import time
from contextlib import suppress

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_exponential_jitter

from bve_core.errors import InputError
from bve_core.providers import connect
from bve_core.providers.access import Redactor
from bve_core.providers.base import CallError, Provider
from bve_core.providers.prices import Prices
from bve_core.records import Reply, Request, Settings, storable
from bve_core.runner.estimate import cost_range, input_tokens
from bve_core.runner.limits import Budget, Stopped, Throttle
from bve_core.runner.recorder import Question, Recorder

ATTEMPTS = 5
ATTEMPTS_WHILE_OTHERS_SUCCEED = 30
LONGEST_WAIT = 30.0
_backoff = wait_exponential_jitter(multiplier=0.5, max=8, jitter=0.25)


class LiveCalls:
    def __init__(
        self,
        recorder: Recorder,
        settings: Settings,
        base_url: str | None,
        concurrency: int,
        budget: float | None,
    ) -> None:
        self.recorder, self.settings, self.base_url = recorder, settings, base_url
        self.concurrency = concurrency
        self.budget = Budget(budget, recorder.state)
        self.stopping = asyncio.Event()
        self._prices, self._redact = Prices(), Redactor(base_url)
        self._models: dict[str, tuple[Provider, Throttle]] = {}

    async def __call__(self, question: Question) -> Reply:
        if question.model not in self._models:
            provider = connect(question.model, self.base_url, self.settings)
            self._models[question.model] = provider, Throttle(self.concurrency)
        provider, throttle = self._models[question.model]
        strikes, successes = 0, throttle.successes

        def give_up(retry: RetryCallState) -> bool:
            """A refusal to slow us down is no strike while other calls are getting through."""
            nonlocal strikes, successes
            strikes += not (_error(retry).throttled and throttle.successes > successes)
            successes = throttle.successes
            return strikes >= ATTEMPTS or retry.attempt_number >= ATTEMPTS_WHILE_OTHERS_SUCCEED

        retrying = AsyncRetrying(
            retry=retry_if_exception(lambda error: isinstance(error, CallError) and error.retry),
            stop=give_up,
            wait=lambda retry: min(LONGEST_WAIT, max(_backoff(retry), _error(retry).wait)),
            sleep=self._pause,
            reraise=True,
        )
        return await retrying(self._attempt, question, provider, throttle)

    async def close(self) -> None:
        for provider, _ in self._models.values():
            await provider.close()

    async def _pause(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.stopping.wait(), seconds)

    async def _attempt(self, question: Question, provider: Provider, throttle: Throttle) -> Reply:
        model = question.model
        limited = self.budget.dollars is not None
        costs = cost_range(self._prices, model, question.request, self.settings) if limited else (0, 0)
        async with throttle.slot(), self.budget.hold(model, *costs):
            if self.stopping.is_set():
                raise Stopped
            started = time.monotonic()
            try:
                reply = await provider(question.request)
            except (CallError, InputError) as error:
                message = self._redact(str(error))
                usage = error.usage if isinstance(error, CallError) else None
                latency, cost = time.monotonic() - started, self._prices.cost(model, usage)
                self.recorder.call(question, error=message, usage=usage, latency=latency, cost=cost)
                error.args = (message,)
                raise
            reply = clean_reply(reply, self._redact)
            cost = self._prices.cost(model, reply.usage)
            self.recorder.call(question, reply=reply, latency=time.monotonic() - started, cost=cost)
            if cost is None and limited:
                raise InputError(
                    f"The server reports no token counts for {model}, so --budget cannot be kept."
                )
            self.budget.saw(model, cost or 0)
        if problem := token_problem(question.request, reply):
            self.recorder.warn(f"tokens {model}", f"{model}: {problem}")
        return reply


def clean_reply(reply: Reply, redact: Redactor) -> Reply:
    """The reply as the journal will hold it, so that a resumed trial sees what a live one saw."""
    written = json.dumps(reply.model_dump(exclude_defaults=True), ensure_ascii=False)
    cleaned = storable(redact.known(written))
    return reply if cleaned == written else Reply.model_validate_json(cleaned)


def token_problem(request: Request, reply: Reply) -> str | None:
    """Wide bounds, since tokenizers differ; beyond them the model did not get the prompt as it was sent."""
    if reply.usage is None:
        return None
    counted = reply.usage.input + reply.usage.cache_read + reply.usage.cache_write
    expected = input_tokens(request)
    said = f"the server counted {counted:,} input tokens for a prompt of about {expected:,}"
    if 0 < counted < expected / 2.5 - 20:
        return f"{said}. The prompt may have been cut; check the server's context size."
    if counted > expected * 2.5 + (1000 if request.tools else 300):
        return f"{said}. The prompt may have been wrapped in other instructions."
    return None


def _error(retry: RetryCallState) -> CallError:
    error = retry.outcome.exception() if retry.outcome else None
    assert isinstance(error, CallError)
    return error
