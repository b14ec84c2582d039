"""What the API's functions share: their arguments, and how they warn."""

import warnings
from collections.abc import Sequence
from os import PathLike
from typing import TypedDict

from bve_core.analysis.filters import Filters, damage, select, unmatched
from bve_core.registry import DEFAULT_STUDY
from bve_core.store.database import Database

Names = str | Sequence[str]
Source = str | PathLike[str]


class Selection(TypedDict, total=False):
    study: str
    corpus: Names
    model: Names
    mode: Names
    category: Names
    difficulty: Names
    run: Names
    examples: bool


def selected(
    study: str = DEFAULT_STUDY,
    corpus: Names = (),
    model: Names = (),
    mode: Names = (),
    category: Names = (),
    difficulty: Names = (),
    run: Names = (),
    examples: bool = False,
) -> tuple[Database, Filters]:
    db = Database()
    corpora, models, modes, categories, runs = map(names, (corpus, model, mode, category, run))
    filters = select(db, study, corpora, models, modes, categories, runs, examples, names(difficulty))
    for problem in filter(None, (unmatched(db, filters), *damage(db))):
        warn(problem)
    return db, filters


def names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def warn(text: str) -> None:
    warnings.warn(text, stacklevel=3)
