"""One task's samples under one scorer, each as a case and a graded reply."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from bve_core.answers.options import options_in
from bve_core.importers.base import reply_from_fields
from bve_core.importers.lm_eval.choices import AnswerKey, Choice
from bve_core.importers.lm_eval.questions import Questions
from bve_core.importers.lm_eval.samples import Sample
from bve_core.importers.lm_eval.scorers import Scorer
from bve_core.importers.lm_eval.setup import TaskConfig
from bve_core.inputs.tables import cell_text
from bve_core.records import Grade, Json, Reply, Request
from bve_core.study import WrittenCase

_LOOKED_AT = 200
_BY_EQUALITY = re.compile(r"acc(_\w+)?|em|exact_match\w*|math_verify")
_NOTHING_FOUND = "[invalid]"
_LETTER = re.compile(r"\(?([A-Z])\)?")
_NO_TEXT = "The model wrote no text."


class Task:
    def __init__(self, samples: Iterable[Sample], scorer: Scorer, config: TaskConfig) -> None:
        self._samples, self._scorer, self._config = samples, scorer, config
        some = list(islice(self, _LOOKED_AT))
        self._questions = Questions(some)
        self._judged = not _BY_EQUALITY.fullmatch(scorer.metric)
        # A task that is graded by code needs some target, and gives all its documents the same.
        self._has_targets = not self._judged or len({sample.target for sample in some}) > 1
        choices = [(self._choice(s), scorer.is_right(s)) for s in some if s.weighed[1:]]
        self._key = AnswerKey(choices) if choices else None
        self.rule = choices[0][0].rule if choices else None
        """How an option was chosen, in a multiple choice."""

    def __iter__(self) -> Iterator[Sample]:
        return (sample for sample in self._samples if sample.filter == self._scorer.filter)

    def case(self, sample: Sample, case_id: str, category: str) -> WrittenCase:
        if self._key and sample.weighed:
            choice = self._choice(sample)
            right, options = self._key.of(choice), choice.options
            expected = json.dumps(right, ensure_ascii=False) if right[1:] else "".join(right)
        else:
            expected, options = self._target(sample), {}
            if letter := _LETTER.fullmatch(expected):
                listed = options_in(sample.prompt.messages[-1].text)
                options = listed if letter[1] in listed else {}
        cell = json.dumps(options, ensure_ascii=False) if options else ""
        inputs = {
            name: text for name, text in self._questions.of(sample).items() if text not in options.values()
        }
        return WrittenCase(sample.where, case_id, inputs, expected, cell, category, graded=True)

    def exchange(self, sample: Sample) -> tuple[Request, Reply]:
        grade = Grade(
            by=f"lm-eval's {self._scorer}", right=self._scorer.is_right(sample), judged=self._judged
        )
        if self._key and sample.weighed:
            choice = self._choice(sample)
            weights = [
                f"{name}: {w.log_likelihood:.4g}"
                for name, w in zip(choice.names, choice.weighed, strict=True)
            ]
            how = {"obtained": f"{_NO_TEXT} This option has {choice.rule}.", "log_likelihoods": weights}
            reply = _assembled(choice.names[choice.picked], how, grade)
            return choice.weighed[choice.picked].context, reply.model_copy(
                update={"option_share": choice.share()}
            )
        if sample.weighed:
            said = f"{_NO_TEXT} The target was{' not' * (not grade.right)} its greedy continuation."
            how = {"obtained": said, "log_likelihoods": [f"{sample.weighed[0].log_likelihood:.4g}"]}
            verdict = sample.target.strip() if grade.right else None
            return sample.prompt, _assembled(verdict, how, grade.model_copy(update={"judged": True}))
        found = cell_text(sample.filtered) if isinstance(sample.filtered, str) else _NOTHING_FOUND
        kept = None if found == _NOTHING_FOUND else found.strip()
        if len(set(sample.replies)) > 1:
            how = {
                "obtained": f"The filter {sample.filter} took it from these replies.",
                "replies": sample.replies,
            }
            return sample.prompt, _assembled(kept, how, grade.model_copy(update={"answer": kept}))
        text = "".join(sample.replies[:1])
        is_extract = kept != text.strip() or sample.filter != "none"
        return sample.prompt, Reply(
            text=text, grade=grade.model_copy(update={"answer": kept if is_extract else None})
        )

    def _choice(self, sample: Sample) -> Choice:
        return Choice(sample, self._scorer.metric, self._config.target_delimiter)

    def _target(self, sample: Sample) -> str:
        """In a task that lists choices, it is the place of the text that should be written."""
        listed, target = self._config.doc_to_choice, sample.target.strip()
        listed = sample.doc.get(listed) if isinstance(listed, str) else listed
        by_place = (
            {str(n): cell_text(text) for n, text in enumerate(listed)} if isinstance(listed, list) else {}
        )
        return by_place.get(target, target) if self._has_targets else ""


def _assembled(verdict: str | None, how: Json, grade: Grade) -> Reply:
    return reply_from_fields({"verdict": verdict}, how, grade=grade)
