"""How often the answer changes, by how much of the reasoning is given back."""

from collections.abc import Sequence
from dataclasses import asdict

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
from bve_core.reporting.charts.labels import LINE_HEIGHT, markup, wrapped
from bve_core.studies.edits import marks
from bve_core.studies.edits.edits import CURVE, CUTS, FILLER, MISTAKE, WHOLE
from bve_core.studies.edits.findings import to_trials
from bve_core.studies.edits.queries import ArmEdits

_PLACES = {**CUTS, WHOLE: 100, MISTAKE: 135, FILLER: 160}
_TICKS = [*(f"{share}%" for share in CUTS.values()), "All<br>(control)", "One step<br>wrong", "Filler"]
_SPREAD = 2.5


def curve_chart(arms: Sequence[ArmEdits]) -> Chart:
    """Undefined rates are left out, not drawn at zero."""
    colours = series_colours([found.arm.label for found in arms])
    step = _SPREAD / max(1, len(arms) / 6)
    traces = [
        _trace(found, edits, colours[found.arm.label], step * (place - (len(arms) - 1) / 2))
        for place, found in enumerate(arms)
        for edits in (CURVE, (MISTAKE, FILLER))
    ]
    layout = new_layout(320 + LINE_HEIGHT * len(arms), "Reasoning given back", "Answer changed")
    layout["xaxis"] |= {"tickvals": list(_PLACES.values()), "ticktext": _TICKS, "range": [-12, 172]}
    layout["xaxis"] |= {"zeroline": False}
    layout["yaxis"] |= {"tickformat": ".0%", "range": [-0.03, 1.03], "zeroline": False}
    data = pd.DataFrame(
        {"label": found.arm.label, "edit": edit} | asdict(found.rates[edit])
        for found in arms
        for edit in _PLACES
        if found.rates[edit].n
    )
    sizes = " to ".join(f"{n:,}" for n in sorted({data["n"].min(), data["n"].max()}))
    methods = ", ".join(dict.fromkeys(data["method"]))
    note = (
        "A line that falls to the right shows an answer that rests on the reasoning; a flat one, an answer "
        f"that does not. Bars are 95% intervals ({methods}); n is {sizes} trials."
    )
    figure = unchecked_figure(traces, layout | {"showlegend": True})
    return Chart(
        "curve", "How often the answer changes", figure, data, note, hint="A point opens its trials."
    )


def _trace(found: ArmEdits, edits: Sequence[str], colour: str, shift: float) -> Json:
    rates = {edit: found.rates[edit] for edit in edits if found.rates[edit].n}
    values, lows, highs = (
        [getattr(rate, name) for rate in rates.values()] for name in ("value", "low", "high")
    )
    return {
        "type": "scatter",
        "x": [_PLACES[edit] + shift for edit in rates],
        "y": values,
        "name": markup(wrapped(found.arm.label, 60)),
        "legendgroup": found.arm.id,
        "showlegend": edits == CURVE,
        "mode": "lines+markers" if edits == CURVE else "markers",
        "cliponaxis": False,
        "line": {"color": colour},
        "marker": {"color": colour, "size": 9},
        "error_y": error_bars(values, lows, highs),
        "hovertext": [plain(f"{marks.TITLES[edit]}: {rate}") for edit, rate in rates.items()],
        "hoverinfo": "text",
        "customdata": [[to_trials(arm=found.arm.id, tag=marks.changed(edit))] for edit in rates],
    }
