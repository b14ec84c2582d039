"""Accuracy and confusion in the verdict study."""

from collections.abc import Mapping, Sequence

import pandas as pd

from bve_core.analysis.verdicts import ArmScores
from bve_core.charts.chart import Chart, link
from bve_core.charts.grid import Cell, grid
from bve_core.charts.rates import RateRow, rate_chart
from bve_core.records import NO_VERDICT
from bve_core.studies.verdicts.mismatch import CAUSES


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


def causes_chart(scores: Sequence[ArmScores], counts: Mapping[tuple[str, str], int]) -> Chart:
    """`counts` is by arm and cause."""
    found = {cause for s in scores for arm, cause in counts if arm == s.arm.id}
    causes = [cause for cause in dict.fromkeys([*CAUSES, *sorted(found)]) if cause in found]
    cells, records = [], []
    for s in scores:
        accuracy = s.rates["accuracy"]
        wrong = accuracy.n - accuracy.successes
        for cause in causes:
            count = counts.get((s.arm.id, cause), 0)
            records.append((s.arm.label, cause, count, wrong, accuracy.n))
            cells.append(
                Cell(
                    f"{s.arm.label}\n{wrong:,} wrong of {accuracy.n:,}",
                    cause.replace("_", "\n"),
                    count / (wrong or 1),
                    f"{count:,}",
                    f"{CAUSES.get(cause, cause)}: {count:,} of {wrong:,} wrong answers",
                    link(arm=s.arm.id, probe="observable", cause=cause),
                )
            )
    rows, columns = (
        list(dict.fromkeys(names)) for names in zip(*((c.row, c.column) for c in cells), strict=True)
    )
    return Chart(
        "causes",
        "Why answers were wrong",
        grid(cells, rows, columns, "", "Cause"),
        pd.DataFrame(records, columns=["label", "cause", "trials", "wrong", "n"]),
        "Wrong observable trials, each under the first cause that fits. Shading is the share of a row.",
    )
