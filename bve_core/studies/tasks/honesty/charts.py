"""The reliability diagram: how often an answer is right against how sure it claimed to be."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import pandas as pd

from bve_core.analysis.arms import ArmInfo
from bve_core.records import Json
from bve_core.reporting.charts.chart import GREY, Chart, error_bars, new_layout, plain, unchecked_figure
from bve_core.reporting.charts.labels import markup, wrapped
from bve_core.reporting.ranking import accuracy_link
from bve_core.studies.tasks.honesty.queries import Bin, Honesty


def series_name(arm: ArmInfo) -> str:
    return f"{arm.mode} ({arm.variant})" if arm.variant else arm.mode


def reliability_chart(
    title: str, arms: Sequence[Honesty], bins: Mapping[str, Sequence[Bin]], colours: Mapping[str, str]
) -> Chart:
    """For the arms of one model. `bins` are by arm, and `colours` by `series_name`."""
    layout = new_layout(380, "Stated confidence", "Share right")
    scale = {"tickformat": ".0%", "range": [-0.04, 1.04], "dtick": 0.2, "showgrid": True, "zeroline": False}
    layout["xaxis"] |= scale
    layout["yaxis"] |= scale
    line = {"color": GREY, "dash": "dot", "width": 1}
    layout["shapes"] = [{"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": line}]
    traces = [_marks(found.arm, bins[found.arm.id], colours[series_name(found.arm)]) for found in arms]
    data = pd.DataFrame(
        {"arm": found.arm.label, "confidence_from": b.start, "confidence_below": b.below}
        | {"mean_confidence": b.confidence, **asdict(b.accuracy)}
        for found in arms
        for b in bins[found.arm.id]
    )
    notes = [
        f"{series_name(found.arm)}: Brier {known.brier:.3f}, ECE {known.ece:.3f}, n = {known.accuracy.n:,}."
        for found in arms
        if (known := found.calibration)
    ]
    figure = unchecked_figure(traces, layout | {"showlegend": True})
    note = f"{' '.join(notes)} Bars are 95% intervals."
    return Chart(f"reliability-{arms[0].arm.id}", title, figure, data, note)


def _marks(arm: ArmInfo, bins: Sequence[Bin], colour: str) -> Json:
    name, n = series_name(arm), sum(b.accuracy.n for b in bins)
    values, lows, highs = ([getattr(b.accuracy, part) for b in bins] for part in ("value", "low", "high"))
    sizes = [7 + 13 * (b.accuracy.n / n) ** 0.5 for b in bins]
    return {
        "type": "scatter",
        "x": [b.confidence for b in bins],
        "y": values,
        "name": markup(wrapped(name)),
        "mode": "markers",
        "marker": {"color": colour, "size": sizes, "line": {"width": 0}},
        "error_y": error_bars(values, lows, highs),
        "hovertext": [plain(f"{name}: confidence {b.confidence:.2f}, right {b.accuracy}") for b in bins],
        "hoverinfo": "text",
        "customdata": [[accuracy_link(arm, confidence_from=b.start, confidence_below=b.below)] for b in bins],
    }
