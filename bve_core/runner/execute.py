"""Playing the open trials of a run, many at once."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bve_core.errors import InputError
from bve_core.providers.access import Access
from bve_core.records import SUBJECT, Reply, Score, Trial
from bve_core.registry import procedure_for
from bve_core.runner.budget import standing_budget, stop_at_budget
from bve_core.runner.calls import LiveCalls
from bve_core.runner.estimate import estimate_rest
from bve_core.runner.lanes import Lane, Sites
from bve_core.runner.plan import cannot_resume
from bve_core.runner.recorder import Question, Recorder
from bve_core.runner.retries import deadline
from bve_core.runner.scoring import Played, Scoring
from bve_core.runner.state import RunState
from bve_core.runner.trial import Answerer, Player, first_request
from bve_core.store.journal import Journal
from bve_core.study import Deferred

# An estimate is rough, so a budget may run out unless it covers this many times as much.
_SAFE_MARGIN = 2
# Trials of several calls that are under way when it runs out stay unfinished.
_MOST_UNFINISHED = 1 / 4


@dataclass(frozen=True)
class Observer:
    on_start: Callable[[int, int], None] = lambda done, planned: None
    on_trial: Callable[[RunState], None] = lambda state: None
    on_warning: Callable[[str], None] = lambda text: None
    on_news: Callable[[str], None] = lambda text: None
    on_silence: Callable[[str], None] = lambda text: None
    """Told when calls have long been without a reply, and with an empty text when none is."""


SILENT = Observer()


@contextmanager
def recording(journal: Journal, observer: Observer = SILENT) -> Iterator[Recorder]:
    """Holds the run's lock, so that two processes never pay for one trial."""
    with journal.appending() as appender:
        yield Recorder(appender, RunState.read(journal), observer.on_warning)


def execute(
    journal: Journal,
    access: Access,
    *,
    budget: float | None = None,
    timeout: float | None = None,
    observer: Observer = SILENT,
) -> RunState:
    """Finishes a run with live calls."""

    async def live(recorder: Recorder, budget: float | None) -> None:
        sites = Sites(journal.run, access)
        lanes = _lanes(journal, recorder.state, sites)
        calls = LiveCalls(recorder, journal.run, access, sites, budget, deadline(timeout))
        watcher = asyncio.create_task(calls.retries.watch(observer.on_silence))
        try:
            await _play_open(
                journal, recorder, calls, lanes, observer, calls.stopping, lambda: calls.budget.reached
            )
        finally:
            watcher.cancel()
            await calls.close()
        calls.checks.conclude()
        if calls.budget.reached and budget is not None:
            stop_at_budget(recorder, budget)

    with recording(journal, observer) as recorder:
        check_prompts(journal, recorder.state)
        for model, server in access.chosen.items():
            if server.address != journal.run.server_of(model):
                recorder.note("moved", f"Resumed with {model} at {server.address}.")
        run_to_end(live(recorder, standing_budget(journal, recorder, budget)))
        return recorder.state


def advance(journal: Journal, recorder: Recorder, observer: Observer = SILENT) -> list[Question]:
    """Plays each open trial as far as its stored replies go, and returns what must be asked next."""
    questions = []

    async def defer(question: Question) -> Reply:
        questions.append(question)
        raise Deferred

    lanes = [Lane(range(len(journal.run.arms)))]
    run_to_end(_play_open(journal, recorder, defer, lanes, observer, asyncio.Event(), lambda: False))
    return sorted(questions, key=lambda question: question.trial)


def run_to_end(work: Coroutine[Any, Any, None]) -> None:
    """A notebook already runs an event loop, so there the work gets a thread."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        loop = asyncio.new_event_loop()
        task = loop.create_task(work)
        try:
            with ThreadPoolExecutor(1) as thread:
                try:
                    return thread.submit(loop.run_until_complete, task).result()
                finally:
                    loop.call_soon_threadsafe(task.cancel)
        finally:
            loop.close()
    asyncio.run(work)


def _lanes(journal: Journal, state: RunState, sites: Sites) -> list[Lane]:
    """Where the budget may run out, what it buys must be whole trials, on the same cases for all models."""
    if state.budget is None:
        return sites.lanes(in_step=False)
    rest, left = estimate_rest(journal), state.budget - state.spent - state.unaccounted
    if _SAFE_MARGIN * rest.dollars <= max(left, 0):
        return sites.lanes(in_step=False)
    [lane] = sites.lanes(in_step=True)
    if rest.calls <= rest.trials:
        return [lane]
    affordable = rest.trials * left / rest.dollars
    return [Lane(lane.arms, max(1, min(lane.width, int(affordable * _MOST_UNFINISHED))))]


async def _play_open(
    journal: Journal,
    recorder: Recorder,
    answer: Answerer,
    lanes: Sequence[Lane],
    observer: Observer,
    stopping: asyncio.Event,
    out_of_money: Callable[[], bool],
) -> None:
    state, player = recorder.state, Player(journal.run, recorder, answer)
    errors: list[InputError] = []

    @contextmanager
    def stopping_on_error() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            # Calls in flight are paid for, so they are left to arrive.
            errors.append(error)
            stopping.set()

    def record(played: Played, score: Score | None) -> None:
        with stopping_on_error():
            score = score or played.score(journal.run)
            recorder.score(played.trial, player.study.scorer_version, score, waiting=played.waiting)
        observer.on_trial(state)

    scoring = Scoring(journal.run, record)

    def workers(lane: Lane) -> list[Coroutine[Any, Any, None]]:
        its_own = (trial for trial in journal.trials() if trial.arm in lane.arms)
        trials = (trial for trial in its_own if state.is_open(trial.number) and trial.case in state.cases)
        return [work(trials) for _ in range(lane.width)]

    async def work(trials: Iterator[Trial]) -> None:
        for trial in trials:
            if stopping.is_set() or out_of_money():
                return
            with stopping_on_error():
                if played := await player.play(trial):
                    scoring.add(played)
                else:
                    observer.on_trial(state)
            # Rules never wait, and Ctrl-C is delivered only at a wait.
            await asyncio.sleep(0)

    observer.on_start(journal.run.planned - state.open_count(), journal.run.planned)
    try:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(scoring.meanwhile(state.open_count(), sum(lane.width for lane in lanes)))
            await asyncio.wait([tasks.create_task(worker) for lane in lanes for worker in workers(lane)])
            scoring.close()
    finally:
        scoring.score_rest()
    if errors:
        raise errors[0]


def check_prompts(journal: Journal, state: RunState) -> None:
    """A release can lay a prompt out anew with no change to the mode, so one prompt is rebuilt."""
    calls = (line.call for line in journal.lines() if line.call) if state.prompts else ()
    call = next((c for c in calls if c.prompt_hash and (c.step, c.role) == (0, SUBJECT)), None)
    trial = next((trial for trial in journal.trials() if trial.number == call.trial), None) if call else None
    if call and trial and trial.case in state.cases:
        run = journal.run
        shown, mode = state.cases[trial.case].shown, run.arms[trial.arm].mode
        if first_request(procedure_for(run.corpus), shown, mode, run.settings).hash != call.prompt_hash:
            raise cannot_resume(run, "the prompt changed")
