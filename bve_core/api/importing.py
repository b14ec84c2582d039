"""Importing answers that were obtained elsewhere."""

import sys
from collections.abc import Mapping
from os import fspath
from pathlib import Path

import pandas as pd

from bve_core.analysis.filters import Filters
from bve_core.api.arguments import Names, Source, names, warn
from bve_core.api.reading import trials_frame, trials_of
from bve_core.intake.files import ImportOptions, import_file
from bve_core.records import KindName, Settings
from bve_core.registry import DEFAULT_STUDY
from bve_core.runner.execute import Observer
from bve_core.store.database import Database
from bve_core.store.results import Results
from bve_core.study import AskedRules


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
) -> pd.DataFrame:
    """Imports a file as `bve import` does, and returns the trials that it added."""
    options = ImportOptions(
        Settings(),
        study=study,
        cases=None if cases is None else fspath(cases),
        corpus=corpus,
        model=model,
        mode=mode,
        columns=[f"{role}={column}" for role, columns in (map or {}).items() for column in names(columns)],
        scorer=scorer,
        rules=AskedRules(answer, None if tolerance is None else str(tolerance), extract),
        replace=replace,
        again=again,
        name=name,
        note=note,
    )
    observer = Observer(on_warning=warn, on_news=lambda text: print(text, file=sys.stderr))
    imported = import_file(Path(path).expanduser(), Results.default(), options, observer)
    if imported.known:
        warn(f"{imported.known:,} answers were already stored and are not counted again.")
    if imported.journal and imported.state:
        return trials_of(imported.journal, imported.state)
    return trials_frame(Database(), Filters(study, runs=("",)))
