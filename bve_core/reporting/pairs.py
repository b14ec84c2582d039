"""Several comparisons in brief, each leading to Compare. Those with large holes are marked."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from bve_core.analysis.compare import Comparison
from bve_core.reporting.accounting import HOLE_MARK
from bve_core.reporting.blocks import Table, Text
from bve_core.reporting.charts.chart import Chart
from bve_core.reporting.charts.paired import PairRow, forest_chart
from bve_core.reporting.compare import wording_of
from bve_core.reporting.findings import Wording, comparisons_table, finding, side_names
from bve_core.reporting.headlines import lead, says_most, stated
from bve_core.reporting.links import comparison_link

_MOST_FINDINGS = 4


def pair_label(comparison: Comparison) -> str:
    context, a, b = side_names(comparison.a, comparison.b)
    return f"{context}\n{a} → {b}"


def pair_findings(comparisons: Sequence[Comparison], marked: Collection[str]) -> list[Text]:
    """`marked` holds the arms with large holes."""
    caution = f"{HOLE_MARK} A side has large holes in its data, so this does not rank the two."
    return [
        Text(
            stated(caution, finding(c, wording_of(c))) if _has_holes(c, marked) else lead(c, wording_of(c)),
            "finding",
            comparison_link(c),
        )
        for c in sorted(comparisons, key=lambda c: (_has_holes(c, marked), says_most(c)))[:_MOST_FINDINGS]
    ]


def pairs_chart(title: str, comparisons: Sequence[Comparison], marked: Collection[str]) -> list[Chart]:
    rows = [PairRow(pair_label(c), c, comparison_link(c)) for c in comparisons if not _has_holes(c, marked)]
    note = "Pairs with large holes are left out." * (len(rows) < len(comparisons))
    return (
        [forest_chart("paired-change", title, rows, wording_of(comparisons[0]).measure, note=note)]
        if rows
        else []
    )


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


def pairs_table(
    name: str,
    title: str,
    pairs: Sequence[Comparison],
    marked: Collection[str],
    wording: Wording | None = None,
) -> Table:
    links = list(map(comparison_link, pairs))
    return mark_holes(
        comparisons_table(name, title, pairs, links, wording or wording_of(pairs[0])), pairs, marked
    )
