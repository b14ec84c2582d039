"""Storing answers that were obtained elsewhere as a run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from typing import NamedTuple

from bve_core.importers.base import is_foreign
from bve_core.intake.disagreements import Disagreements
from bve_core.intake.overlap import Given, Overlap
from bve_core.intake.placing import Placed, Placer
from bve_core.records import SUBJECT, Call, Exchange, Run, Score, Trial
from bve_core.registry import procedure_for
from bve_core.runner.execute import Observer, advance, recording
from bve_core.runner.plan import default_name, versions
from bve_core.runner.state import RunState
from bve_core.runner.trial import is_whole_trial, score_trial
from bve_core.store.earlier import EarlierRun
from bve_core.store.journal import Journal, Line, Prompt, Scored
from bve_core.store.jsonl import now
from bve_core.store.naming import as_chosen
from bve_core.store.results import Results


@dataclass(frozen=True)
class Imported:
    journal: Journal | None
    """None when every answer was already stored."""
    state: RunState | None
    added: int
    known: int


class Provenance(NamedTuple):
    name: str | None
    note: str
    source: str | None


def store_new(
    answers: Placer, overlap: Overlap, results: Results, provenance: Provenance, observer: Observer
) -> tuple[Journal, RunState]:
    """Each trial is scored as it is written, so that no reply is kept in memory."""
    name, note, source = provenance
    stored = [journal.run for journal in results.scan()[0]]
    run_id, names = _run_id(answers, overlap.new, {run.id for run in stored}), {run.name for run in stored}
    # A correction is the same command again, with the same --name.
    if name in names and overlap.replaces:
        name = next(f"{name}-{n}" for n in count(2) if f"{name}-{n}" not in names)
    run = Run(
        id=run_id,
        name=name or default_name("import", run_id),
        created=now(),
        corpus=answers.corpus.info if source else as_chosen(answers.corpus.info),
        arms=tuple({id(answer.arm): answer.arm for answer in overlap.new}.values()),
        settings=answers.settings,
        planned=len(overlap.new),
        delivery="import",
        obtained=" ".join(filter(None, ["Answered elsewhere and imported.", note])),
        source=source,
        replaces=tuple(overlap.replaces),
        versions=versions(),
    )
    state = RunState(["pending"] * run.planned)
    disagreements = Disagreements(run, answers.file, any(answer.repeat for answer in overlap.new))

    def lines() -> Iterator[Line]:
        yield from _plan(run, overlap.new)
        observer.on_start(0, run.planned)
        trials = {answer.number: trial for trial, answer in enumerate(overlap.new)}
        for line in _answers(run, answers, trials, state, disagreements):
            if line.scored:
                observer.on_trial(state)
            yield line

    journal = results.create(run, lines())
    if disagreements.count:
        observer.on_news(disagreements.text())
    if "pending" not in state.statuses:
        return journal, state
    with recording(journal, observer) as recorder:
        advance(journal, recorder, observer)
        return journal, recorder.state


def mend(earlier: EarlierRun, answers: Placer, late: Mapping[int, int]) -> None:
    """Adds answers to trials that had failed, and finishes an import that was stopped while it ran code."""
    with recording(earlier.journal) as recorder:
        for line in _answers(earlier.run, answers, late, recorder.state) if late else ():
            recorder.appender.append(line)
            if line.call and line.call.reply:
                recorder.state.add_call(line.call)
        if recorder.state.open_count():
            advance(earlier.journal, recorder)


def _run_id(answers: Placer, new: Sequence[Given], taken: set[str]) -> str:
    """The same on every machine, so that two people's imports of a file are one run."""
    digest = sha256(f"{answers.corpus.info.model_dump_json()} {answers.settings.chosen()}".encode())
    for answer in new:
        arm = answer.arm
        digest.update(
            f"{arm.model} {arm.mode.hash} {answer.case.hash} {answer.repeat} {answer.digest!r}".encode()
        )
    while digest.hexdigest()[:12] in taken:
        digest.update(b"again")
    return digest.hexdigest()[:12]


def _plan(run: Run, new: Sequence[Given]) -> Iterator[Line]:
    positions = {id(arm): position for position, arm in enumerate(run.arms)}
    yield from (Line(case=case) for case in {answer.case.hash: answer.case for answer in new}.values())
    for number, answer in enumerate(new):
        position = positions[id(answer.arm)]
        yield Line(trial=Trial(number=number, arm=position, case=answer.case.hash, repeat=answer.repeat))


def _answers(
    run: Run,
    answers: Placer,
    trials: Mapping[int, int],
    state: RunState,
    disagreements: Disagreements | None = None,
) -> Iterator[Line]:
    """`trials` has the trial of each answer that is wanted."""
    version = procedure_for(run.corpus).scorer_version
    for number, placed in enumerate(answers):
        if (trial := trials.get(number)) is None:
            continue
        answer, prompt = placed.answer, placed.prompt
        if prompt and prompt.hash not in state.prompts:
            state.prompts.add(prompt.hash)
            yield Line(prompt=Prompt(hash=prompt.hash, request=prompt))
        call = Call(
            trial=trial,
            step=0,
            attempt=state.attempts[trial][0] + 1 if trial in state.attempts else 1,
            role=SUBJECT,
            model=placed.arm.model,
            at=run.created,
            prompt_hash=prompt.hash if prompt else None,
            reply=answer.reply,
            error=None if answer.reply else answer.failure,
            latency=answer.latency,
            cost=answer.cost,
            name=prompt.name if prompt else "",
        )
        yield Line(call=call)
        if score := _score(run, placed):
            scored = Scored(trial=trial, version=version, score=score)
            state.add_score(scored)
            if disagreements:
                disagreements.add(placed, score)
            yield Line(scored=scored)


def _score(run: Run, placed: Placed) -> Score | None:
    """None where the trial goes on: to another turn, a judge or a sandbox."""
    answer, case, arm, prompt = placed
    if answer.reply is None:
        return Score(status="failed", detail={"error": answer.failure})
    study, exchange = procedure_for(run.corpus), Exchange(role=SUBJECT, request=prompt, reply=answer.reply)
    if is_foreign(arm.mode) or is_whole_trial(study, case, arm.mode, run.settings, exchange):
        return score_trial(study, run, arm, case, [exchange])
    return None
