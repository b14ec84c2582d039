"""One A/B case: its effects against the threshold and the guardrails' limits."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import pandas as pd

from bve_core.records import Json
from bve_core.reporting.charts.chart import (
    BLUE,
    GREY,
    ORANGE,
    PURPLE,
    Chart,
    error_bars,
    new_layout,
    unchecked_figure,
)
from bve_core.reporting.charts.labels import height_of, markup, wrapped
from bve_core.studies.ab.effects import OVERALL, WEIGHTED, Effect, read_case

_NAME_WIDTH = 26
"""The chart shares a laptop's screen with a list and the reasoning."""


def effects_chart(shown: Json, name: str = "effects") -> Chart:
    contract, effects = read_case(shown)
    primary = contract.primary_metric
    several_variants = len({effect.variant for effect in effects}) > 1
    names = [wrapped(_label(effect, several_variants), _NAME_WIDTH) for effect in effects]
    threshold = {primary.name: primary.sign * contract.decision_framework.practical_threshold_relative}
    limits = {
        g.name: -g.sign * abs(g.max_drop_relative)
        for g in contract.guardrails
        if g.max_drop_relative is not None
    }
    layout = new_layout(120 + height_of(names, 30) * len(effects), "Relative change")
    layout["xaxis"] |= {"tickformat": "+.1~%", "zeroline": True, "zerolinecolor": GREY}
    layout["xaxis"] |= {"showgrid": True, "rangemode": "tozero"}
    layout["yaxis"] |= {"tickvals": list(range(len(effects))), "ticktext": [*map(markup, names)]}
    layout["yaxis"] |= {"range": [len(effects) - 0.5, -0.5], "zeroline": False, "showgrid": False}
    traces = [
        _points(effects),
        _lines(effects, "practical threshold", ORANGE, threshold),
        _lines(effects, "guardrail limit", PURPLE, limits),
    ]
    figure = unchecked_figure(traces, layout)
    notes = [f"For {primary.name}, {'lower' if primary.sign < 0 else 'higher'} is better."]
    if any(effect.computed and effect.variant == WEIGHTED for effect in effects):
        notes.append(
            "The table holds only counts and sums; these effects and 95% intervals are computed from them. "
            "Pooled adds up the columns. Weighted compares the arms within each row and weights the rows by "
            "their users."
        )
    elif any(effect.computed for effect in effects):
        notes.append(
            "The table leaves out some effects and 95% intervals; these are computed from its means."
        )
    elif any(effect.low is not None for effect in effects):
        notes.append("Bars are the intervals that the case gives.")
    if missing := [
        g.name for g in contract.guardrails if g.name not in {effect.metric for effect in effects}
    ]:
        notes.append(f"No effect is given for {', '.join(missing)}.")
    data = pd.DataFrame(
        [asdict(e) | {"threshold": threshold.get(e.metric), "limit": limits.get(e.metric)} for e in effects]
    )
    notes.append(f"From the results table of the case “{shown['contract'].get('title', 'Untitled')}”.")
    return Chart(name, "Effects against their limits", figure, data, " ".join(notes), scope=())


def _label(effect: Effect, with_variant: bool) -> str:
    parts = (effect.metric, effect.segment, effect.period, effect.variant if with_variant else OVERALL)
    return " · ".join(part for part in parts if part.casefold() != OVERALL)


def _points(effects: Sequence[Effect]) -> Json:
    points = [effect.change for effect in effects]
    lows = [e.change if e.low is None else e.low for e in effects]
    highs = [e.change if e.high is None else e.high for e in effects]
    return {
        "type": "scatter",
        "x": points,
        "y": list(range(len(effects))),
        "mode": "markers",
        "marker": {"size": 9, "color": BLUE},
        "error_x": error_bars(points, lows, highs) | {"width": 0},
        "hovertext": [
            f"{e.change:+.2%}" + ("" if e.p_value is None else f", p = {e.p_value:g}") for e in effects
        ],
        "hoverinfo": "text",
        "showlegend": False,
    }


def _lines(effects: Sequence[Effect], label: str, colour: str, of_metric: Mapping[str, float]) -> Json:
    rows = [row for row, effect in enumerate(effects) if effect.metric in of_metric]
    return {
        "type": "scatter",
        "x": [of_metric[effects[row].metric] for row in rows],
        "y": rows,
        "name": label,
        "mode": "markers",
        "marker": {"symbol": "line-ns", "size": 16, "line": {"width": 3, "color": colour}},
        "hovertemplate": f"{label} %{{x:+.2%}}<extra></extra>",
    }
