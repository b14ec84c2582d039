"""Accuracy and confusion in the verdict study."""

from collections.abc import Sequence

import pandas as pd

from bve_core.analysis.arms import ArmInfo, of_arms
from bve_core.analysis.filters import Filters
from bve_core.records import NO_VERDICT
from bve_core.reporting.charts.chart import Chart
from bve_core.reporting.charts.grid import Cell, Grid, GridChart
from bve_core.reporting.charts.rates import RateRow, rate_chart
from bve_core.reporting.ranking import accuracy_link
from bve_core.stats import Rate
from bve_core.studies.tasks.scores import ArmScores

_MOST_CLASSES = 12


def accuracy_chart(rates: Sequence[tuple[ArmInfo, Rate]]) -> Chart:
    rows = [
        RateRow(arm.label, "rule" if arm.is_rule else arm.mode, rate, accuracy_link(arm))
        for arm, rate in rates
    ]
    # In the order of other pages, so that a mode's colour does not depend on its rank.
    models = sorted((arm.corpus, arm.model, arm.mode) for arm, _ in rates if not arm.is_rule)
    return rate_chart("accuracy", "Strict accuracy", "Share right", rows, order=[mode for *_, mode in models])


def confusion_chart(scores: ArmScores, filters: Filters) -> Chart:
    arm, n = scores.arm, scores.rates["accuracy"].n
    counts = scores.confusion or _right_or_not(scores)
    data = pd.DataFrame(
        [(expected, given, count) for expected, row in counts.items() for given, count in row.items()],
        columns=["expected", "given", "trials"],
    )
    mistakes = data[data["expected"] != data["given"]]
    involved = pd.concat(mistakes.groupby(side)["trials"].sum() for side in ("expected", "given"))
    most = involved.groupby(level=0).sum().reindex(list(counts)).nlargest(_MOST_CLASSES).index
    rows = [name for name in counts if name in most]
    columns = [name for name in counts[rows[0]] if name in rows or name not in counts]
    cells = [_cell(scores, expected, given, counts[expected]) for expected in rows for given in columns]
    part = f" Of {len(counts):,} answers, these are the {len(rows)} most confused. The data hold all."
    note = f"n = {n:,} observable trials." + part * (len(rows) < len(counts))
    grid = Grid(cells, {row: row for row in rows}, {name: name for name in columns}, "Truth", "Verdict given")
    scope = of_arms(filters, [arm])
    return GridChart(f"confusion-{arm.id}", arm.label, grid.figure(), data, note, scope=scope, grid=grid)


def _right_or_not(scores: ArmScores) -> dict[str, dict[str, int]]:
    """Numbers and texts have no classes to confuse."""
    accuracy = scores.rates["accuracy"]
    unanswered = scores.unanswered
    wrong = accuracy.n - accuracy.successes - unanswered
    return {"any": {"right": accuracy.successes, "wrong": wrong, NO_VERDICT: unanswered}}


def _cell(scores: ArmScores, expected: str, given: str, row: dict[str, int]) -> Cell:
    count, total = row[given], sum(row.values())
    narrowed = {"expected": expected, "verdict": given} if scores.confusion else {}
    return Cell(
        expected,
        given,
        count / (total or 1),
        f"{count:,}",
        f"truth {expected}, verdict {given}: {count:,} of {total:,}",
        accuracy_link(scores.arm, **narrowed) if count else None,
    )
