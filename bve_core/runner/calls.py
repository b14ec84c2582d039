"""A run's live calls. Every attempt is recorded and counts toward the budget."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from bve_core.errors import InputError
from bve_core.providers.access import Access
from bve_core.providers.base import CallError, SettingRefused, Unanswered
from bve_core.providers.connection import Connection, TimedOut
from bve_core.providers.effort import needs_whole_limit
from bve_core.providers.params import token_limit
from bve_core.providers.prices import Prices
from bve_core.providers.redaction import Redactor
from bve_core.records import Reply, Run, Usage, storable
from bve_core.runner.budget import CUT_SHORT, FEWEST_TOKENS, Allowance, Budget
from bve_core.runner.estimate import most_cost
from bve_core.runner.lanes import Sites
from bve_core.runner.limits import Stopped, Throttle
from bve_core.runner.recorder import Question, Recorder
from bve_core.runner.reply_checks import ReplyChecks
from bve_core.runner.retries import Retries
from bve_core.store.jsonl import as_json


class LiveCalls:
    def __init__(
        self,
        recorder: Recorder,
        run: Run,
        access: Access,
        sites: Sites,
        budget: float | None,
        timeout: float,
    ) -> None:
        self.recorder, self.settings, self.access = recorder, run.settings, access
        self.sites, self.timeout = sites, timeout
        self.budget = Budget(budget, recorder.state)
        self.retries = Retries(timeout)
        self.stopping = self.retries.stopping
        self.checks = ReplyChecks(recorder)
        self._prices, self._redact = Prices(run), access.redactor()
        self._models: dict[str, tuple[Connection, Throttle]] = {}
        self._room = {site: asyncio.Semaphore(limit) for site, limit in sites.limits.items()}

    async def __call__(self, question: Question) -> Reply:
        # All at once: an SDK that loaded later would add its seconds to the calls then in flight.
        self._models = self._models or {model: self._connect(model) for model in self.sites.of}
        connection, throttle = self._models[question.model]
        lost: Unanswered | None = None

        async def attempt() -> Reply:
            nonlocal lost
            try:
                return await self._attempt(question, connection, throttle)
            except Unanswered as error:
                lost = error
                raise

        try:
            return await self.retries((question.trial, question.key), attempt, lambda: throttle.successes)
        except Stopped:
            # The server failed this call; the budget only ended its retries.
            if lost and self.budget.reached:
                raise lost from None
            raise

    async def close(self) -> None:
        for connection, _ in self._models.values():
            await connection.close()

    def _connect(self, model: str) -> tuple[Connection, Throttle]:
        def warn(text: str) -> None:
            self.recorder.warn(f"room {model}", f"{model}: {self._redact(text)}")

        connection = Connection(model, self.access, self.settings, self.timeout, warn)
        return connection, Throttle(self.sites.limits[self.sites.of[model]])

    async def _attempt(self, question: Question, connection: Connection, throttle: Throttle) -> Reply:
        model, request = question.model, question.request
        most = partial(most_cost, self._prices, model, request)
        limit = token_limit(request, self.settings)
        fewest = limit if needs_whole_limit(model, request, self.settings) else FEWEST_TOKENS
        room = self._room[self.sites.of[model]]
        async with throttle.slot(), room, self.budget.hold(model, limit, fewest, most) as allowance:
            if self.stopping.is_set():
                raise Stopped
            reply = await self._send(question, connection, allowance)
        self.checks.check(question, reply)
        return reply

    async def _send(self, question: Question, connection: Connection, allowance: Allowance) -> Reply:
        model, started = question.model, time.monotonic()

        def lose(*, timed_out: bool = False) -> None:
            most = allowance.dollars or most_cost(self._prices, model, question.request, allowance.tokens)
            self.recorder.lost(question, most, timed_out=timed_out)

        if allowance.dollars:
            self.recorder.sending(question, allowance.dollars)
        self.retries.sending((question.trial, question.key))
        try:
            reply = await connection.ask(question.request, allowance.tokens)
        except asyncio.CancelledError:
            with suppress(InputError):  # a full disk must not stop the run from ending
                lose()
            raise
        except (CallError, InputError) as error:
            error.args = (error_text(error, question, self._redact),)
            if isinstance(error, Unanswered):
                lose(timed_out=isinstance(error, TimedOut))
            self._record_failure(question, str(error), getattr(error, "usage", None), started)
            self.checks.check_failure(question, error)
            raise
        if reply.usage is None:
            lose()
        if reply.finish == "truncated" and allowance.tokens < token_limit(question.request, self.settings):
            # The budget cut it short, not the run's limit, so it must not count against the model.
            self._record_failure(question, CUT_SHORT, reply.usage, started)
            self.budget.reached = True
            raise Stopped
        reply = clean_reply(reply, self._redact)
        latency, cost = time.monotonic() - started, self._prices.cost(model, reply.usage)
        self.recorder.call(question, reply=reply, latency=latency, cost=cost)
        if cost is None and self.budget.dollars is not None:
            raise InputError(
                f"The server reports no token counts for {model}, so --budget cannot follow its spending. "
                "Resume with --budget inf to go on without one."
            )
        return reply

    def _record_failure(self, question: Question, error: str, usage: Usage | None, started: float) -> None:
        latency, cost = time.monotonic() - started, self._prices.cost(question.model, usage)
        self.recorder.call(question, error=error, usage=usage, latency=latency, cost=cost)


def error_text(error: Exception, question: Question, redact: Redactor) -> str:
    return redact(f"Mode {question.mode}: {error}" if isinstance(error, SettingRefused) else str(error))


def clean_reply(reply: Reply, redact: Redactor) -> Reply:
    """The reply as the journal will hold it, so that a resumed trial sees what a live one saw."""
    written = as_json(reply.model_dump(exclude_defaults=True))
    cleaned = storable(redact.known(written))
    return reply if cleaned == written else Reply.model_validate_json(cleaned)
