"""What a task calls the causes and marks that its scorer gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from bve_core.records import CorpusInfo
from bve_core.registry import study_for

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


def task_of(corpus: CorpusInfo) -> "TaskStudy":
    return cast("TaskStudy", study_for(corpus))


def terms_of(corpus: CorpusInfo) -> Terms:
    return task_of(corpus).terms(corpus)
