"""Paired comparisons, one to a row or a point."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from bve_core.analysis.compare import Comparison
from bve_core.reporting.charts.chart import (
    BLUE,
    GREY,
    ORANGE,
    Chart,
    error_bars,
    new_figure,
    plain,
    series_colours,
)
from bve_core.reporting.findings import explanation
from bve_core.stats import Rate

_BAND = "rgba(140,140,140,0.15)"
_COLUMNS = ["label", "n", "a", "b", "fixed", "broken", "difference", "low", "high", "method", "p", "p_holm"]


@dataclass(frozen=True)
class PairRow:
    label: str
    """A newline breaks it."""
    comparison: Comparison
    link: str


@dataclass(frozen=True)
class Dumbbell:
    label: str
    cases: int
    a: Rate
    b: Rate
    link_a: str
    link_b: str


def forest_chart(
    name: str,
    title: str,
    rows: Sequence[PairRow],
    measure: str = "strict accuracy",
    threshold: float | None = None,
    note: str = "",
) -> Chart:
    rows, data = _tested(rows)
    lines = max((row.label.count("\n") for row in rows), default=0)
    figure = new_figure(100 + (26 + 22 * lines) * len(rows), plain(f"Change in {measure}, points"))
    symbols = ["circle" if row.comparison.significant else "circle-open" for row in rows]
    figure.add_scatter(
        x=(data["difference"] * 100).tolist(),
        y=list(range(len(rows))),
        mode="markers",
        marker={"color": BLUE, "size": 11, "symbol": symbols, "line": {"width": 2, "color": BLUE}},
        error_x=_bars(data),
        hovertext=[_hover(row) for row in rows],
        hoverinfo="text",
        customdata=[[row.link] for row in rows],
        showlegend=False,
    )
    figure.update_xaxes(zeroline=True, zerolinecolor=GREY, zerolinewidth=2, rangemode="tozero", showgrid=True)
    _label_rows(
        figure,
        [f"{row.label}  (n = {row.comparison.n:,}{explanation(row.comparison, ', ')})" for row in rows],
    )
    notes = [note, _intervals_note(data), "A filled mark has p < 0.05 before Holm."]
    if threshold:
        edges = {"x0": -threshold * 100, "x1": threshold * 100, "y0": 0, "y1": 1, "yref": "paper"}
        figure.add_shape(type="rect", fillcolor=_BAND, line={"width": 0}, layer="below", **edges)
        notes.append(f"The band is ±{threshold * 100:g} points.")
    return Chart(name, title, figure, data, " ".join(notes).strip())


def dumbbell_chart(
    name: str, title: str, axis_title: str, rows: Sequence[Dumbbell], names: tuple[str, str]
) -> Chart:
    """Each side's rate with its interval. `names` are the sides' in the legend."""
    rows = [row for row in rows if row.a.n and row.b.n]
    figure = new_figure(130 + 48 * len(rows), plain(axis_title))
    # The sides sit a little apart, so that equal rates do not hide each other.
    apart = 0.14
    figure.add_scatter(
        x=[x for row in rows for x in (row.a.value, row.b.value, None)],
        y=[y for i in range(len(rows)) for y in (i - apart, i + apart, None)],
        mode="lines",
        line={"color": GREY, "width": 3},
        hoverinfo="skip",
        showlegend=False,
    )
    frames = []
    for side, offset, colour, symbol, marks in (
        (names[0], -apart, BLUE, "circle", [(row.a, row.link_a) for row in rows]),
        (names[1], apart, ORANGE, "diamond", [(row.b, row.link_b) for row in rows]),
    ):
        part = pd.DataFrame(
            [
                (row.label.replace("\n", " "), side, row.cases, r.value, r.low, r.high, r.method)
                for row, (r, _) in zip(rows, marks, strict=True)
            ],
            columns=["label", "side", "n", "value", "low", "high", "method"],
        )
        frames.append(part)
        figure.add_scatter(
            x=part["value"].tolist(),
            y=[i + offset for i in range(len(rows))],
            name=plain(side),
            mode="markers",
            marker={"color": colour, "size": 11, "symbol": symbol},
            error_x=error_bars(part["value"].tolist(), part["low"].tolist(), part["high"].tolist())
            | {"thickness": 1, "width": 0},
            hovertext=[plain(f"{side}: {r.value:.1%} ({r.low:.1%} to {r.high:.1%})") for r, _ in marks],
            hoverinfo="text",
            customdata=[[target] for _, target in marks],
        )
    figure.update_xaxes(tickformat=".0%", showgrid=True, zeroline=False)
    _label_rows(figure, [f"{row.label}  (n = {row.cases:,})" for row in rows])
    data = pd.concat(frames, ignore_index=True)
    return Chart(name, title, figure, data, _intervals_note(data))


def change_against_baseline_chart(name: str, rows: Sequence[PairRow], baseline: str, measure: str) -> Chart:
    rows, data = _tested(rows)
    figure = new_figure(300 + 20 * len(rows), plain(f"{measure.capitalize()}, {baseline}"), "Change, points")
    colours = series_colours([row.label for row in rows])
    for position, row in enumerate(rows):
        point = data.iloc[[position]]
        figure.add_scatter(
            x=point["a"].tolist(),
            y=(point["difference"] * 100).tolist(),
            name=plain(f"{point['label'].item()} (n = {row.comparison.n:,})"),
            mode="markers",
            marker={"color": colours[row.label], "size": 11},
            error_y=_bars(point),
            hovertext=[_hover(row)],
            hoverinfo="text",
            customdata=[[row.link]],
        )
    figure.update_xaxes(tickformat=".0%", range=[-0.02, 1.02], showgrid=True, zeroline=False)
    figure.update_yaxes(zeroline=True, zerolinecolor=GREY, zerolinewidth=2, rangemode="tozero")
    figure.update_layout(showlegend=True)
    note = (
        f"{_intervals_note(data)} A model near 100% can only lose, and a lucky first score falls back, "
        "so some downward slope is expected anyway."
        + " It takes several models to see a trend."
        * (len(rows) < 3)
    )
    return Chart(name, "Do stronger models lose more?", figure, data, note)


def cause_change_chart(
    causes: Mapping[str, tuple[float, float]],
    names: tuple[str, str],
    links: Mapping[str, tuple[str, str]],
    n: int,
) -> Chart:
    """`causes` and `links` hold each side's wrong cases and where they lead."""
    figure = new_figure(130 + 44 * len(causes), f"Wrong cases, of {n:,}")
    for side, colour in enumerate((BLUE, ORANGE)):
        counts = [pair[side] for pair in causes.values()]
        figure.add_bar(
            x=counts,
            y=list(range(len(causes))),
            orientation="h",
            name=plain(names[side]),
            marker={"color": colour},
            text=[f"{round(count, 1):,g}" for count in counts],
            textposition="outside",
            cliponaxis=False,
            hoverinfo="x+name",
            customdata=[[links[cause][side]] for cause in causes],
        )
    figure.update_xaxes(range=[0, 1.15 * max(map(max, causes.values()))])
    _label_rows(
        figure, [f"{cause.replace('_', ' ')}  ({round(b - a, 1):+,g})" for cause, (a, b) in causes.items()]
    )
    data = pd.DataFrame(
        [(cause, a, b, b - a, n) for cause, (a, b) in causes.items()],
        columns=["cause", "wrong_a", "wrong_b", "change", "n"],
    )
    note = "Counts over the cases that both sides have, with the change in brackets. Repeats are averaged."
    return Chart("change-by-cause", "Change by cause", figure, data, note)


