"""Sending a run through Message Batches, one round of questions each time it is started or resumed.

The intent to submit is on disk before the request leaves. If the answer is then lost, the batch is looked for
by the token in its request ids, and nothing is sent again until it is known not to exist.
"""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from bve_core.errors import InputError
from bve_core.providers import split_model
from bve_core.providers.access import Redactor
from bve_core.providers.anthropic import message_body
from bve_core.providers.anthropic_batch import Batches, split
from bve_core.providers.base import CallError
from bve_core.providers.prices import Prices
from bve_core.records import SUBJECT, Reply, Score
from bve_core.registry import procedure_for
from bve_core.runner.calls import clean_reply, token_problem
from bve_core.runner.estimate import cost_range
from bve_core.runner.execute import Observer, advance, check_prompts, recording
from bve_core.runner.recorder import Question, Recorder
from bve_core.runner.state import RunState
from bve_core.store.journal import Journal

_FATAL_ERRORS = ("not_found_error", "authentication_error", "permission_error")
_CLOCK_SKEW = timedelta(hours=1)


@dataclass
class _Submission:
    token: str
    at: str
    steps: list[str]
    batch_id: str | None = None


def run_round(
    journal: Journal,
    base_url: str | None,
    budget: float | None,
    observer: Observer,
    confirm: Callable[[int], None],
    *,
    resubmit: bool,
) -> RunState:
    """Collects the batches that have ended, then submits what can be asked next."""
    with recording(journal, observer) as recorder:
        check_prompts(journal, recorder.state)
        batches = _Round(journal, recorder, base_url, observer)
        try:
            batches.collect(resubmit=resubmit)
            batches.submit(budget, confirm, resubmit=resubmit)
        except (CallError, InputError) as error:
            raise InputError(
                f"{Redactor(base_url)(str(error))} Resuming the run pays for nothing twice."
            ) from None
        return recorder.state


def _step(question: Question) -> str:
    return f"{question.trial}-{question.step}"


