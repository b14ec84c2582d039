"""Accuracy and confusion in the verdict study."""

from collections.abc import Sequence

import pandas as pd

from bve_core.records import NO_VERDICT
from bve_core.reporting.charts.chart import Chart, link
from bve_core.reporting.charts.grid import Cell, grid
from bve_core.reporting.charts.rates import RateRow, rate_chart
from bve_core.studies.tasks.scores import ArmScores


def accuracy_chart(scores: Sequence[ArmScores]) -> Chart:
    rows = [
        RateRow(
            s.arm.label,
            "rule" if s.arm.is_rule else s.arm.mode,
            s.rates["accuracy"],
            link(arm=s.arm.id, probe="observable"),
        )
        for s in scores
    ]
    return rate_chart("accuracy", "Strict accuracy", "Observable trials with the exact verdict", rows)


def confusion_chart(scores: ArmScores) -> Chart:
    arm = scores.arm
    data = pd.DataFrame(
        [
            (expected, given, count)
            for expected, row in scores.confusion.items()
            for given, count in row.items()
        ],
        columns=["expected", "given", "trials"],
    )
    cells = [
        Cell(
            expected,
            given,
            count / (sum(row.values()) or 1),
            f"{count:,}",
            f"truth {expected}, verdict {given}: {count:,} of {sum(row.values()):,}",
            link(arm=arm.id, probe="observable", expected=expected, verdict=given),
        )
        for expected, row in scores.confusion.items()
        for given, count in row.items()
    ]
    figure = grid(cells, arm.labels, (*arm.labels, NO_VERDICT), "Truth", "Verdict given")
    return Chart(
        f"confusion-{arm.id}",
        arm.label,
        figure,
        data,
        f"n = {scores.rates['accuracy'].n:,} observable trials.",
    )
