"""Sending a run through Message Batches, one round of questions each time it is started or resumed.

The intent to submit is on disk before the request leaves. If the answer is then lost, the batch is looked for
by the token in its request ids, and nothing is sent again until it is known not to exist.
"""

import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from bve_core.errors import InputError
from bve_core.providers import split_model
from bve_core.providers.access import Access
from bve_core.providers.anthropic import message_body
from bve_core.providers.anthropic_batch import Batches, Gone, split
from bve_core.providers.base import CallError, LimitRefused
from bve_core.providers.prices import Prices
from bve_core.providers.room import less_room, lower_limit
from bve_core.records import SUBJECT, Json, Score, Usage
from bve_core.registry import procedure_for
from bve_core.runner.calls import clean_reply, token_problem
from bve_core.runner.estimate import most_cost
from bve_core.runner.execute import (
    Observer,
    advance,
    check_prompts,
    recording,
    standing_budget,
    stop_at_budget,
)
from bve_core.runner.recorder import Question, Recorder
from bve_core.runner.state import RunState
from bve_core.store.journal import Journal

_CLOCK_SKEW = timedelta(hours=1)


@dataclass
class _Submission:
    token: str
    at: str
    steps: list[str]
    limits: dict[str, int]
    """The lowered token limits when it left."""
    batch_id: str | None = None


def run_round(
    journal: Journal,
    access: Access,
    budget: float | None,
    observer: Observer,
    confirm: Callable[[set[int]], None],
    timeout: float,
    *,
    resubmit: bool,
) -> RunState:
    """Collects the batches that have ended, then submits what can be asked next."""
    with recording(journal, observer) as recorder:
        check_prompts(journal, recorder.state)
        batches = _Round(journal, recorder, access, observer, timeout)
        try:
            batches.collect(resubmit=resubmit)
            batches.submit(standing_budget(journal.run, recorder, budget), confirm, resubmit=resubmit)
        except (CallError, InputError) as error:
            raise InputError(
                f"{batches.redact(str(error))} Resuming the run pays for nothing twice."
            ) from None
        if batches.gone and not resubmit:
            raise InputError(
                f"{' '.join(batches.gone)} Resume with --resubmit to pay for those requests again."
            )
        return recorder.state


def _step(question: Question) -> str:
    return f"{question.trial}-{question.step}"