def _tested(rows: Sequence[PairRow]) -> tuple[list[PairRow], pd.DataFrame]:
    records = [
        (
            *(row.label.replace("\n", " "), c.n, c.mean_a, c.mean_b, c.fixed, c.broken),
            *(paired.difference, paired.low, paired.high, paired.interval_method, paired.p, c.p_holm),
        )
        for row in rows
        if (paired := (c := row.comparison).paired)
    ]
    return [row for row in rows if row.comparison.paired], pd.DataFrame(records, columns=_COLUMNS)


def _bars(data: pd.DataFrame) -> dict[str, object]:
    return error_bars(*((data[column] * 100).tolist() for column in ("difference", "low", "high")))


def _hover(row: PairRow) -> str:
    c = row.comparison
    assert c.paired is not None
    return plain(
        f"{row.label}\n{c.paired.difference * 100:+.1f} points ({c.paired.low * 100:+.1f} to "
        f"{c.paired.high * 100:+.1f}), p = {c.paired.p:.2g}\n{c.fixed:,} up, {c.broken:,} down of {c.n:,}"
    ).replace("\n", "<br>")


def _intervals_note(data: pd.DataFrame) -> str:
    methods = ", ".join(dict.fromkeys(data["method"]))
    return f"Bars are 95% intervals ({methods}); n counts the cases that both sides have."


def _label_rows(figure: go.Figure, labels: Sequence[str]) -> None:
    figure.update_yaxes(
        tickvals=list(range(len(labels))),
        ticktext=[plain(label).replace("\n", "<br>") for label in labels],
        range=[len(labels) - 0.5, -0.5],
        zeroline=False,
        showgrid=False,
    )
