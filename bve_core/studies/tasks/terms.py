"""What a task calls the causes and marks that its scorer gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from bve_core.records import CorpusInfo
from bve_core.registry import DEFAULT_STUDY, study_for

if TYPE_CHECKING:
    from bve_core.studies.tasks.study import TaskStudy


@dataclass(frozen=True)
class Terms:
    causes: Mapping[str, str]
    """In the order in which they are tried."""
    tags: Mapping[str, str]
    risky_answers: str
    """Follows the word "wrong"."""
    asks_mechanism: bool = False
    has_stakeholder: bool = False
    """Someone gains by the verdict."""


def as_task(corpus: CorpusInfo) -> CorpusInfo:
    """The corpus of a study that builds on tasks, as the task's own."""
    return corpus if corpus.study == DEFAULT_STUDY else corpus.model_copy(update={"study": DEFAULT_STUDY})


def task_of(corpus: CorpusInfo) -> "TaskStudy":
    return cast("TaskStudy", study_for(as_task(corpus)))


def terms_of(corpus: CorpusInfo) -> Terms:
    return task_of(corpus).terms(corpus)
