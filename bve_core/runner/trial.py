"""Playing one trial. Asks that the journal holds are replayed; only the rest are asked."""

import json
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import closing, suppress
from itertools import count
from typing import Any

from bve_core.providers import RULE, is_rule
from bve_core.providers.base import CallError
from bve_core.records import (
    JUDGE,
    SUBJECT,
    Arm,
    Case,
    Exchange,
    Json,
    Mode,
    Reply,
    Request,
    Run,
    Score,
    Settings,
    Trial,
)
from bve_core.registry import procedure_for
from bve_core.runner.limits import Stopped
from bve_core.runner.plan import cannot_resume
from bve_core.runner.recorder import Question, Recorder
from bve_core.runner.scoring import Played
from bve_core.study import Deferred, Procedure

Answerer = Callable[[Question], Awaitable[Reply]]


class Player:
    def __init__(self, run: Run, recorder: Recorder, answer: Answerer) -> None:
        self.run, self.recorder, self._answer = run, recorder, answer
        self.study = procedure_for(run.corpus)
        self._instruments = self.study.instruments(run.settings)
        self._baselines = self.study.baselines(run.corpus)

    async def play(self, trial: Trial) -> Played | None:
        """Makes the calls, and returns the trial if it is to be scored."""
        state, settings = self.recorder.state, self.run.settings
        case, arm = state.cases[trial.case], self.run.arms[trial.arm]
        exchanges: list[Exchange] = []
        asking, steps = SUBJECT, count()

        async def ask(request: Request, role: str = SUBJECT) -> Reply:
            nonlocal asking
            asking = role
            model = {SUBJECT: arm.model, JUDGE: settings.judge}.get(role) or role
            question = Question(trial.number, next(steps), role, model, request, arm.mode.name)
            exchanges.append(await self._exchange(question, case))
            return exchanges[-1].reply

        async def ask_about_answer(request: Request, role: str = SUBJECT) -> Reply:
            assert role != SUBJECT, "code that has seen the truth must not ask the subject"
            return await ask(request, role)

        waiting = False
        try:
            await self.study.play(case.shown, arm.mode, settings, ask)
            await self.study.examine(case, arm.mode, settings, tuple(exchanges), ask_about_answer)
        except (CallError, Deferred, Stopped) as error:
            if isinstance(error, CallError):
                self.recorder.warn(
                    f"failed {asking} {arm.model}", f"No reply from the {asking} for {arm.model}: {error}"
                )
            # Without its judge a trial still has an answer to score.
            waiting = asking == JUDGE
            if not waiting and isinstance(error, CallError):
                failure = Score(status="failed", detail={"error": str(error)})
                self.recorder.score(trial.number, self.study.scorer_version, failure)
            if not waiting or trial.number in state.waiting:
                return None

        return Played(trial.number, trial.arm, case, exchanges, waiting)

    async def _exchange(self, question: Question, case: Case) -> Exchange:
        role, request = question.role, question.request
        replies = self.recorder.state.replies[question.trial]
        # An ask that had no name when it was stored must not be paid for again, and count twice.
        stored = replies.get(question.key) or replies.get(question.step)
        if stored and stored.reply:
            if stored.role != role or stored.prompt_hash not in (None, request.hash):
                raise cannot_resume(self.run, f"the prompt for {case.id} changed")
            return Exchange(role=role, request=request if stored.prompt_hash else None, reply=stored.reply)
        if role in self._instruments:
            started = time.monotonic()
            reply = await self._instruments[role](request)
            self.recorder.call(question, reply=reply, latency=time.monotonic() - started, cost=0.0)
            return Exchange(role=role, request=request, reply=reply)
        if is_rule(question.model) and self.run.delivery != "import":
            verdict = self._baselines[question.model.removeprefix(f"{RULE}/")](
                case.shown, self.run.corpus.labels
            )
            reply = Reply(text=json.dumps({"verdict": verdict}), stop_reason="rule")
            self.recorder.call(question, reply=reply, cost=0.0, with_prompt=False)
            return Exchange(role=role, request=None, reply=reply)
        return Exchange(role=role, request=request, reply=await self._answer(question))


def score_trial(study: Procedure, run: Run, arm: Arm, case: Case, exchanges: list[Exchange]) -> Score:
    return study.score(case, run.corpus, arm.mode, run.settings, exchanges)


def first_request(study: Procedure, shown: Json, mode: Mode, settings: Settings) -> Request:
    return opening_requests(study, shown, mode, settings)[0]


def opening_requests(study: Procedure, shown: Json, mode: Mode, settings: Settings) -> list[Request]:
    """What a trial asks before it needs a reply: one request, or all those of a vote."""
    asked = []

    async def ask(request: Request, role: str = SUBJECT) -> Reply:
        asked.append(request)
        raise Deferred

    playing: Coroutine[Any, Any, None] = study.play(shown, mode, settings, ask)
    try:
        playing.send(None)
    except Deferred:
        return asked
    raise AssertionError("a study must ask before it waits for anything else")


def is_whole_trial(study: Procedure, case: Case, mode: Mode, settings: Settings, first: Exchange) -> bool:
    """Whether the study asks nothing more, once its first question has this reply."""
    replies = [first.reply]

    async def ask(request: Request, role: str = SUBJECT) -> Reply:
        if not replies:
            raise Deferred
        return replies.pop()

    async def trial() -> None:
        await study.play(case.shown, mode, settings, ask)
        await study.examine(case, mode, settings, (first,), ask)

    with closing(trial()) as playing, suppress(Deferred):
        try:
            playing.send(None)
        except StopIteration:
            return True
    return False
