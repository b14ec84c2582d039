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
from bve_core.providers.base import CallError, LimitRefused, Unanswered
from bve_core.providers.effort import (
    refuses_optional_effort,
    refuses_summary,
    with_summary,
    without_optional_effort,
)
from bve_core.providers.params import own_limit, token_limit
from bve_core.providers.prices import Prices
from bve_core.providers.room import check_own_limit, less_room, lower_limit
from bve_core.records import SUBJECT, Json, Reply, Score, Usage, content_hash
from bve_core.registry import procedure_for
from bve_core.runner.batch_budget import Wanted, allot, round_notice, shortest_limits
from bve_core.runner.budget import CUT_SHORT, budget_notice, standing_budget, stop_at_budget
from bve_core.runner.calls import clean_reply, error_text
from bve_core.runner.estimate import Estimate, estimate_rest, most_cost
from bve_core.runner.execute import Observer, advance, check_prompts, recording
from bve_core.runner.recorder import Question, Recorder
from bve_core.runner.reply_checks import ReplyChecks
from bve_core.runner.state import RunState
from bve_core.store.journal import Journal, Note

_CLOCK_SKEW = timedelta(hours=1)
_NO_SUMMARY, _NO_EFFORT = "batch_no_summary", "batch_no_effort"


@dataclass
class _Submission:
    token: str
    at: str
    steps: list[str]
    limits: dict[str, int]
    """The lowered token limits when it left."""
    allowed: dict[str, int]
    """By step, the token limits that the budget lowered."""
    spared: set[tuple[str, str]]
    """What a model was not asked for, as the kind of note that says so and the model."""
    batch_id: str | None = None


def run_round(
    journal: Journal,
    access: Access,
    budget: float | None,
    observer: Observer,
    confirm: Callable[[Estimate], None],
    timeout: float,
    *,
    resubmit: bool,
) -> RunState:
    """Collects the batches that have ended, then submits what can be asked next."""
    with recording(journal, observer) as recorder:
        check_prompts(journal, recorder.state)
        budget = standing_budget(journal, recorder, budget)
        batches = _Round(journal, recorder, access, observer, timeout)
        try:
            batches.collect(resubmit=resubmit)
            batches.submit(budget, confirm, resubmit=resubmit)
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
    """Part of a request's id, which is short and takes few characters."""
    key = question.key
    return f"{question.trial}-{content_hash(key) if isinstance(key, str) else key}"


