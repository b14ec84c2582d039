"""One change, task by task or category by category: a table and a forest plot."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bve_core.analysis.compare import Comparison
from bve_core.registry import report_for
from bve_core.reporting.blocks import Figures, Table, cells
from bve_core.reporting.charts.chart import Chart
from bve_core.reporting.charts.paired import PairRow, forest_chart
from bve_core.reporting.charts.percent import percent
from bve_core.reporting.findings import (
    CAUSES,
    counted,
    explanation,
    interval,
    p_cell,
    points,
    shared_subject,
    side_names,
    whose,
)
from bve_core.reporting.headlines import CLEAR, stated, strength
from bve_core.reporting.links import comparison_link
from bve_core.reporting.rich import Rich

_MOST_CATEGORIES_DRAWN = 40


@dataclass(frozen=True)
class Breakdown:
    finding: Rich
    table: Table
    chart: Chart | None
    """None where no case changed."""


def by_task(members: Sequence[Comparison], threshold: float | None = None) -> Breakdown:
    """For the comparisons of `over_tasks`."""
    wording = report_for(members[0].a.arm.info).wording
    sides = [side_names(c.a, c.b)[1:] for c in members]
    subjects = [shared_subject(c.a, c.b) for c in members]
    # What all rows share is said once, above them.
    legend = sides[0] if len(set(sides)) == 1 else ("A", "B")
    subject = subjects[0] if len(set(subjects)) == 1 else ""
    rows = []
    for c, own, (a, b) in zip(members, subjects, sides, strict=True):
        remark = ", ".join(filter(None, (own * (own != subject), f"{a} → {b}" * ((a, b) != legend))))
        rows.append(PairRow(f"{c.a.arm.corpus}\n{remark}".strip(), c, comparison_link(c, threshold)))
    unit = "task" if len({c.a.arm.corpus for c in members}) == len(members) else "comparison"
    title = f"from {legend[0]} to {legend[1]}, by task" + f" ({subject})" * bool(subject)
    return Breakdown(
        _finding(members, legend, counted(len(rows), unit)),
        _table("tasks", f"{wording.measure.capitalize()} {title}", "Task", rows, legend),
        forest_chart("change-by-task", f"Change {title}", rows, wording.measure, threshold),
    )


def by_category(
    comparison: Comparison, parts: Mapping[str, Comparison], threshold: float | None = None
) -> Breakdown:
    """For the `parts` of `compare_by_category`, if there are any. The largest loss comes first."""
    report, legend = report_for(comparison.a.arm.info), side_names(comparison.a, comparison.b)[1:]
    rows = [PairRow(name, c, comparison_link(comparison, threshold, trap=name)) for name, c in parts.items()]
    rows.sort(key=lambda row: (row.comparison.mean_b or 0) - (row.comparison.mean_a or 0))
    changed = {name: part.fixed + part.broken for name, part in parts.items() if part.fixed or part.broken}
    drawn = sorted(changed, key=changed.__getitem__, reverse=True)[:_MOST_CATEGORIES_DRAWN]
    notes = [
        f"No case changed in {len(parts) - len(changed):,} other categories." * (len(parts) > len(changed)),
        f"{len(changed) - len(drawn):,} categories with fewer changes are not drawn."
        * (len(changed) > len(drawn)),
    ]
    title = f"Change by {report.category_title.lower()} ({whose(comparison)})"
    chart = None
    if shown := [row for row in rows if row.label in drawn]:
        note = " ".join(filter(None, notes))
        chart = forest_chart("change-by-type", title, shown, report.wording.measure, note=note)
    without = comparison.n - sum(part.n for part in parts.values())
    note = f" Left out: {counted(without, 'case')} without a category." * bool(without)
    return Breakdown(
        _finding(list(parts.values()), legend, f"{len(parts):,} categor{'y' if len(parts) == 1 else 'ies'}"),
        _table("categories", title, report.category_title, rows, legend, note),
        chart,
    )


def _finding(parts: Sequence[Comparison], legend: Sequence[str], total: str) -> Rich:
    """It claims what `headline` would claim of each."""
    clear = [c.paired.difference for c in parts if c.paired and strength(c) == CLEAR]
    counts = {"better": sum(change > 0 for change in clear), "worse": sum(change < 0 for change in clear)}
    (way, most), (other, fewest) = sorted(counts.items(), key=lambda item: -item[1])
    a, b = legend
    plain = f"{b} does {way} than {a} in {most:,} of {total}{f', and {other} in {fewest:,}' * bool(fewest)}."
    explained = Counter(
        ("higher" if c.paired.difference > 0 else "lower", CAUSES[status])
        for c in parts
        if c.paired and c.survives_holm and (status := c.explained_by)
    )
    if not clear:
        plain = f"No clear difference between {a} and {b} in {total}"
        plain += f", apart from {explained.total():,} with missing answers." if explained else "."
    return stated(
        plain,
        *(f"In {n:,}, {b} scores {way}, but that comes from {why}." for (way, why), n in explained.items()),
        "A difference is clear if p < 0.05 after Holm's correction.",
    )


def _table(
    name: str, title: str, heading: str, rows: Sequence[PairRow], legend: Sequence[str], note: str = ""
) -> Table:
    parts = [row.comparison for row in rows]
    wording = report_for(parts[0].a.arm.info).wording
    columns = [heading, "Cases", *(f"{side}, %" for side in legend), "Change", "95% interval", "p after Holm"]
    intervals, tests = (
        ", ".join(dict.fromkeys(getattr(c.paired, method) for c in parts))
        for method in ("interval_method", "test")
    )
    sizes = " or ".join(f"{size:,}" for size in sorted({c.family for c in parts}))
    note = (
        f"{wording.measure.capitalize()} over the cases that both sides have, and its change in points. "
        f"Interval: {intervals}, not adjusted. Test: {tests}, Holm-adjusted over {sizes} tests.{note}"
    )
    scope = list(dict.fromkeys(side for c in parts for side in c.scope))
    return Table(
        name, title, cells(columns, map(_cells, rows)), note, [row.link for row in rows], scope=scope
    )


def _cells(row: PairRow) -> list[str]:
    c, (name, _, remark) = row.comparison, row.label.partition("\n")
    assert c.paired is not None and c.mean_a is not None and c.mean_b is not None
    remarks = "; ".join(filter(None, (remark, explanation(c, "difference "))))
    left_out = f"\n{c.left_out:,} left out" * bool(c.left_out)
    return [
        f"{name}\n{remarks}".strip(),
        Figures(f"{c.n:,}{left_out}", {"": c.n, "left out": c.left_out}),
        *(Figures(percent(mean), {"": 100 * mean}) for mean in (c.mean_a, c.mean_b)),
        Figures(points(c.paired.difference), {"": 100 * c.paired.difference}),
        Figures(
            interval(c.paired.low, c.paired.high), {"low": 100 * c.paired.low, "high": 100 * c.paired.high}
        ),
        p_cell(c.p_holm),
    ]