class _Round:
    def __init__(
        self, journal: Journal, recorder: Recorder, access: Access, observer: Observer, timeout: float
    ) -> None:
        self.journal, self.recorder, self.say = journal, recorder, observer.on_news
        self.api = Batches(access.server_for(journal.run.called_models[0]), timeout)
        self.prices, self.redact = Prices(journal.run), access.redactor()
        self.gone: list[str] = []
        self.open: dict[str, _Submission] = {}
        self.just_failed: set[int] = set()
        self.fatal: str | None = None
        self.limits: dict[str, int] = {}
        """Token limits that the server has lowered, by model or, for a long prompt, by step."""
        for note in recorder.state.notes:
            if note.kind == "batch_intended":
                token = note.data["token"]
                self.open[token] = _Submission(token, note.at, note.data["steps"], dict(self.limits))
            elif note.kind == "batch_limit":
                self.limits[note.data["scope"]] = note.data["limit"]
            elif note.kind == "batch_submitted" and note.data["token"] in self.open:
                self.open[note.data["token"]].batch_id = note.data["batch_id"]
            elif note.kind == "batch_closed":
                self.open.pop(note.data["token"], None)

    def collect(self, *, resubmit: bool) -> None:
        questions = {_step(q): q for q in advance(self.journal, self.recorder)} if self.open else {}
        for submission in list(self.open.values()):
            if submission.batch_id is None and not resubmit:
                self._look_for(submission)
            try:
                if submission.batch_id and self.api.has_ended(submission.batch_id):
                    self._read_results(submission, submission.batch_id, questions)
                elif submission.batch_id:
                    self.say(f"Batch {submission.batch_id} is still being processed.")
            except Gone as error:
                # It stays open: with the key that sent it, it may still be found.
                self.gone.append(str(error))

    def submit(self, budget: float | None, confirm: Callable[[set[int]], None], *, resubmit: bool) -> None:
        given_up = list(self.open.values()) if resubmit else []
        out = {step: submission for submission in self.open.values() for step in submission.steps}
        questions = [q for q in advance(self.journal, self.recorder) if q.trial not in self.just_failed]
        ready = [question for question in questions if resubmit or _step(question) not in out]
        if self.fatal:
            raise InputError(self.fatal)
        at_stake = {_step(q): self._most_cost(q, out[_step(q)].limits) for q in questions if _step(q) in out}
        if budget is not None:
            state = self.recorder.state
            wanted, left = len(ready), budget - state.spent - state.unaccounted - sum(at_stake.values())
            ready = self._affordable(ready, left)
            if wanted and not (ready or self.open):
                stop_at_budget(self.recorder, budget)
            elif held := wanted - len(ready):
                self.recorder.warn("budget", f"{held:,} requests are held back: they could pass the budget.")
        if not ready:
            return
        confirm({question.trial for question in ready})
        for submission in given_up:
            lost = sum(at_stake.get(step, 0) for step in submission.steps)
            self._close(submission, "Given up with --resubmit; its requests may be paid for twice.", lost)
        for batch in split((question, self._body(question)) for question in ready):
            token, steps = uuid.uuid4().hex[:16], [_step(question) for question, _ in batch]
            self.recorder.note(
                "batch_intended", f"Submitting {len(steps):,} requests.", {"token": token, "steps": steps}
            )
            self.recorder.appender.sync()
            at = self.recorder.state.notes[-1].at
            submission = self.open[token] = _Submission(token, at, steps, dict(self.limits))
            try:
                batch_id = self.api.submit({f"{token}-{_step(question)}": body for question, body in batch})
            except (CallError, InputError) as error:
                if isinstance(error, InputError) or error.throttled or not error.retry:
                    self._close(submission, "The server refused the batch.")
                raise
            self._adopt(submission, batch_id, f"Submitted batch {batch_id} with {len(steps):,} requests.")

    def _read_results(self, submission: _Submission, batch_id: str, questions: dict[str, Question]) -> None:
        missing = set(submission.steps)
        for request_id, result in self.api.results(batch_id):
            step = request_id.removeprefix(f"{submission.token}-")
            if step in missing and step in questions:
                self._record(questions[step], result, self._limit(questions[step], submission.limits))
            missing.discard(step)
        for step in missing & questions.keys():
            self._record_failure(questions[step], "The batch's results hold nothing for this request.")
        self._close(submission, f"Collected batch {batch_id}.")

    def _limit(self, question: Question, lowered: dict[str, int]) -> int:
        most = self.journal.run.settings.token_limit
        return min(most, lowered.get(question.model, most), lowered.get(_step(question), most))

    def _body(self, question: Question) -> Json:
        body = message_body(split_model(question.model)[1], question.request, self.journal.run.settings)
        return body | {"max_tokens": self._limit(question, self.limits)}

    def _most_cost(self, question: Question, lowered: dict[str, int]) -> float:
        return most_cost(self.prices, question.model, question.request, self._limit(question, lowered))

    def _affordable(self, ready: list[Question], left: float) -> list[Question]:
        """A batch cannot be stopped halfway, so each request is counted at the most that it could cost."""
        for count, question in enumerate(ready):
            left -= self._most_cost(question, self.limits)
            if left < 0:
                return ready[:count]
        return ready

    def _look_for(self, submission: _Submission) -> None:
        lost = (
            f"A batch of {len(submission.steps):,} requests left at {submission.at}, with no answer recorded."
        )
        ours = {other.batch_id for other in self.open.values()}
        try:
            found = set(
                self.api.created_since(
                    datetime.fromisoformat(submission.at) - _CLOCK_SKEW, len(submission.steps)
                )
            )
        except (CallError, InputError):
            raise InputError(
                f"{lost} Batches cannot be listed to find it; --resubmit sends it again, and may pay twice."
            ) from None
        unfinished = False
        for batch_id in found - ours:
            # Request ids can be read only once a batch has ended.
            with suppress(Gone):
                if not self.api.has_ended(batch_id):
                    unfinished = True
                elif next(self.api.results(batch_id), ("", {}))[0].startswith(submission.token):
                    self._adopt(submission, batch_id, f"{lost} It is {batch_id}.")
                    return
        if unfinished:
            self.recorder.warn(
                submission.token,
                f"{lost} One of that size is still running; nothing is sent again until it ends.",
            )
        else:
            self._close(submission, f"{lost} The server has no such batch, so its requests are sent again.")

    def _record(self, question: Question, result: Json, limit: int) -> None:
        try:
            reply = self.api.outcome(self._body(question), result)
        except (CallError, InputError) as error:
            if isinstance(error, InputError):
                self.fatal = str(error)
            elif isinstance(error, LimitRefused) and (lower := lower_limit(error, limit)):
                self._lower(question, error, limit, lower)
                return
            self._record_failure(question, self.redact(str(error)), getattr(error, "usage", None))
            return
        cost = self.prices.cost(question.model, reply.usage)
        self.recorder.call(question, reply=clean_reply(reply, self.redact), cost=cost)
        if problem := token_problem(question.request, reply):
            self.recorder.warn(f"tokens {question.model}", f"{question.model}: {problem}")

    def _lower(self, question: Question, error: LimitRefused, refused: int, limit: int) -> None:
        """The trial stays open, so the next round asks it with the lower limit."""
        model, said = question.model, self.redact(str(error))
        self.recorder.call(question, error=said)
        if limit < self._limit(question, self.limits):
            scope = _step(question) if error.crowded else model
            self.limits[scope] = limit
            self.recorder.note("batch_limit", "", {"scope": scope, "limit": limit})
            self.recorder.warn(f"room {model}", f"{model}: {less_room(refused, limit, said)}")

    def _record_failure(self, question: Question, error: str, usage: Usage | None = None) -> None:
        self.just_failed.add(question.trial)
        self.recorder.call(question, error=error, usage=usage, cost=self.prices.cost(question.model, usage))
        self.recorder.warn(f"failed {question.model}", f"No reply for {question.model}: {error}")
        if question.role == SUBJECT:
            version = procedure_for(self.journal.run.corpus).scorer_version
            self.recorder.score(question.trial, version, Score(status="failed", detail={"error": error}))

    def _adopt(self, submission: _Submission, batch_id: str, news: str) -> None:
        submission.batch_id = batch_id
        self.recorder.note("batch_submitted", news, {"token": submission.token, "batch_id": batch_id})
        self.recorder.appender.sync()
        self.say(news)

    def _close(self, submission: _Submission, news: str, unaccounted: float = 0) -> None:
        del self.open[submission.token]
        self.recorder.note("batch_closed", news, {"token": submission.token, "unaccounted": unaccounted})
        self.say(news)
