"""Paired comparisons on a page that lists its own trials."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from bve_core.analysis.compare import Comparison
from bve_core.charts.chart import Chart, link
from bve_core.charts.paired import PairRow, forest_chart
from bve_core.views.accounting import HOLE_MARK
from bve_core.views.blocks import Table, Text
from bve_core.views.findings import Wording, finding, side_names

_MOST_FINDINGS = 4


def pair_link(page: str, comparison: Comparison) -> str:
    """Both sides' trials, which the list shows task by task."""
    a, b = comparison.a.arm, comparison.b.arm
    return link(page, section="answers", corpus=a.corpus, model=a.model, mode=[a.mode, b.mode])


def pair_label(comparison: Comparison) -> str:
    context, a, b = side_names(comparison.a, comparison.b)
    return f"{context}\n{a} → {b}"


def pair_findings(
    page: str, comparisons: Sequence[Comparison], wording: Wording, marked: Collection[str]
) -> list[Text]:
    """`marked` holds the arms with large holes."""
    caution = f" {HOLE_MARK} A side has large holes in its data, so this does not rank the two."
    return [
        Text(finding(c, wording) + caution * _has_holes(c, marked), "finding", pair_link(page, c))
        for c in sorted(comparisons, key=lambda c: _has_holes(c, marked))[:_MOST_FINDINGS]
    ]


def pairs_chart(
    page: str, title: str, comparisons: Sequence[Comparison], wording: Wording, marked: Collection[str]
) -> list[Chart]:
    rows = [PairRow(pair_label(c), c, pair_link(page, c)) for c in comparisons if not _has_holes(c, marked)]
    note = "Pairs with large holes are left out." * (len(rows) < len(comparisons))
    return [forest_chart("paired-change", title, rows, wording.measure, note=note)] if rows else []


def mark_holes(table: Table, comparisons: Sequence[Comparison], marked: Collection[str]) -> Table:
    """For a table that has a row for each comparison."""
    frame = table.frame.copy()
    frame["Comparison"] = [
        label + f"; {HOLE_MARK} large holes, not ranked" * _has_holes(comparison, marked)
        for label, comparison in zip(frame["Comparison"], comparisons, strict=True)
    ]
    return replace(table, frame=frame)


def _has_holes(comparison: Comparison, marked: Collection[str]) -> bool:
    return comparison.a.arm.id in marked or comparison.b.arm.id in marked
