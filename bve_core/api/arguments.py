"""What the API's functions share: their arguments, and how they warn."""

import warnings
from collections.abc import Mapping, Sequence
from typing import TypedDict

from bve_core.analysis.filters import Filters, damage, select, unmatched
from bve_core.records import KindName
from bve_core.registry import DEFAULT_STUDY
from bve_core.store.database import Database
from bve_core.study import AskedRules

Names = str | Sequence[str]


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


def mapped(columns: Mapping[str, Names] | None) -> list[str]:
    """As --map takes them. A DataFrame's columns need not be named by text."""
    listed = {
        role: named if isinstance(named, list | tuple) else [named] for role, named in (columns or {}).items()
    }
    return [f"{role}={column}" for role, named in listed.items() for column in named]


def rules(answer: KindName | None, tolerance: float | str | None, extract: str | None) -> AskedRules:
    return AskedRules(answer, None if tolerance is None else str(tolerance), extract)


def warn(text: str) -> None:
    warnings.warn(text, stacklevel=3)
