"""Answering offline: the prompts that go out, and the later turns that come back."""

from collections.abc import Iterator, Sequence

from bve_core.errors import InputError
from bve_core.importers.base import ImportedAnswer, is_foreign
from bve_core.intake.imported_run import Imported
from bve_core.providers.redaction import Redactor
from bve_core.records import (
    Corpus,
    Json,
    Mode,
    Request,
    Settings,
)
from bve_core.registry import procedure_for
from bve_core.runner.calls import clean_reply
from bve_core.runner.execute import advance, recording
from bve_core.runner.recorder import Question, Recorder
from bve_core.runner.trial import first_request
from bve_core.store.journal import Journal


def opening_prompts(corpus: Corpus, modes: Sequence[Mode], settings: Settings) -> Iterator[Json]:
    study = procedure_for(corpus.info)
    for case in corpus.cases:
        for mode in modes:
            request = first_request(study, case.shown, mode, settings)
            yield {"case_id": case.id, "mode": mode.name} | _to_send(request)


def awaited_prompts(journal: Journal) -> list[Json]:
    """The next turn or the judge's question, for each trial that waits for one."""
    with recording(journal) as recorder:
        return [
            {"case_id": case_id, "model": model, "mode": mode, "repeat": repeat, "role": question.role}
            | _to_send(question.request)
            for (case_id, model, mode, repeat), question in _awaited(journal, recorder)
        ]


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
            reply = clean_reply(answer.reply, Redactor())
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
    questions = advance(journal, recorder)
    waiting = {question.trial for question in questions}
    trials = {trial.number: trial for trial in journal.trials() if trial.number in waiting}
    for question in questions:
        trial = trials[question.trial]
        # Another tool's prompt is not ours to hand out.
        if not is_foreign(mode := journal.run.arms[trial.arm].mode):
            yield (recorder.state.cases[trial.case].id, question.model, mode.name, trial.repeat), question


def _to_send(request: Request) -> Json:
    """`prompt` is all of the text. What an API takes apart from it is listed too."""
    line: Json = {"ask": request.name} if request.name else {}
    line |= {"prompt": request.text, "prompt_hash": request.hash}
    if request.system:
        turns = [{"role": message.role, "content": message.text} for message in request.messages]
        line |= {"system": request.system, "messages": turns}
    return line | request.model_dump(include={"effort", "params"}, exclude_defaults=True)
