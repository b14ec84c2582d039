"""An Inspect AI log, as cases and answers."""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bve_core.answers import kind_for
from bve_core.answers.label import find_label, match_label
from bve_core.answers.lettering import lettering, relettered
from bve_core.answers.options import options_of
from bve_core.errors import InputError
from bve_core.importers.base import ImportedAnswer, Importer, OwnCases, Told, Way
from bve_core.importers.inspect import replies, scores
from bve_core.importers.inspect.cases import (
    MOST_LISTED,
    Questions,
    accepted_answers,
    choices,
    in_table,
    right_letters,
    written_case,
)
from bve_core.importers.inspect.log import Log, Sample, is_inspect_log, read_log
from bve_core.inputs.ids import natural_order
from bve_core.records import Case, Corpus, CorpusInfo, Grade, Json, KindName, Labels, content_hash
from bve_core.store.arms import INSPECT

# How calls were delivered changes no answer, so it makes no other mode.
_DELIVERY = {"max_connections", "adaptive_connections", "max_retries", "timeout", "attempt_timeout", "batch"}
_JUDGE = re.compile("graded|grader|judge")
_LONGEST_ANSWER = 80
"""Longer targets are rubrics or model solutions."""


class InspectLog(Importer):
    recognises = staticmethod(is_inspect_log)
    has_prompts = True
    way: Way

    def __init__(self, path: Path, told: Told) -> None:
        super().__init__(path, told)
        if told.columns:
            raise InputError.at(path, None, "an Inspect log has no columns; leave out --map")
        self._log = log = read_log(path)
        if not log.samples:
            raise InputError.at(path, None, "the log holds no samples; was it written with --no-log-samples?")
        self._samples = log.samples
        self._samples.sort(key=lambda sample: (sample.epoch, natural_order(sample.id)))
        self._distinct = list({sample.id: sample for sample in self._samples}.values())
        self._questions = Questions(self._distinct)
        self._column, self.remarks = scores.choose(log, path, told.scorer)
        target_length = median(len(next(iter(accepted_answers(s)), "")) for s in self._distinct)
        self._is_judged = bool(_JUDGE.search(str(self._column))) or target_length > _LONGEST_ANSWER
        task = log.eval.task.rpartition("/")[2]
        self.way = Way(
            log.eval.dataset.name or task,
            told.model or log.eval.model,
            told.mode or task,
            _asked(log, self._questions.examples),
            _particulars(log, self._questions.examples),
        )
        grades = f", with the grades of its scorer {self._column}" if self._column else ""
        unfinished = f" Its status is {log.status}, so samples may be missing." * (log.status != "success")
        self.origin = f"From an Inspect AI log of the task {log.eval.task}{grades}.{unfinished}"

    def cases(self) -> OwnCases | None:
        if self.told.cases_named:
            return None
        cases = [
            written_case(sample, self._questions.inputs(sample), self.path, graded=bool(self._column))
            for sample in self._distinct
        ]
        rounds = {(self.way.model, self.way.mode, 0): range(len(cases))}
        return OwnCases(str(self.path), self.way.corpus, (), cases, rounds, self._kind())

    def answers(self, corpus: Corpus) -> Iterator[ImportedAnswer]:
        way, log, named = self.way, self._log, self.told.cases_named
        rows = {sample.id: row for row, sample in enumerate(self._distinct)}
        cases = in_table(self._distinct, self._questions, corpus, self.path) if named else {}
        for sample in self._samples:
            case = cases.get(sample.id)
            answer = ImportedAnswer(
                f"{self.path}, sample {sample.id}",
                case.id if case else sample.id,
                way.model,
                way.mode,
                sample.epoch - 1,
                None,
                None,
                asked=way.asked,
                prompt=replies.prompt_of(sample),
                row=None if case else rows[sample.id],
            )
            known: Json = {
                "grade": self._grade(sample, corpus.info.labels),
                "origin": sample.uuid or content_hash([log.eval.run_id, sample.id, sample.epoch]),
            }
            if case:
                known |= _in_terms_of(case, corpus.info, sample, known["grade"], answer)
            if failure := self._failure(sample):
                yield answer._replace(failure=failure)
            else:
                reply = replies.reply_of(sample, log.eval.model).model_copy(update=known)
                yield answer._replace(reply=reply, latency=replies.seconds_of(sample, log.eval.model))

    def _kind(self) -> KindName | None:
        if all(map(right_letters, self._distinct)):
            is_one_letter = (
                len(right_letters(s)) == 1 and len(choices(s)) <= MOST_LISTED for s in self._distinct
            )
            return "choice" if all(is_one_letter) else "text"
        is_numeric = self._column and scores.options(self._log, self._column).get("numeric")
        return "number" if is_numeric else None

    def _grade(self, sample: Sample, labels: Labels) -> Grade | None:
        if not self._column or (right := self._column.is_right(sample)) is None:
            return None
        found = ((sample.scores or {})[self._column.scorer].answer or "").strip()
        # Scorers that extract nothing record the whole reply.
        is_whole = found.casefold() == sample.output.text.strip().casefold()
        answer = None if is_whole else found or None
        if labels.names and not (right or answer):
            answer = scores.label_found(self._log, self._column, sample.output.text, labels)
        return Grade(by=f"Inspect's {self._column}", right=right, answer=answer, judged=self._is_judged)

    def _failure(self, sample: Sample) -> str | None:
        """Inspect's accuracy is over the samples that have a score, with or without a reply."""
        if self._column and self._column.is_right(sample) is not None:
            return None
        if sample.error:
            return sample.error.message or "The sample ended with an error."
        if self._column:
            return f"Inspect's {self._column} gave this sample no score, and leaves it out."
        return None if sample.output.choices or sample.limit else "The log holds no reply."


