"""Importing answers that were obtained elsewhere."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from bve_core.analysis.filters import Filters
from bve_core.api.arguments import Names, listed_options, mapped, rules, warn
from bve_core.api.reading import trials_frame, trials_of
from bve_core.api.tables import FRAME, Source, Tables
from bve_core.intake.files import ImportOptions, import_file
from bve_core.records import KindName
from bve_core.registry import DEFAULT_STUDY
from bve_core.runner.plan import build_settings
from bve_core.store.database import Database
from bve_core.store.results import Results


def import_answers(
    path: Source,
    *,
    cases: Source | None = None,
    study: str = DEFAULT_STUDY,
    corpus: str | None = None,
    model: str | None = None,
    mode: str | None = None,
    answer: KindName | None = None,
    map: Mapping[str, Names] | None = None,
    scorer: str | None = None,
    extract: str | None = None,
    tolerance: float | str | None = None,
    replace: bool = False,
    again: bool = False,
    name: str | None = None,
    note: str | None = None,
    **options: Names | bool | None,
) -> pd.DataFrame:
    """Imports a file or a DataFrame as `bve import` does, and returns the trials that it added.

    `map` names a column by its role, as in `{"reply": "text"}`.
    """
    results = Results.default()
    with Tables(results) as tables:
        given = ImportOptions(
            build_settings(listed_options(options)),
            study=study,
            cases=tables.cases(cases),
            corpus=corpus,
            model=model,
            mode=mode,
            columns=mapped(map),
            scorer=scorer,
            rules=rules(answer, tolerance, extract),
            replace=replace,
            again=again,
            name=name,
            note=note,
            known_as=Path("/", FRAME) if isinstance(path, pd.DataFrame) else None,
        )
        imported = import_file(tables.answers(path), results, given, tables.observer)
    if imported.known:
        warn(f"{imported.known:,} answers were already stored and are not counted again.")
    if imported.journal and imported.state:
        return trials_of(imported.journal, imported.state)
    return trials_frame(Database(), Filters(study, runs=("",)))
