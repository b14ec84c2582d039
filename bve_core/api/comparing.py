"""Comparisons and figures."""

import dataclasses
from typing import Literal, Unpack

import pandas as pd
import plotly.graph_objects as go

from bve_core.analysis import compare as comparing
from bve_core.analysis.choosing import choose_comparisons, nothing_to_compare
from bve_core.analysis.filters import Filters, unmatched
from bve_core.api.arguments import Selection, selected
from bve_core.errors import InputError
from bve_core.registry import get_report
from bve_core.reporting.charts.chart import Chart
from bve_core.reporting.charts.paired import PairRow, forest_chart
from bve_core.reporting.export.figure import standalone
from bve_core.reporting.export.report import Origin
from bve_core.reporting.findings import finding
from bve_core.store.database import Database


def compare(*, a: str | None = None, b: str | None = None, **selection: Unpack[Selection]) -> pd.DataFrame:
    """Side `b` against side `a`, case by case: the rows of `bve compare --json`."""
    return pd.DataFrame(map(comparing.as_json, _comparisons(*selected(**selection), a, b)))


def figure(
    kind: Literal["accuracy", "compare", "confusion"] = "accuracy",
    *,
    a: str | None = None,
    b: str | None = None,
    **selection: Unpack[Selection],
) -> go.Figure:
    """A Plotly figure with its title, intervals and source. `a` and `b` are as in `compare`."""
    db, filters = selected(**selection)
    chart = _chart(kind, db, filters, a, b)
    return go.Figure(standalone(chart, Origin(db, filters).caption(chart)))


def _chart(kind: str, db: Database, filters: Filters, a: str | None, b: str | None) -> Chart:
    report = get_report(filters.study)
    if kind == "compare":
        compared = _comparisons(db, filters, a, b)
        rows = [PairRow(f"{c.a.arm.label}\n→ {c.b.arm.label}", c, "") for c in compared]
        chart = forest_chart("forest", "Change from one mode to another", rows, report.wording.measure)
        return dataclasses.replace(chart, scope=[side.filters for c in compared for side in (c.a, c.b)])
    return report.chart(kind, db, filters)


def _comparisons(db: Database, filters: Filters, a: str | None, b: str | None) -> list[comparing.Comparison]:
    if problem := unmatched(db, filters):
        raise InputError(problem)
    attempted = choose_comparisons(db, filters, a, b)
    if tested := [comparison for comparison in attempted if comparison.paired]:
        return tested
    raise InputError(finding(attempted[0]) if attempted else nothing_to_compare(db, filters, a, b))
