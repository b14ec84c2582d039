"""Storing answers that were obtained elsewhere as a run."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bve_core.errors import InputError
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
)
from bve_core.runner.answer_files import ImportedAnswer
from bve_core.runner.calls import clean_reply
from bve_core.runner.execute import SILENT, Observer, advance, recording
from bve_core.runner.plan import available_modes, default_name, pick_mode, versions
from bve_core.runner.state import RunState
from bve_core.runner.trial import first_request
from bve_core.store.journal import Journal, Line, Prompt, Scored
from bve_core.store.jsonl import now, storable
from bve_core.store.results import Results
from bve_core.studies import get_study


@dataclass(frozen=True)
class Imported:
    journal: Journal | None
    """None when every answer was already stored."""
    state: RunState | None
    added: int
    known: int


class _Fingerprint(NamedTuple):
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
    get_study(corpus.info.study).instruments(settings)
    placed = _place(answers, corpus, results, settings)
    with results.lock("imports"):
        earlier = [
            j
            for j in results.own_journals()
            if j.run.delivery == "import" and j.run.corpus.name == corpus.info.name
        ]
        further_repeats = False
        for journal in earlier:
            held = set(_fingerprints(journal))
            # Dropping the answers that a second run happened to repeat would leave only those that changed.
            if _is_another_run(placed.keys(), held):
                further_repeats = True
                continue
            stored = placed.keys() & held
            placed = {fingerprint: item for fingerprint, item in placed.items() if fingerprint not in stored}
            # An import that was killed while it was being scored is finished by importing it again.
            if stored:
                _score(journal, SILENT)
        if not placed:
            return Imported(None, None, 0, len(answers))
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
    return Imported(journal, _score(journal, observer), len(placed), len(answers) - len(placed))


def _score(journal: Journal, observer: Observer) -> RunState:
    with recording(journal, observer) as recorder:
        advance(journal, recorder, observer)
        return recorder.state


def _arm_key(arm: Arm) -> tuple[str, str, bool]:
    return arm.model, arm.mode.hash, arm.prompt_recorded


def _fingerprint(
    arm: Arm, settings: Settings, case_hash: str, repeat: int, reply: Reply | None, latency: float | None
) -> _Fingerprint:
    """A latency tells a second run that said the same from the first one imported again."""
    trial = content_hash([arm.model, arm.mode.name, settings.chosen(), case_hash, repeat])
    return _Fingerprint(trial, content_hash([reply and reply.text, latency]), reply is None)


def _is_another_run(given: Iterable[_Fingerprint], held: set[_Fingerprint]) -> bool:
    answered = {known.trial for known in held if not known.failed}
    return any(new.trial in answered and not new.failed and new not in held for new in given)


def _fingerprints(journal: Journal) -> Iterator[_Fingerprint]:
    trials = {trial.number: trial for trial in journal.trials()}
    for call in (line.call for line in journal.lines()):
        if call and call.step == 0 and (trial := trials.get(call.trial)):
            arm = journal.run.arms[trial.arm]
            yield _fingerprint(arm, journal.run.settings, trial.case, trial.repeat, call.reply, call.latency)


def _place(
    answers: Sequence[ImportedAnswer], corpus: Corpus, results: Results, settings: Settings
) -> dict[_Fingerprint, _Placed]:
    study, modes, redact = get_study(corpus.info.study), available_modes(corpus.info, results), Redactor(None)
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
            mode = answer.foreign_mode or pick_mode(answer.mode, modes)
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
    study = get_study(run.corpus.study)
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