def _in_terms_of(
    case: Case, corpus: CorpusInfo, sample: Sample, grade: Grade | None, answer: ImportedAnswer
) -> Json:
    """What a reply needs in order to be read against a case of --cases. Its target must be the case's."""
    offered, targets, known = choices(sample), accepted_answers(sample), dict[str, object]()
    expected: list[str | None]
    if corpus.answers.kind == "label":
        labels = corpus.labels
        named = {n: find_label(n, labels.names) or match_label(text, labels) for n, text in offered.items()}
        expected = [named.get(t) or find_label(t, labels.names) or labels.aliases.get(t) for t in targets]
        if grade and (label := named.get(grade.answer or "")) and label != grade.answer:
            # The reply gives a letter, where our reading seeks a label.
            known["grade"] = grade.model_copy(update={"answer": label, "judged": True})
    else:
        options = options_of(case.shown) if offered else {}
        known["letters"] = letters = lettering(offered, options)
        expected = [kind_for(corpus, options).canonical(relettered(t, letters)) for t in targets]
    kind = kind_for(corpus)
    if targets and case.expected and not any(e and kind.equal(e, case.expected) for e in expected):
        raise answer.error(f"its target is {targets[0]!r}, but {case.id} expects {case.expected!r}")
    return known


def _asked(log: Log, examples: list[str]) -> Json:
    """Logs whose solvers, settings or examples differ are different modes."""
    config = log.eval.model_generate_config | log.plan.config
    asked: Json = {
        "task_args": log.eval.task_args,
        "steps": [[step.get("solver"), step.get("params")] for step in log.plan.steps],
        "config": {key: value for key, value in sorted(config.items()) if key not in _DELIVERY},
    }
    return {INSPECT: content_hash(asked | ({"examples": examples} if examples else {}))}


def _particulars(log: Log, examples: list[str]) -> str:
    passed = [f"{name}={value}" for name, value in (log.eval.task_args_passed or {}).items()]
    solvers = [str(step.get("solver")).rpartition("/")[2] for step in log.plan.steps]
    words = passed or [name for name in solvers if name != "generate"] or ["few_shot"] * bool(examples)
    return re.sub(r"[^\w=.]+", "-", "-".join(words))[:40]
