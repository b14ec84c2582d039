"""The base of a study that asks the cases of any task in a way of its own."""

from collections.abc import Iterable, Sequence
from copy import copy
from pathlib import Path
from typing import Self

from bve_core.errors import InputError
from bve_core.records import Corpus, CorpusInfo, Json, Mode, Reply, Request, Settings
from bve_core.registry import DEFAULT_STUDY, load_corpus
from bve_core.studies.tasks.scoring import ReadTrial, read_trial
from bve_core.studies.tasks.study import TaskStudy
from bve_core.studies.tasks.terms import task_of
from bve_core.study import NOTHING_ASKED, AskedRules, Pairing, Study

PLAIN = "plain"


class Experiment(Study):
    """It has the task's cases and modes. What is left to write is `play`, `score` and `most_calls`."""

    name: str
    """As the registry has it."""
    corpus: CorpusInfo
    task: TaskStudy
    scores_from_replies = True
    plain_modes = TaskStudy.plain_modes

    def given(self, corpus: CorpusInfo) -> Self:
        study = copy(self)
        study.corpus, study.task = corpus, task_of(corpus)
        return study

    def load(self, source: str | None) -> Corpus:
        return self.load_as(source, NOTHING_ASKED)

    def load_as(self, source: str | None, asked: AskedRules) -> Corpus:
        corpus = load_corpus(DEFAULT_STUDY, source, asked)
        return corpus.model_copy(update={"info": corpus.info.model_copy(update={"study": self.name})})

    def files_of(self, source: Path) -> Iterable[Path]:
        return self.task.files_of(source)

    def check(self, corpus: Corpus, settings: Settings) -> None:
        self.task.check(corpus, settings)

    def modes(self, corpus: CorpusInfo) -> Sequence[Mode]:
        return self.task.modes(corpus)

    def ready_modes(self, corpus: CorpusInfo) -> Sequence[Mode]:
        return self.task.ready_modes(corpus)

    def editable(self, mode: Mode, shown: Json) -> Json:
        return self.task.editable(mode, shown)

    def checked(self, corpus: CorpusInfo, shown: Json, parts: Json) -> Json:
        return self.task.checked(corpus, shown, parts)

    def pairing(self, first: Mode, second: Mode) -> Pairing | None:
        return self.task.pairing(first, second)

    def plain_request(self, shown: Json, mode: Mode, settings: Settings) -> Request:
        """What the task itself would send."""
        request, *votes = self.task.requests(shown, mode, settings)
        if votes:
            raise InputError(
                f"The mode {mode.name} takes a vote, and the {self.name} study sets one reply's reasoning "
                "against its answer. Choose a mode without `vote`, and give --repeats."
            )
        return request.named(PLAIN)

    def read(self, reply: Reply, shown: Json, mode: Mode) -> ReadTrial:
        """It needs no truth, so `play` may call it."""
        return read_trial(reply, shown, self.corpus, mode)
