"""Comparisons and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Literal, Unpack

import pandas as pd
import plotly.graph_objects as go

from bve_core.analysis.choosing import choose_comparisons, nothing_to_compare
from bve_core.analysis.compare import Comparison, over_tasks
from bve_core.analysis.filters import Filters, unmatched
from bve_core.analysis.two_files import compare_files
from bve_core.api.arguments import Names, Selection, mapped, names, rules, selected, warn
from bve_core.api.tables import Source, Tables
from bve_core.errors import InputError
from bve_core.intake.files import ImportOptions
from bve_core.records import Json, KindName, Settings
from bve_core.registry import DEFAULT_STUDY, get_report
from bve_core.reporting import breakdown
from bve_core.reporting.charts.chart import Chart
from bve_core.reporting.charts.paired import PairRow, forest_chart
from bve_core.reporting.compare import wording_of
from bve_core.reporting.comparison_rows import NOTHING_TO_RANK, broken_down, comparison_rows, ranking_rows
from bve_core.reporting.export.figure import standalone
from bve_core.reporting.export.report import Origin
from bve_core.reporting.findings import finding
from bve_core.store.database import Database


def compare(
    *files: Source,
    a: str | None = None,
    b: str | None = None,
    by: Literal["category"] | None = None,
    rank: bool = False,
    cases: Source | None = None,
    map: Mapping[str, Names] | None = None,
    scorer: str | None = None,
    answer: KindName | None = None,
    extract: str | None = None,
    tolerance: float | str | None = None,
    **selection: Unpack[Selection],
) -> pd.DataFrame:
    """Side `b` against side `a`, case by case, or a ranking: the rows of `bve compare --json`.

    Two files or DataFrames are sides A and B. They are read as `import_answers` reads them, and not stored.
    Stored results are selected as in `trials`.
    """
    _check_sides(a, b)
    if rank and (a or b or by or files):
        raise InputError("rank=True goes without a, b, by and files. Select its rows by model or mode.")
    reading = ImportOptions(
        Settings(), columns=mapped(map), scorer=scorer, rules=rules(answer, tolerance, extract)
    )
    if files:
        return pd.DataFrame(_file_rows(files, cases, reading, selection, a, b, by))
    if cases is not None or reading != ImportOptions(Settings(), columns=[]):
        raise InputError("cases, map, scorer, answer, extract and tolerance need two files to read.")
    db, filters = selected(**selection)
    rows = ranking_rows(db, filters) if rank else comparison_rows(db, _comparisons(db, filters, a, b), by)
    if not rows:
        raise InputError(NOTHING_TO_RANK)
    return pd.DataFrame(rows)


def figure(
    kind: str = "accuracy",
    *,
    a: str | None = None,
    b: str | None = None,
    by: Literal["category"] | None = None,
    **selection: Unpack[Selection],
) -> go.Figure:
    """A Plotly figure with its title, intervals and source. `a`, `b` and `by` are as in `compare`.

    `kind` is "accuracy", "compare", or "confusion" for one model in one mode. Select as in `trials`.
    """
    _check_sides(a, b)
    db, filters = selected(**selection)
    if kind == "compare":
        chart = _forest(db, _comparisons(db, filters, a, b), by)
    elif by:
        raise InputError('by is for the figure "compare".')
    else:
        chart = get_report(filters.study).chart(kind, db, filters)
    return go.Figure(standalone(chart, Origin(db, filters).caption(chart)))


def _check_sides(*sides: object) -> None:
    if not all(isinstance(side, str | None) for side in sides):
        raise InputError("a and b name modes or models. For two tables, write compare(first, second).")


def _file_rows(
    files: Sequence[Source],
    cases: Source | None,
    reading: ImportOptions,
    selection: Selection,
    a: str | None,
    b: str | None,
    by: str | None,
) -> list[Json]:
    if unfit := set(selection) - {"study", "model", "mode", "category"}:
        raise InputError(f"{min(unfit)} does not apply to files.")
    models, modes, categories = (
        tuple(names(given))
        for given in (selection.get("model", ()), selection.get("mode", ()), selection.get("category", ()))
    )
    asked = Filters(selection.get("study", DEFAULT_STUDY), (), models, modes, categories)
    with Tables() as tables:
        paths = [tables.answers(file, side, f"DataFrame {side}") for file, side in zip(files, cycle("AB"))]
        reading = replace(reading, study=asked.study, cases=tables.cases(cases))
        db, _, attempted, gaps = tables.enter_context(
            compare_files(paths, reading, tables.observer, asked, a, b)
        )
        for gap in (*gaps, *(finding(c) for c in attempted if not c.paired)):
            warn(gap)
        return comparison_rows(db, [c for c in attempted if c.paired], by)


def _forest(db: Database, compared: list[Comparison], by: str | None) -> Chart:
    if by:
        first, *others = broken_down(db, compared, by)
        if others:
            raise InputError(
                "A figure by category shows one comparison. Choose it with a, b, model or corpus."
            )
        chart = breakdown.by_category(*first).chart
    elif over_tasks(compared) == compared:
        chart = breakdown.by_task(compared).chart
    else:
        rows = [PairRow(f"{c.a.label}\n→ {c.b.label}", c, "") for c in compared]
        chart = forest_chart(
            "forest", "Change from one side to the other", rows, wording_of(compared[0]).measure
        )
    if chart is None:
        raise InputError("No case changed in any category, so there is nothing to draw.")
    return chart


def _comparisons(db: Database, filters: Filters, a: str | None, b: str | None) -> list[Comparison]:
    if problem := unmatched(db, filters):
        raise InputError(problem)
    attempted = choose_comparisons(db, filters, a, b)
    if tested := [comparison for comparison in attempted if comparison.paired]:
        return tested
    raise InputError(finding(attempted[0]) if attempted else nothing_to_compare(db, filters, a, b))