class _Round:
    def __init__(
        self, journal: Journal, recorder: Recorder, access: Access, observer: Observer, timeout: float
    ) -> None:
        self.journal, self.recorder, self.say = journal, recorder, observer.on_news
        self.api = Batches(access.server_for(journal.run.called_models[0]), timeout)
        self.prices, self.redact = Prices(journal.run), access.redactor()
        self.checks = ReplyChecks(recorder)
        self.spared: set[tuple[str, str]] = set()
        self.gone: list[str] = []
        self.open: dict[str, _Submission] = {}
        self.just_failed: set[int] = set()
        self.fatal: str | None = None
        self.limits: dict[str, int] = {}
        """Token limits that the server has lowered, by model or, for a long prompt, by step."""
        for note in recorder.state.notes:
            if note.kind == "batch_intended":
                self._open(note)
            elif note.kind == "batch_limit":
                self.limits[note.data["scope"]] = note.data["limit"]
            elif note.kind in (_NO_SUMMARY, _NO_EFFORT):
                self.spared.add((note.kind, note.data["model"]))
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
        self.checks.conclude()

    def submit(self, budget: float | None, confirm: Callable[[Estimate], None], *, resubmit: bool) -> None:
        given_up = list(self.open.values()) if resubmit else []
        out = {step: submission for submission in self.open.values() for step in submission.steps}
        questions = [q for q in advance(self.journal, self.recorder) if q.trial not in self.just_failed]
        ready = [question for question in questions if resubmit or _step(question) not in out]
        if self.fatal:
            raise InputError(self.fatal)
        at_stake = {_step(q): self._most_cost(q, out[_step(q)]) for q in questions if _step(q) in out}
        limits, notice = [self._limit(question) for question in ready], ""
        if budget is not None and ready:
            limits, notice = self._within(budget, sum(at_stake.values()), ready)
        if not limits:
            return
        sent = list(zip(ready, limits, strict=False))
        quote = estimate_rest(self.journal, {question.trial for question, _ in sent})
        confirm(quote.saying(budget_notice(self.journal), notice))
        if notice:
            self.recorder.note("batch_round", notice)
        for submission in given_up:
            lost = sum(at_stake.get(step, 0) for step in submission.steps)
            self._close(submission, "Given up with --resubmit; its requests may be paid for twice.", lost)
        for batch in split((question, self._body(question, limit)) for question, limit in sent):
            token, steps = uuid.uuid4().hex[:16], [_step(question) for question, _ in batch]
            allowed = {
                _step(q): body["max_tokens"] for q, body in batch if body["max_tokens"] < self._limit(q)
            }
            intent = {"token": token, "steps": steps, "allowed": allowed}
            self.recorder.note("batch_intended", f"Submitting {len(steps):,} requests.", intent)
            self.recorder.appender.sync()
            submission = self._open(self.recorder.state.notes[-1])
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
                self._record(questions[step], result, submission)
            missing.discard(step)
        for step in missing & questions.keys():
            self.recorder.lost(questions[step], self._most_cost(questions[step], submission))
            self._record_failure(questions[step], "The batch's results hold nothing for this request.")
        self._close(submission, f"Collected batch {batch_id}.")

    def _limit(self, question: Question, sent_in: _Submission | None = None) -> int:
        most = token_limit(question.request, self.journal.run.settings)
        lowered, allowed = (sent_in.limits, sent_in.allowed) if sent_in else (self.limits, {})
        step = _step(question)
        for_model = own_limit(question.request) or lowered.get(question.model, most)
        return min(most, for_model, lowered.get(step, most), allowed.get(step, most))

    def _body(self, question: Question, limit: int) -> Json:
        plain = self._plain_body(question, limit)
        return plain if (_NO_SUMMARY, question.model) in self.spared else with_summary(plain)

    def _plain_body(self, question: Question, limit: int) -> Json:
        model, request = question.model, question.request
        if (_NO_EFFORT, model) in self.spared:
            request = without_optional_effort(request)
        return message_body(split_model(model)[1], request, self.journal.run.settings, limit)

    def _most_cost(self, question: Question, sent_in: _Submission) -> float:
        return most_cost(self.prices, question.model, question.request, self._limit(question, sent_in))

    def _within(self, budget: float, at_stake: float, ready: list[Question]) -> tuple[list[int], str]:
        """The token limits of as many requests as the budget covers, and what to say of them."""
        state, settings = self.recorder.state, self.journal.run.settings
        taken = state.spent + state.unaccounted + at_stake
        wanted = [
            Wanted.of(
                self.prices, question.model, question.request, settings, self._limit(question), shortest
            )
            for question, shortest in zip(ready, shortest_limits(self.journal, ready), strict=True)
        ]
        limits = allot(wanted, budget - taken, others_out=bool(self.open))
        if limits:
            rest = estimate_rest(self.journal, {question.trial for question in ready})
            return limits, round_notice(wanted, limits, budget, taken, rest)
        if self.open:
            self.recorder.warn(
                "budget", f"{len(ready):,} requests are held back: they could pass the budget."
            )
        else:
            stop_at_budget(self.recorder, budget)
        return [], ""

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

    def _record(self, question: Question, result: Json, submission: _Submission) -> None:
        limit = self._limit(question, submission)
        plain = self._plain_body(question, limit)
        try:
            reply = self._outcome(question, plain, result)
        except (CallError, InputError) as error:
            said = error_text(error, question, self.redact)
            refused = {
                _NO_EFFORT: refuses_optional_effort(question.request, error),
                _NO_SUMMARY: refuses_summary(plain, error),
            }
            for wish in refused:
                if refused[wish] and (wish, question.model) not in submission.spared:
                    self._do_without(wish, question, said)
                    return
            if isinstance(error, InputError):
                self.fatal = said
            elif isinstance(error, LimitRefused) and (lower := lower_limit(error, limit)):
                self._lower(question, error, limit, lower)
                return
            elif isinstance(error, Unanswered):
                self.recorder.lost(question, self._most_cost(question, submission))
            self._record_failure(question, said, getattr(error, "usage", None))
            return
        cost = self.prices.cost(question.model, reply.usage)
        if cost is None:
            self.recorder.lost(question, self._most_cost(question, submission))
        if reply.finish == "truncated" and _step(question) in submission.allowed:
            self.recorder.call(question, error=CUT_SHORT, usage=reply.usage, cost=cost)
            self.recorder.warn(
                "cut", "Replies that the budget cut short are not scored, and are asked again in full."
            )
            return
        self.recorder.call(question, reply=clean_reply(reply, self.redact), cost=cost)
        self.checks.check(question, reply)

    def _outcome(self, question: Question, sent: Json, result: Json) -> Reply:
        try:
            return self.api.outcome(sent, question.request, result)
        except LimitRefused as error:
            check_own_limit(question.model, question.request, error)
            raise

    def _do_without(self, wish: str, question: Question, error: str) -> None:
        """The trial stays open, so the next round asks it again."""
        self.recorder.call(question, error=error)
        if (wish, question.model) not in self.spared:
            self.spared.add((wish, question.model))
            self.recorder.note(wish, "", {"model": question.model})

    def _lower(self, question: Question, error: LimitRefused, refused: int, limit: int) -> None:
        """The trial stays open, so the next round asks it with the lower limit."""
        model, said = question.model, self.redact(str(error))
        self.recorder.call(question, error=said)
        if limit < self._limit(question):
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

    def _open(self, intent: Note) -> _Submission:
        token, steps, allowed = intent.data["token"], intent.data["steps"], intent.data.get("allowed", {})
        self.open[token] = _Submission(token, intent.at, steps, dict(self.limits), allowed, set(self.spared))
        return self.open[token]

    def _adopt(self, submission: _Submission, batch_id: str, news: str) -> None:
        submission.batch_id = batch_id
        self.recorder.note("batch_submitted", news, {"token": submission.token, "batch_id": batch_id})
        self.recorder.appender.sync()
        self.say(news)

    def _close(self, submission: _Submission, news: str, unaccounted: float = 0) -> None:
        del self.open[submission.token]
        self.recorder.note("batch_closed", news, {"token": submission.token, "unaccounted": unaccounted})
        self.say(news)
