"""Rates with their intervals, in named rows."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby

import pandas as pd

from bve_core.records import Json
from bve_core.reporting.charts.chart import (
    Chart,
    error_bars,
    new_layout,
    plain,
    series_colours,
    unchecked_figure,
)
from bve_core.reporting.charts.labels import LINE_HEIGHT, markup, row_axis, width_of, wrapped
from bve_core.reporting.charts.percent import percent
from bve_core.stats import Rate

_MARK_HEIGHT = 14
_SMALL = 0.1


@dataclass(frozen=True)
class RateRow:
    label: str
    """Neighbours with one label stand together under it."""
    series: str
    """Rows of one series share a colour."""
    rate: Rate
    link: str | None


def rate_chart(
    name: str, title: str, axis_title: str, rows: Sequence[RateRow], note: str = "", order: Sequence[str] = ()
) -> Chart:
    """Undefined rates are left out, not drawn at zero. `order` is that of the series' colours."""
    defined = [row for row in rows if row.rate.n]
    data = pd.DataFrame(
        [{"label": row.label, "series": row.series} | asdict(row.rate) for row in defined],
        columns=["label", "series", "successes", "n", "value", "low", "high", "method", "weighted"],
    )
    drawn = dict.fromkeys(row.series for row in defined)
    colours = series_colours([series for series in (*order, *drawn) if series in drawn])
    groups = [list(group) for _, group in groupby(defined, lambda row: row.label)]
    # One slot more than the marks need keeps the groups apart.
    slots = 1 + max(map(len, groups), default=1)
    placed = {
        number + (slot - (len(group) - 1) / 2) / slots: row
        for number, group in enumerate(groups)
        for slot, row in enumerate(group)
    }
    axis, height = row_axis([_name_with_n(group) for group in groups], _MARK_HEIGHT * slots)
    # On a phone the legend takes a line for each series.
    layout = new_layout(90 + LINE_HEIGHT * len(colours) + height, plain(axis_title))
    layout["xaxis"] |= {"tickformat": ".0%", "range": [-0.02, 1.02], "showgrid": True, "zeroline": False}
    layout["yaxis"] |= axis
    # Plotly draws a chart all over again if its texts need more margin than they were given.
    layout["margin"] |= {"l": width_of(axis), "r": 20, "t": 48 if len(colours) > 1 else 20, "b": 68}
    traces = [_marks(placed, series, colour) for series, colour in colours.items()]
    figure = unchecked_figure(traces, layout | {"showlegend": len(colours) > 1})
    methods = ", ".join(dict.fromkeys(data["method"]))
    weighted = ", and each case weighs the same" * any(row.rate.weighted for row in defined)
    note += f" Bars are 95% intervals ({methods}); n counts trials{weighted}."
    return Chart(name, title, figure, data, note.strip())


def _name_with_n(group: Sequence[RateRow]) -> str:
    sizes = [f"{row.rate.n:,}" for row in group]
    return f"{group[0].label}  (n = {'; '.join(sizes) if len(set(sizes)) > 1 else sizes[0]})"


def _marks(placed: Mapping[float, RateRow], series: str, colour: str) -> Json:
    own = {place: row for place, row in placed.items() if row.series == series}
    is_grouped = len({row.label for row in placed.values()}) < len(placed)
    digits = int(all((row.rate.value or 0) < _SMALL for row in placed.values()))
    named = f" · {series}" * is_grouped
    values, lows, highs = (
        [getattr(row.rate, name) for row in own.values()] for name in ("value", "low", "high")
    )
    return {
        "type": "scatter",
        "x": values,
        "y": list(own),
        "name": markup(wrapped(series)),
        # The axis of a tall chart is off the screen. Marks in a group have no room for their values.
        "mode": "markers" if is_grouped else "markers+text",
        "text": [f"{percent(value, digits)}%" for value in values],
        "textposition": "top center",
        "cliponaxis": False,
        "marker": {"color": colour, "size": 10},
        "error_x": error_bars(values, lows, highs),
        "hovertext": [plain(f"{row.label}{named}: {row.rate}") for row in own.values()],
        "hoverinfo": "text",
        "customdata": [[row.link] if row.link else None for row in own.values()],
    }
