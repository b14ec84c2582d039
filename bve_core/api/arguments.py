"""What the API's functions share: their arguments, and how they warn."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

import pandas as pd

from bve_core.analysis.filters import Filters, damage, select, unmatched
from bve_core.errors import InputError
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
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping | pd.DataFrame)
    listed = list(given) if is_list else [given]
    if unfit := [type(name).__name__ for name in listed if not isinstance(name, str)]:
        raise InputError(f"A name or a list of names is needed here, not a {unfit[0]}.")
    return list(map(str, listed))


def listed_options(options: Mapping[str, Names | bool | None]) -> dict[str, list[str] | bool | None]:
    return {
        name: given if isinstance(given, bool | None) else names(given) for name, given in options.items()
    }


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
