"""Storing answers that were obtained elsewhere as a run."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bve_core.errors import InputError
from bve_core.importers.base import ImportedAnswer
from bve_core.providers.access import Redactor
from bve_core.records import (
    SUBJECT,
    Arm,
    Call,
    Case,
    Corpus,
    Reply,
    Run,
    Score,
    Settings,
    Trial,
    content_hash,
    storable,
)
from bve_core.registry import procedure_for, study_for
from bve_core.runner.calls import clean_reply
from bve_core.runner.execute import SILENT, Observer, advance, recording
from bve_core.runner.plan import available_modes, default_name, pick_mode, versions
from bve_core.runner.recorder import Question
from bve_core.runner.state import RunState
from bve_core.runner.trial import first_request
from bve_core.store.journal import Journal, Line, Prompt, Scored
from bve_core.store.jsonl import now
from bve_core.store.results import Results


@dataclass(frozen=True)
class Imported:
    journal: Journal | None
    """None when every answer was already stored."""
    state: RunState | None
    added: int
    known: int


class _Fingerprint(NamedTuple):
    arm: str
    trial: str
    answer: str
    failed: bool


@dataclass(frozen=True)
class _Placed:
    answer: ImportedAnswer
    case: Case
    arm: Arm


def import_answers(
    answers: Sequence[ImportedAnswer],
    corpus: Corpus,
    results: Results,
    *,
    settings: Settings,
    name: str | None = None,
    note: str | None = None,
    observer: Observer = SILENT,
) -> Imported:
    """Every line is checked before any is stored. Answers that an earlier import holds are passed over."""
    procedure_for(corpus.info).instruments(settings)
    placed = _place(answers, corpus, results, settings)
    with results.lock("imports"):
        earlier = [
            j
            for j in results.own_journals()
            if j.run.delivery == "import" and j.run.corpus.name == corpus.info.name
        ]
        further_repeats, mended = False, 0
        for journal in earlier:
            held = dict(_fingerprints(journal))
            # Dropping the answers that a second run happened to repeat would leave only those that changed.
            run_again = _arms_run_again(placed, held)
            further_repeats |= bool(run_again)
            failed = {known.trial: number for known, number in held.items() if known.failed}
            same_run = [new for new in placed if new.arm not in run_again]
            stored = [placed.pop(new) for new in same_run if new in held]
            late = {
                failed[new.trial]: placed.pop(new)
                for new in same_run
                if new in placed and new.trial in failed and not new.failed
            }
            # This also finishes an import that was killed while it was being scored.
            if stored or late:
                _score(journal, SILENT, late)
                mended += len(late)
        if mended:
            observer.on_news(f"{mended:,} answers replace failed trials of an earlier import.")
        if not placed:
            return Imported(None, None, mended, len(answers) - mended)
        if further_repeats:
            observer.on_warning(
                "An earlier import has other replies for these trials, so both count, as repeats."
            )
        run_id = content_hash([corpus.info.name, sorted(placed)])[:12]
        arms = {_arm_key(item.arm): item.arm for item in placed.values()}
        run = Run(
            id=run_id,
            name=name or default_name("import", run_id),
            created=now(),
            corpus=corpus.info,
            arms=tuple(arms.values()),
            settings=settings,
            planned=len(placed),
            delivery="import",
            obtained=" ".join(filter(None, ["Answered elsewhere and imported.", note])),
            versions=versions(),
        )
        journal = results.create(run, _lines(run, list(placed.values())))
    return Imported(
        journal, _score(journal, observer, {}), len(placed) + mended, len(answers) - len(placed) - mended
    )


def _score(journal: Journal, observer: Observer, late: Mapping[int, _Placed]) -> RunState:
    """`late` holds answers to trials that had failed."""
    run = journal.run
    with recording(journal, observer) as recorder:
        for number, item in late.items():
            request = first_request(procedure_for(run.corpus), item.case.shown, item.arm.mode, run.settings)
            question = Question(number, 0, SUBJECT, item.arm.model, request)
            answer = item.answer
            recorder.call(
                question, reply=answer.reply, latency=answer.latency, with_prompt=item.arm.prompt_recorded
            )
        advance(journal, recorder, observer)
        return recorder.state


def _arm_key(arm: Arm) -> tuple[str, str, bool]:
    return arm.model, arm.mode.hash, arm.prompt_recorded


def _fingerprint(
    arm: Arm, settings: Settings, case_hash: str, repeat: int, reply: Reply | None, latency: float | None
) -> _Fingerprint:
    """A latency tells a second run that said the same from the first one imported again."""
    row = content_hash([arm.model, arm.mode.name, settings.chosen()])
    return _Fingerprint(
        row, f"{row} {case_hash} {repeat}", content_hash([reply and reply.text, latency]), reply is None
    )


def _arms_run_again(given: Iterable[_Fingerprint], held: Collection[_Fingerprint]) -> set[str]:
    answered = {known.trial for known in held if not known.failed}
    return {new.arm for new in given if new.trial in answered and not new.failed and new not in held}


def _fingerprints(journal: Journal) -> Iterator[tuple[_Fingerprint, int]]:
    trials = {trial.number: trial for trial in journal.trials()}
    for call in (line.call for line in journal.lines()):
        if call and call.step == 0 and (trial := trials.get(call.trial)):
            arm = journal.run.arms[trial.arm]
            yield (
                _fingerprint(arm, journal.run.settings, trial.case, trial.repeat, call.reply, call.latency),
                trial.number,
            )


def _place(
    answers: Sequence[ImportedAnswer], corpus: Corpus, results: Results, settings: Settings
) -> dict[_Fingerprint, _Placed]:
    study, modes, redact = study_for(corpus.info), available_modes(corpus.info, results), Redactor(None)
    cases = {case.id.casefold(): case for case in corpus.cases} | {case.id: case for case in corpus.cases}
    placed: dict[_Fingerprint, _Placed] = {}
    slots: dict[tuple[str, str, str, int], tuple[_Fingerprint, ImportedAnswer]] = {}
    for answer in answers:
        case = cases.get(answer.case_id) or cases.get(answer.case_id.casefold())
        if case is None:
            raise answer.error(
                f"the corpus {corpus.info.name!r} has no case {answer.case_id!r}; check --cases"
            )
        try:
            mode = (
                study.foreign_mode(corpus.info, answer.mode, answer.asked)
                if answer.asked
                else pick_mode(answer.mode, modes)
            )
        except InputError as error:
            raise answer.error(str(error)) from None
        if answer.prompt_hash and answer.prompt_hash != first_request(study, case.shown, mode, settings).hash:
            raise answer.error(
                f"prompt_hash differs from that of today's {mode.name} prompt for {case.id}: "
                "the case, mode or settings changed"
            )
        if answer.reply:
            answer = replace(answer, reply=clean_reply(answer.reply, redact))
        else:
            answer = replace(answer, failure=storable(redact(answer.failure)))
        arm = Arm(model=storable(answer.model), mode=mode, prompt_recorded=answer.prompt_hash is not None)
        repeat = answer.repeat or 0
        fingerprint = _fingerprint(arm, settings, case.hash, repeat, answer.reply, answer.latency)
        slot = (case.id, arm.model, mode.name, repeat)
        first, other = slots.setdefault(slot, (fingerprint, answer))
        # A call that failed and was made again is one trial.
        if first != fingerprint and answer.reply is None:
            continue
        if first != fingerprint and other.reply is None:
            del placed[first]
            slots[slot] = (fingerprint, answer)
        elif first != fingerprint:
            raise answer.error(
                f"a second answer for this case, model and mode (see {other.where}); "
                "give each its own `repeat`"
            )
        placed.setdefault(fingerprint, _Placed(answer, case, arm))
    return placed


def _lines(run: Run, placed: Sequence[_Placed]) -> Iterator[Line]:
    study = procedure_for(run.corpus)
    positions = {_arm_key(arm): position for position, arm in enumerate(run.arms)}
    yield from (Line(case=case) for case in {item.case.hash: item.case for item in placed}.values())
    for number, item in enumerate(placed):
        position, repeat = positions[_arm_key(item.arm)], item.answer.repeat or 0
        yield Line(trial=Trial(number=number, arm=position, case=item.case.hash, repeat=repeat))
    written = set()
    for number, item in enumerate(placed):
        answer = item.answer
        if answer.prompt_hash and answer.prompt_hash not in written:
            written.add(answer.prompt_hash)
            request = first_request(study, item.case.shown, item.arm.mode, run.settings)
            yield Line(prompt=Prompt(hash=request.hash, request=request))
        error = None if answer.reply else answer.failure
        yield Line(
            call=Call(
                trial=number,
                step=0,
                attempt=1,
                role=SUBJECT,
                model=item.arm.model,
                at=run.created,
                prompt_hash=answer.prompt_hash,
                reply=answer.reply,
                error=error,
                latency=answer.latency,
            )
        )
        if error:
            failure = Score(status="failed", detail={"error": error})
            yield Line(scored=Scored(trial=number, version=study.scorer_version, score=failure))
