"""The importer for lm-evaluation-harness."""

import math
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from bve_core.errors import InputError
from bve_core.importers.base import ImportedAnswer, Importer, OwnCases, Told, Way
from bve_core.importers.lm_eval.questions import category_of
from bve_core.importers.lm_eval.samples import Sample, read_samples
from bve_core.importers.lm_eval.scorers import choose
from bve_core.importers.lm_eval.setup import Setup, TaskConfig, find_output, is_lm_eval
from bve_core.importers.lm_eval.task import Task
from bve_core.importers.table.rows import UNNAMED
from bve_core.inputs.spool import Spool
from bve_core.records import Corpus, content_hash
from bve_core.store.arms import TOOL


class LmEvalLog(Importer):
    recognises = staticmethod(is_lm_eval)
    has_prompts = True
    way: Way

    def __init__(self, path: Path, told: Told) -> None:
        super().__init__(path, told)
        self._output = output = find_output(path)
        self._setup = setup = output.setup or Setup()
        self._configs = {task: setup.configs.get(task, TaskConfig()) for task in output.files}
        samples = {
            task: Spool(read_samples(file, self._configs[task].filters if output.setup else ()))
            for task, file in output.files.items()
        }
        lower_is_better = {
            metric
            for task in samples
            for metric, higher in setup.higher_is_better.get(task, {}).items()
            if higher is False
        }
        self._scorer, self._others = choose(chain(*samples.values()), told.scorer, lower_is_better, path)
        for task, lines in samples.items():
            if not any(sample.filter == self._scorer.filter for sample in lines):
                raise InputError.at(output.files[task], None, f"has no sample with {self._scorer}")
        self._tasks = {
            task: Task(lines, self._scorer, self._configs[task]) for task, lines in samples.items()
        }
        names = {"model": told.model or output.model, "mode": told.mode or self._mode_name()}
        self.unnamed = [role for role, name in names.items() if not name]
        model, mode = (names[role] or UNNAMED[role] for role in names)
        asked = {TOOL: content_hash([self._scorer, self._asked()])}
        self.way = Way(output.name, model, mode, asked, output.name)
        rule = next(iter(self._tasks.values())).rule
        self.origin = f"From lm-evaluation-harness's samples of {output.name}, graded by its {self._scorer}."
        if rule:
            self.origin += f" The model wrote no text: its answer is the option with {rule}."
        self.remarks = [self.origin, *self._remarks()]

    def cases(self) -> OwnCases:
        is_group = len(self._tasks) > 1
        cases = [
            task.case(
                sample,
                f"{name}/" * is_group + self._id(sample),
                name if is_group else category_of(sample.doc),
            )
            for name, task in self._tasks.items()
            for sample in task
        ]
        rounds = {(self.way.model, self.way.mode, 0): range(len(cases))}
        return OwnCases(str(self.path), self._output.name, (), cases, rounds)

    def answers(self, corpus: Corpus) -> Iterator[ImportedAnswer]:
        _, model, mode, asked, _ = self.way
        samples = ((task, sample) for task in self._tasks.values() for sample in task)
        for row, (task, sample) in enumerate(samples):
            prompt, reply = task.exchange(sample)
            yield ImportedAnswer(
                sample.where, "", model, mode, 0, None, reply, asked=asked, prompt=prompt, row=row
            )

    def _id(self, sample: Sample) -> str:
        """Every task counts from 0, so only with the document's hash does a number name one case."""
        if self.told.cases_named:
            return str(sample.doc_id)
        return f"{sample.doc_id}-{content_hash(sorted(sample.doc.items()))[:6]}"

    def _mode_name(self) -> str | None:
        if self._output.setup is None:
            return None
        shots = sorted({config.num_fewshot or 0 for config in self._configs.values()})
        parts = [*map(str, shots), "shot", *["chat"] * self._is_chat()]
        return "-".join([*parts, *filter(None, [self.told.scorer])])

    def _is_chat(self) -> bool:
        prompt = self._first().prompt
        return bool(self._setup.chat_template is not None or prompt.system or prompt.messages[1:])

    def _asked(self) -> object:
        """A chat template is left out, as it comes with the model."""
        if self._output.setup is None:
            return self._first().prompt.text
        settings = self._setup.model_dump(include={"system_instruction": True, "config": {"fewshot_seed"}})
        turns = self._is_chat() and [self._setup.fewshot_as_multiturn]
        return [settings, turns, [config.model_dump() for config in self._configs.values()]]

    def _first(self) -> Sample:
        return next(chain(*self._tasks.values()))

    def _remarks(self) -> Iterator[str]:
        if self._others:
            yield f"--scorer can also be {' or '.join(map(str, self._others))}."
        grades = [self._scorer.is_right(sample) for sample in chain(*self._tasks.values())]
        ours = sum(grades) / len(grades)
        theirs = self._setup.results.get(self._output.name, {}).get(",".join(self._scorer))
        if isinstance(theirs, int | float) and not math.isclose(ours, theirs, abs_tol=1e-6):
            yield (
                f"The samples give {ours:.2%}, but the results file says {theirs:.2%}: "
                "some samples are missing, or the tool's figure is not their plain mean."
            )
        for role in self.unnamed:
            yield f"With no results file, the {role} is called {UNNAMED[role]!r}. Name it with --{role}."