class _Round:
    def __init__(
        self, journal: Journal, recorder: Recorder, base_url: str | None, observer: Observer
    ) -> None:
        self.journal, self.recorder, self.say = journal, recorder, observer.on_news
        self.api, self.prices, self.redact = Batches(base_url), Prices(), Redactor(base_url)
        self.open: dict[str, _Submission] = {}
        self.just_failed: set[int] = set()
        self.fatal: str | None = None
        for note in recorder.state.notes:
            if note.kind == "batch_intended":
                self.open[note.data["token"]] = _Submission(note.data["token"], note.at, note.data["steps"])
            elif note.kind == "batch_submitted" and note.data["token"] in self.open:
                self.open[note.data["token"]].batch_id = note.data["batch_id"]
            elif note.kind == "batch_closed":
                self.open.pop(note.data["token"], None)

    def collect(self, *, resubmit: bool) -> None:
        questions = {_step(q): q for q in advance(self.journal, self.recorder)} if self.open else {}
        for submission in list(self.open.values()):
            if submission.batch_id is None and not resubmit:
                self._look_for(submission)
            if submission.batch_id and self.api.has_ended(submission.batch_id):
                missing = set(submission.steps)
                for request_id, outcome in self.api.results(submission.batch_id):
                    step = request_id.removeprefix(f"{submission.token}-")
                    if step in missing and step in questions:
                        self._record(questions[step], outcome)
                    missing.discard(step)
                for step in missing & questions.keys():
                    self._record(questions[step], "The batch's results hold nothing for this request.")
                self._close(submission, f"Collected batch {submission.batch_id}.")
            elif submission.batch_id:
                self.say(f"Batch {submission.batch_id} is still being processed.")

    def submit(self, budget: float | None, confirm: Callable[[int], None], *, resubmit: bool) -> None:
        settings = self.journal.run.settings
        given_up = list(self.open.values()) if resubmit else []
        in_flight = {step for out in self.open.values() if not resubmit for step in out.steps}
        questions = [q for q in advance(self.journal, self.recorder) if q.trial not in self.just_failed]
        ready = [question for question in questions if _step(question) not in in_flight]
        if self.fatal:
            raise InputError(f"The server refused the key or the model. {self.fatal}")
        if budget is not None:
            ready = self._affordable(ready, [q for q in questions if _step(q) in in_flight], budget)
        if ready:
            confirm(len(ready))
        for submission in given_up:
            self._close(submission, "Given up with --resubmit; its requests may be paid for twice.")
        for batch in split((q, message_body(split_model(q.model)[1], q.request, settings)) for q in ready):
            token, steps = uuid.uuid4().hex[:16], [_step(question) for question, _ in batch]
            self.recorder.note(
                "batch_intended", f"Submitting {len(steps):,} requests.", {"token": token, "steps": steps}
            )
            self.recorder.appender.sync()
            submission = self.open[token] = _Submission(token, self.recorder.state.notes[-1].at, steps)
            try:
                batch_id = self.api.submit({f"{token}-{_step(question)}": body for question, body in batch})
            except (CallError, InputError) as error:
                if isinstance(error, InputError) or error.throttled or not error.retry:
                    self._close(submission, "The server refused the batch.")
                raise
            self._adopt(submission, batch_id, f"Submitted batch {batch_id} with {len(steps):,} requests.")

    def _affordable(self, ready: list[Question], in_flight: list[Question], budget: float) -> list[Question]:
        """A batch cannot be stopped halfway, so each request is counted at the most that it could cost."""

        def most(question: Question) -> float:
            return cost_range(
                self.prices, question.model, question.request, self.journal.run.settings, batch=True
            )[1]

        left = budget - self.recorder.state.spent - sum(map(most, in_flight))
        for count, question in enumerate(ready):
            left -= most(question)
            if left < 0:
                self.recorder.warn(
                    "budget",
                    f"{len(ready) - count:,} requests are held back: they could pass the budget.",
                )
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
            if not self.api.has_ended(batch_id):
                unfinished = True
            elif next(self.api.results(batch_id), ("", ""))[0].startswith(submission.token):
                self._adopt(submission, batch_id, f"{lost} It is {batch_id}.")
                return
        if unfinished:
            self.recorder.warn(
                submission.token,
                f"{lost} One of that size is still running; nothing is sent again until it ends.",
            )
        else:
            self._close(submission, f"{lost} The server has no such batch, so its requests are sent again.")

    def _record(self, question: Question, outcome: Reply | str) -> None:
        if isinstance(outcome, Reply):
            cost = self.prices.cost(question.model, outcome.usage, batch=True)
            self.recorder.call(question, reply=clean_reply(outcome, self.redact), cost=cost)
            if problem := token_problem(question.request, outcome):
                self.recorder.warn(f"tokens {question.model}", f"{question.model}: {problem}")
            return
        error = self.redact(outcome)
        if any(kind in error for kind in _FATAL_ERRORS):
            self.fatal = error
        self.just_failed.add(question.trial)
        self.recorder.call(question, error=error)
        self.recorder.warn(f"failed {question.model}", f"No reply for {question.model}: {error}")
        if question.role == SUBJECT:
            version = procedure_for(self.journal.run.corpus).scorer_version
            self.recorder.score(question.trial, version, Score(status="failed", detail={"error": error}))

    def _adopt(self, submission: _Submission, batch_id: str, news: str) -> None:
        submission.batch_id = batch_id
        self.recorder.note("batch_submitted", news, {"token": submission.token, "batch_id": batch_id})
        self.recorder.appender.sync()
        self.say(news)

    def _close(self, submission: _Submission, news: str) -> None:
        del self.open[submission.token]
        self.recorder.note("batch_closed", news, {"token": submission.token})
        self.say(news)
