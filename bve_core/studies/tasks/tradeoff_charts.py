"""Accuracy against what it is traded for: risky mistakes, and money."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import cycle
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from bve_core.reporting.charts.chart import GREY, Chart, error_bars, new_figure, plain, series_colours
from bve_core.reporting.charts.labels import LINE_HEIGHT, markup, wrapped
from bve_core.reporting.ranking import accuracy_link
from bve_core.stats import Rate
from bve_core.studies.tasks.scores import ArmScores

_MODE_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "star", "hexagon")
_RULE_SYMBOLS = ("x", "cross", "triangle-down", "pentagon")
_PER = 100


def safety_chart(scores: Sequence[ArmScores], mistake: str) -> Chart:
    """`mistake` follows the word "wrong": the risky verdict, in the plural."""
    figure, records = _plane(scores, plain(f"Wrong {mistake}, share of observable trials")), []
    for s, mark in zip(scores, _marks(scores), strict=True):
        wrong = s.rates["wrong_ship"]
        if wrong.n:
            hover = f"{mark.pop('hovertext')}<br>Wrong {plain(mistake)}: {wrong}"
            figure.add_scatter(x=[wrong.value], error_x=_bar(wrong), hovertext=hover, **mark)
            risk = {"wrong_risky": wrong.value, "wrong_risky_low": wrong.low, "wrong_risky_high": wrong.high}
            records.append(_record(s) | risk)
    figure.update_xaxes(tickformat=".0%")
    note = f"Best is top left. {_intervals(scores)}"
    return Chart(
        "accuracy-and-risk", f"Accuracy against wrong {mistake}", figure, pd.DataFrame(records), note
    )


def cost_chart(scores: Sequence[ArmScores], costs: Mapping[str, float]) -> Chart:
    """`costs` is dollars a trial, by arm. Arms without one stand in a lane of their own, off the scale."""
    figure, records = _plane(scores, f"Dollars for {_PER} trials"), []
    unknown = [s.arm.id for s in scores if s.arm.id not in costs]
    for s, mark in zip(scores, _marks(scores), strict=True):
        cost = costs[s.arm.id] * _PER if s.arm.id in costs else None
        said = "cost unknown" if cost is None else f"{cost:,.4g} dollars for {_PER} trials"
        place = {"x": [unknown.index(s.arm.id)], "xaxis": "x2"} if cost is None else {"x": [cost]}
        figure.add_scatter(hovertext=f"{mark.pop('hovertext')}<br>{said}", **place, **mark)
        records.append(_record(s) | {f"dollars_per_{_PER}_trials": cost})
    dearest = max((costs[s.arm.id] * _PER for s in scores if s.arm.id in costs), default=0) or 1
    figure.update_xaxes(range=[-0.06 * dearest, 1.08 * dearest])
    note = _intervals(scores)
    if unknown:
        lane = {"domain": [0.72, 1], "range": [-1, len(unknown)], "anchor": "y", "fixedrange": True}
        bare = {"showgrid": False, "zeroline": False, "showticklabels": False}
        figure.update_layout(
            xaxis={"domain": [0, 0.66]}, xaxis2={"title": {"text": "Cost unknown"}, **lane, **bare}
        )
        edges = {"xref": "paper", "yref": "paper", "x0": 0.72, "x1": 1, "y0": 0, "y1": 1}
        figure.add_shape(type="rect", fillcolor="rgba(140,140,140,0.15)", line={"width": 0}, **edges)
        note = f"Imported answers and models without a price have an unknown cost, not a zero one. {note}"
    return Chart("accuracy-and-cost", "Accuracy against cost", figure, pd.DataFrame(records), note)


def _plane(scores: Sequence[ArmScores], x_title: str) -> go.Figure:
    lines = sum(_legend_entry(s).count("\n") for s in scores)
    figure = new_figure(320 + 19 * len(scores) + LINE_HEIGHT * lines, x_title, "Strict accuracy")
    figure.update_xaxes(showgrid=True, zeroline=False, rangemode="tozero")
    figure.update_yaxes(tickformat=".0%", range=[-0.03, 1.05], showgrid=True, zeroline=False)
    figure.update_layout(showlegend=True, legend={"orientation": "v", "font": {"size": 11}})
    return figure


def _marks(scores: Sequence[ArmScores]) -> list[dict[str, Any]]:
    """A model has one colour and a mode one symbol. Rules are grey."""

    def who(s: ArmScores) -> str:
        return f"{s.arm.corpus} {s.arm.model} {s.arm.variant}"

    colours = series_colours([who(s) for s in scores if not s.arm.is_rule])
    modes = dict(zip(dict.fromkeys(s.arm.mode for s in scores), cycle(_MODE_SYMBOLS)))
    rules = dict(zip(dict.fromkeys(who(s) for s in scores if s.arm.is_rule), cycle(_RULE_SYMBOLS)))
    return [
        {
            "y": [s.rates["accuracy"].value],
            "error_y": _bar(s.rates["accuracy"]),
            "name": markup(_legend_entry(s)),
            "mode": "markers",
            "cliponaxis": False,
            "marker": {
                "size": 11,
                "color": colours.get(who(s), GREY),
                "symbol": rules.get(who(s), modes[s.arm.mode]),
            },
            "hovertext": f"{plain(s.arm.label)}<br>Strict accuracy: {s.rates['accuracy']}",
            "hoverinfo": "text",
            "customdata": [[accuracy_link(s.arm)]],
        }
        for s in scores
    ]


def _legend_entry(scores: ArmScores) -> str:
    return wrapped(f"{scores.arm.label} (n = {scores.rates['accuracy'].n:,})", 56)


def _bar(rate: Rate) -> dict[str, object]:
    assert rate.value is not None and rate.low is not None and rate.high is not None
    return error_bars([rate.value], [rate.low], [rate.high]) | {"thickness": 1, "width": 0}


def _record(scores: ArmScores) -> dict[str, object]:
    return {"label": scores.arm.label} | asdict(scores.rates["accuracy"])


def _intervals(scores: Sequence[ArmScores]) -> str:
    methods = ", ".join(dict.fromkeys(str(s.rates["accuracy"].method) for s in scores))
    return f"Bars are 95% intervals ({methods}); n counts observable trials."
