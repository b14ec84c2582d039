"""Answering offline: prompts go out as lines, and answers come back as lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bve_core.errors import InputError
from bve_core.providers.access import Redactor
from bve_core.records import (
    SUBJECT,
    Arm,
    Call,
    Case,
    Corpus,
    Json,
    Mode,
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
from bve_core.runner.recorder import Question, Recorder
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


@dataclass(frozen=True)
class _Placed:
    answer: ImportedAnswer
    case: Case
    arm: Arm


def opening_prompts(corpus: Corpus, modes: Sequence[Mode], settings: Settings) -> Iterator[Json]:
    study = get_study(corpus.info.study)
    for case in corpus.cases:
        for mode in modes:
            request = first_request(study, case.shown, mode, settings)
            yield {"case_id": case.id, "mode": mode.name, "prompt": request.text, "prompt_hash": request.hash}


def awaited_prompts(journal: Journal) -> list[Json]:
    """The next turn or the judge's question, for each trial that waits for one."""
    with recording(journal) as recorder:
        return [
            {"case_id": case_id, "model": model, "mode": mode, "repeat": repeat, "role": question.role}
            | {"prompt": question.request.text, "prompt_hash": question.request.hash}
            for (case_id, model, mode, repeat), question in _awaited(journal, recorder)
        ]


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
        for journal in earlier:
            stored = placed.keys() & set(_fingerprints(journal))
            placed = {fingerprint: item for fingerprint, item in placed.items() if fingerprint not in stored}
            # An import that was killed while it was being scored is finished by importing it again.
            if stored:
                _score(journal, SILENT)
        if not placed:
            return Imported(None, None, 0, len(answers))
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


def continue_run(journal: Journal, answers: Sequence[ImportedAnswer]) -> Imported:
    """Adds answers to the prompts that `awaited_prompts` listed."""
    if journal.run.delivery != "import":
        raise InputError(f"{journal.run.name!r} was not imported. Finish it with `bve run --resume`.")
    with recording(journal) as recorder:
        awaited: dict[tuple[str, str, str, str], list[tuple[int, Question]]] = {}
        for (case_id, model, mode, repeat), question in _awaited(journal, recorder):
            awaited.setdefault((case_id, model, mode, question.request.hash), []).append((repeat, question))
        stored = {
            (line.call.prompt_hash, line.call.reply.text)
            for line in journal.lines()
            if line.call and line.call.reply
        }
        matched = []
        for answer in answers:
            if answer.prompt_hash is None or answer.reply is None:
                raise answer.error("needs `reply` and the `prompt_hash` that `bve prompts --run` gave")
            reply = clean_reply(answer.reply, Redactor(None))
            candidates = awaited.get((answer.case_id, answer.model, answer.mode, answer.prompt_hash), [])
            if found := next((pair for pair in candidates if answer.repeat in (None, pair[0])), None):
                candidates.remove(found)
                matched.append((found[1], reply))
            elif (answer.prompt_hash, reply.text) not in stored:
                raise answer.error(
                    "the run waits for no prompt with this case_id, model, mode, repeat and prompt_hash"
                )
        for question, reply in matched:
            recorder.call(question, reply=reply)
        advance(journal, recorder)
        return Imported(journal, recorder.state, len(matched), len(answers) - len(matched))


def _awaited(journal: Journal, recorder: Recorder) -> Iterator[tuple[tuple[str, str, str, int], Question]]:
    questions = {question.trial: question for question in advance(journal, recorder)}
    for trial in journal.trials():
        if question := questions.get(trial.number):
            case_id, mode = recorder.state.cases[trial.case].id, journal.run.arms[trial.arm].mode.name
            yield (case_id, question.model, mode, trial.repeat), question


def _score(journal: Journal, observer: Observer) -> RunState:
    with recording(journal, observer) as recorder:
        advance(journal, recorder, observer)
        return recorder.state


def _arm_key(arm: Arm) -> tuple[str, str, bool]:
    return arm.model, arm.mode.hash, arm.prompt_recorded


def _fingerprint(
    arm: Arm, settings: Settings, case_hash: str, repeat: int, text: str | None, latency: float | None
) -> str:
    """A latency tells a second run that said the same from the first one imported again."""
    timed = [] if latency is None else [latency]
    return content_hash([arm.model, arm.mode.name, settings.chosen(), case_hash, repeat, text, *timed])


def _fingerprints(journal: Journal) -> Iterator[str]:
    trials = {trial.number: trial for trial in journal.trials()}
    for call in (line.call for line in journal.lines()):
        if call and call.step == 0 and (trial := trials.get(call.trial)):
            arm, text = journal.run.arms[trial.arm], call.reply.text if call.reply else call.error
            yield _fingerprint(arm, journal.run.settings, trial.case, trial.repeat, text, call.latency)


def _place(
    answers: Sequence[ImportedAnswer], corpus: Corpus, results: Results, settings: Settings
) -> dict[str, _Placed]:
    study, modes, redact = get_study(corpus.info.study), available_modes(corpus.info, results), Redactor(None)
    cases = {case.id.casefold(): case for case in corpus.cases} | {case.id: case for case in corpus.cases}
    placed: dict[str, _Placed] = {}
    slots: dict[tuple[str, str, str, int], tuple[str, ImportedAnswer]] = {}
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
        text = answer.reply.text if answer.reply else answer.failure
        fingerprint = _fingerprint(arm, settings, case.hash, repeat, text, answer.latency)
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
