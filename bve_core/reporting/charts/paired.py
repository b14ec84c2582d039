"""Paired comparisons, one to a row or a point."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from bve_core.analysis.changes import Wrong
from bve_core.analysis.compare import Comparison
from bve_core.reporting.charts.chart import (
    BLUE,
    GREY,
    ORANGE,
    Chart,
    Scope,
    error_bars,
    new_figure,
    plain,
    series_colours,
)
from bve_core.reporting.charts.labels import label_rows, markup, wrapped
from bve_core.reporting.findings import explanation, points, side_names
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
    figure = new_figure(100, plain(f"Change in {measure}, points"))
    symbols = ["circle" if row.comparison.survives_holm else "circle-open" for row in rows]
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
    labels = [f"{row.label}  (n = {row.comparison.n:,}{explanation(row.comparison, ', ')})" for row in rows]
    label_rows(figure, labels, 26)
    notes = [note, _intervals_note(data), f"A filled mark has p < 0.05{' after Holm' * ('p_holm' in data)}."]
    if threshold:
        edges = {"x0": -threshold * 100, "x1": threshold * 100, "y0": 0, "y1": 1, "yref": "paper"}
        figure.add_shape(type="rect", fillcolor=_BAND, line={"width": 0}, layer="below", **edges)
        notes.append(f"The band is ±{threshold * 100:g} points.")
    return Chart(name, title, figure, data, " ".join(notes).strip(), scope=_scope(rows))


def dumbbell_chart(
    name: str, title: str, axis_title: str, rows: Sequence[Dumbbell], names: tuple[str, str]
) -> Chart:
    """Each side's rate with its interval. `names` are the sides' in the legend."""
    rows = [row for row in rows if row.a.n and row.b.n]
    figure = new_figure(130, plain(axis_title))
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
                (row.label.replace("\n", " "), side, row.cases, r.n, r.value, r.low, r.high, r.method)
                for row, (r, _) in zip(rows, marks, strict=True)
            ],
            columns=["label", "side", "n", "trials", "value", "low", "high", "method"],
        )
        frames.append(part)
        figure.add_scatter(
            x=part["value"].tolist(),
            y=[i + offset for i in range(len(rows))],
            name=markup(wrapped(side)),
            mode="markers",
            marker={"color": colour, "size": 11, "symbol": symbol},
            error_x=error_bars(part["value"].tolist(), part["low"].tolist(), part["high"].tolist())
            | {"thickness": 1, "width": 0},
            hovertext=[plain(f"{side}: {r}") for r, _ in marks],
            hoverinfo="text",
            customdata=[[target] for _, target in marks],
        )
    figure.update_xaxes(tickformat=".0%", showgrid=True, zeroline=False)
    label_rows(figure, [f"{row.label}  (n = {row.cases:,} cases)" for row in rows], 48)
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
            name=markup(wrapped(f"{point['label'].item()} (n = {row.comparison.n:,})", 60)),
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
    return Chart(name, "Do stronger models lose more?", figure, data, note, scope=_scope(rows))


def cause_change_chart(
    title: str,
    comparison: Comparison,
    causes: Mapping[str, tuple[Wrong, Wrong]],
    links: Mapping[str, tuple[str, str]],
) -> Chart:
    """`causes` and `links` hold each side's wrong answers and where they lead.

    The changes are not tested, and a cause is the detector's reading, which can be wrong.
    """
    n, (_, *names) = comparison.n, side_names(comparison.a, comparison.b)
    figure = new_figure(130, f"Share of the {n:,} cases")
    for side, colour in enumerate((BLUE, ORANGE)):
        wrong = [pair[side] for pair in causes.values()]
        figure.add_bar(
            x=[part.cases / n for part in wrong],
            y=list(range(len(causes))),
            orientation="h",
            name=markup(wrapped(names[side])),
            marker={"color": colour},
            text=[f"{part.trials:,}" for part in wrong],
            textposition="outside",
            cliponaxis=False,
            hoverinfo="text+name",
            customdata=[[links[cause][side]] for cause in causes],
        )
    longest = max(part.cases for pair in causes.values() for part in pair) / n
    figure.update_xaxes(range=[0, 1.15 * longest], tickformat=".1~%")
    labels = [
        f"{cause.replace('_', ' ')}  ({points((b.cases - a.cases) / n)})" for cause, (a, b) in causes.items()
    ]
    label_rows(figure, labels, 44)
    data = pd.DataFrame(
        [
            (cause, a.trials, b.trials, a.cases, b.cases, b.cases - a.cases, n)
            for cause, (a, b) in causes.items()
        ],
        columns=["cause", "trials_a", "trials_b", "wrong_a", "wrong_b", "change", "n"],
    )
    note = (
        "Over the cases that both sides have. A bar's number counts wrong answers, and its length is their "
        "share, with repeats averaged. In brackets: the change in points."
    )
    return Chart("change-by-cause", title, figure, data, note, scope=comparison.scope)


def _tested(rows: Sequence[PairRow]) -> tuple[list[PairRow], pd.DataFrame]:
    records = [
        (
            *(row.label.replace("\n", " "), c.n, c.mean_a, c.mean_b, c.fixed, c.broken),
            *(paired.difference, paired.low, paired.high, paired.interval_method, paired.p, c.p_holm),
        )
        for row in rows
        if (paired := (c := row.comparison).paired)
    ]
    data = pd.DataFrame(records, columns=_COLUMNS)
    adjusted = any(row.comparison.family > 1 for row in rows)
    return [row for row in rows if row.comparison.paired], data if adjusted else data.drop(columns="p_holm")


def _scope(rows: Sequence[PairRow]) -> Scope:
    return list(dict.fromkeys(side for row in rows for side in row.comparison.scope))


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
