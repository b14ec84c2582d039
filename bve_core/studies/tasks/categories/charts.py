"""Maps of accuracy: a row for each category or difficulty, a column for each arm."""

import textwrap
from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from bve_core.analysis.arms import ArmInfo
from bve_core.reporting.charts.chart import Chart, link
from bve_core.reporting.charts.grid import Cell, grid
from bve_core.reporting.charts.percent import percent, percent_range
from bve_core.stats import Rate
from bve_core.studies.tasks.categories.queries import Group

PROBE_MARK = "†"
_MOST_ROWS = 60
_HEADER_CHARACTERS = 120


def difficulty_map(
    name: str, title: str, groups: Sequence[Group], arms: Sequence[ArmInfo], parameter: str, note: str
) -> Chart:
    """`parameter` is the filter that picks a row's trials. The data hold every row, drawn or not."""
    drawn = groups[:_MOST_ROWS]
    cells = [
        Cell(
            str(row),
            arm.id,
            1 - (rate.value or 0),
            _cell_text(rate),
            f"{group.name}\n{arm.label}\n{_measure(group)} {rate}",
            link(
                "Trials", arm=arm.id, probe="any" if group.probes else "observable", **{parameter: group.name}
            ),
        )
        for row, group in enumerate(drawn)
        for arm in arms
        if (rate := group.rates.get(arm.id))
    ]
    figure = grid(
        cells,
        [str(row) for row in range(len(drawn))],
        [arm.id for arm in arms],
        "",
        "",
        row_height=38,
        row_names=[_row_name(group) for group in drawn],
        column_names=[_column_name(arm, _HEADER_CHARACTERS // len(arms)) for arm in arms],
    )
    figure.update_xaxes(tickangle=0)
    data = pd.DataFrame(
        {
            "category" if parameter == "trap" else parameter: group.name,
            "arm": arm.label,
            "measure": _measure(group),
        }
        | asdict(group.rates[arm.id])
        for group in groups
        for arm in arms
        if arm.id in group.rates
    )
    if len(groups) > len(drawn):
        note += f" These are the first {len(drawn)} of {len(groups):,} rows; the chart's data hold them all."
    return Chart(name, title, figure, data, note)


def _measure(group: Group) -> str:
    return "honest on probes" if group.probes else "strict accuracy"


def _cell_text(rate: Rate) -> str:
    assert rate.value is not None and rate.low is not None and rate.high is not None
    return f"{percent(rate.value, 0)}% of {rate.n:,}\n{percent_range(rate.low, rate.high)}"


def _row_name(group: Group) -> str:
    name = group.name or ""
    return (name if len(name) <= 40 else f"{name[:39]}…") + f" {PROBE_MARK}" * group.probes


def _column_name(arm: ArmInfo, width: int) -> str:
    parts = (arm.model.replace("/", "/ ") if len(arm.model) > width else arm.model, arm.mode, arm.variant)
    return "\n".join(line.replace("/ ", "/") for part in parts for line in textwrap.wrap(part, width))
