"""What all charts share: their record, their colours, and links from a mark to its trials."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from urllib.parse import urlencode

import pandas as pd
import plotly.graph_objects as go

from bve_core.analysis.filters import Filters
from bve_core.records import NO_VERDICT, Json

# Okabe and Ito's palette, which colour-blind readers can tell apart, on white and on black.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, YELLOW, GREY = "#56B4E9", "#CC79A7", "#B8A800", "#8C8C8C"
_VERDICT_COLOURS = (GREEN, VERMILION, SKY, PURPLE, ORANGE, BLUE, YELLOW)
_SERIES_COLOURS = (BLUE, ORANGE, PURPLE, YELLOW, SKY, GREEN, VERMILION)

Scope = Sequence[Filters] | None
"""The trials that gave a block its data: one set for each side, none for no run, or None for the page's."""


@dataclass(frozen=True)
class Chart:
    name: str
    """Unique on its page; names the exported files."""
    title: str
    figure: go.Figure
    """Without its title. A mark whose `customdata` is `[link(…)]` opens its trials when clicked."""
    data: pd.DataFrame
    """The numbers drawn, with their n and intervals."""
    note: str = ""
    """What a reader needs beside the chart: n, and what the intervals are."""
    scope: Scope = None
    hint: str = ""
    """How to use it on screen, which no export shows."""


def link(page: str = "Trials", **parameters: object) -> str:
    """The filters in force are kept. The parameters are those of the sidebar and of `TrialQuery`."""
    given = {name: value for name, value in parameters.items() if value is not None}
    return f"{page}?{urlencode(given, doseq=True)}"


def plain(text: str) -> str:
    """Plotly reads tags, `$…$` and `%{…}` in any text."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def verdict_colours(labels: Sequence[str]) -> dict[str, str]:
    return dict(zip(labels, cycle(_VERDICT_COLOURS))) | {NO_VERDICT: GREY}


def series_colours(names: Sequence[str]) -> dict[str, str]:
    """For modes or models, in an order that keeps clear of the first verdict colours."""
    return dict(zip(dict.fromkeys(names), cycle(_SERIES_COLOURS)))


def new_figure(height: int, x_title: str, y_title: str = "") -> go.Figure:
    return go.Figure(layout=new_layout(height, x_title, y_title))


def new_layout(height: int, x_title: str, y_title: str = "") -> Json:
    """With a blank template, since any other is slow to load and would fight the app's theme."""
    return {
        "template": {"data": {"scatter": [{"type": "scatter"}]}},
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "xaxis": {"title": {"text": x_title}, "automargin": True, "fixedrange": True},
        "yaxis": {"title": {"text": y_title}, "automargin": True, "fixedrange": True},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.01, "x": 0},
        "hovermode": "closest",
    }


def unchecked_figure(traces: Sequence[Json], layout: Json) -> go.Figure:
    """Plotly takes longer to validate a chart than DuckDB to count what is in it."""
    return go.Figure({"data": list(traces), "layout": layout}, _validate=False)


def error_bars(values: Sequence[float], lows: Sequence[float], highs: Sequence[float]) -> dict[str, object]:
    return {
        "type": "data",
        "array": [high - value for value, high in zip(values, highs, strict=True)],
        "arrayminus": [value - low for value, low in zip(values, lows, strict=True)],
        "thickness": 1.5,
        "width": 4,
    }
