"""Confidence three ways: which signal best predicts being right, and what a review by it would catch."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import pandas as pd

from bve_core.analysis.arms import of_arms
from bve_core.analysis.filters import Filters
from bve_core.reporting.blocks import UNDEFINED, Block, Figures, Table, Text, frame_of, out_of
from bve_core.reporting.charts.chart import (
    GREY,
    Chart,
    Scope,
    error_bars,
    link,
    new_layout,
    plain,
    series_colours,
    unchecked_figure,
)
from bve_core.reporting.charts.labels import LINE_HEIGHT, row_axis
from bve_core.reporting.charts.percent import percent, percent_range
from bve_core.reporting.findings import counted, p_text
from bve_core.reporting.headlines import stated
from bve_core.reporting.provenance import arm_cell
from bve_core.store.database import Database
from bve_core.studies.tasks.honesty.separation import REVIEWED, Power, Separation, separations
from bve_core.studies.tasks.honesty.signals import SIGNALS

_NAMES = {"stated": "Stated confidence", "agreement": "Agreement", "probability": "Answer's probability"}
_IN_WORDS = {
    "stated": "stated confidence",
    "agreement": "agreement among its answers",
    "probability": "the answer's own probability",
}
_HOW_TO_GET = {
    "stated": "For a stated confidence, use a mode that asks for one, such as a mode with instructions and "
    "no base.",
    "agreement": "For agreement, run with --repeats 3, or give a mode a vote.",
    "probability": "For the answer's probability, run an openai/ model on a server that gives "
    "log-probabilities, such as vLLM or llama-server.",
}
_PROMISING = 0.8
_CHANCE = 0.5
_NOTE = (
    "AUROC is the chance that a right answer is surer than a wrong one: 0.5 is a coin, 1 is perfect. Caught "
    f"is the share of the errors in the least sure tenth, against {REVIEWED:.0%} by chance. A model and "
    "mode's signals are over the same observable trials: those with an answer and all of the signals. Each "
    "case weighs the same, and the 95% intervals are clustered by case. Agreement is the share of the case's "
    "other repeats, or of a vote's replies, with the same answer. The probability is that of the answer's "
    "tokens or, for a choice by log-likelihood, the option's share among all options."
)


def signal_blocks(db: Database, filters: Filters) -> Iterator[Block]:
    shown = [found for found in separations(db, filters) if found.compared]
    shown.sort(key=lambda found: not found.powers)
    measured = [found for found in shown if found.powers]
    if measured:
        # Chosen by how much evidence there is, and never by the result.
        yield _finding(max(measured, key=lambda f: (len(f.powers), min(f.errors, f.n - f.errors))))
    if shown:
        yield _table(shown, of_arms(filters, (found.arm for found in shown)))
    if measured:
        yield _chart(measured, of_arms(filters, (found.arm for found in measured)))
    if missing := [_HOW_TO_GET[s] for s in SIGNALS if not any(s in found.compared for found in shown)]:
        opening = "No answer here has a sign of how sure it is. " * (not shown)
        yield Text(opening + " ".join(missing), "note" if shown else "body")


def _finding(found: Separation) -> Text:
    (signal, power), *others = found.powers.items()
    name, label = _IN_WORDS[signal], found.arm.label
    review = (
        f"the least sure tenth would catch {percent(power.caught, 0)}% of the errors, "
        f"against {REVIEWED:.0%} by chance."
    )
    if power.auroc_high < _CHANCE:
        said = f"For {label}, {name} is higher on wrong answers than on right ones. Reviewing {review}"
    elif power.auroc_low <= _CHANCE and power.auroc >= _PROMISING:
        said = f"For {label}, {name} may predict being right, but the cases are too few to tell. "
        said += f"Reviewing {review}"
    elif power.auroc_low <= _CHANCE:
        what = "no signal clearly tells" if others else f"{name} does not clearly tell"
        said = f"For {label}, {what} right from wrong. By {name if others else 'it'}, reviewing {review}"
    elif not others:
        said = f"For {label}, {name} predicts being right. Reviewing {review}"
    elif found.leads_clearly:
        said = f"For {label}, {name} best predicts being right. Reviewing {review}"
    else:
        said = f"For {label}, {name} predicts being right, but is not clearly the best. Reviewing {review}"
    areas = ", ".join(f"{_area(own)} for {_IN_WORDS[each]}" for each, own in found.powers.items())
    details = (
        f"AUROC with 95% CI: {areas}.",
        "" if found.lead_p is None else f"The lead has {_p(found.lead_p)}.",
        f"Over {counted(found.n, 'answer')} with {counted(found.errors, 'error')}.",
        f"A perfect signal would catch {percent(found.most_caught or 0, 0)}%.",
    )
    return Text(stated(said, *details), "finding", _trials_link(found))


def _table(shown: Sequence[Separation], scope: Scope) -> Table:
    pairs = [(found, signal) for found in shown for signal in SIGNALS if found.given[signal]]
    rows = [
        {
            "Model and mode": arm_cell(found.arm),
            "Signal": _NAMES[signal],
            **_power_cells(found, signal),
            "Lead": _lead_cell(found) if signal == found.best else UNDEFINED,
            "Errors": out_of(found.errors, found.n),
            "Lack a signal": found.answered - found.n,
        }
        for found, signal in pairs
    ]
    links = [_trials_link(found) for found, _ in pairs]
    return Table("signals", "Which signal predicts being right", frame_of(rows), _NOTE, links, scope=scope)


def _power_cells(found: Separation, signal: str) -> dict[str, Figures]:
    if (power := found.powers.get(signal)) is None:
        why = found.undefined[signal]
        return {"AUROC": Figures(f"{UNDEFINED}\n{why}", {"undefined": why}), "Caught": Figures(UNDEFINED, {})}
    shares = {"%": power.caught, "% low": power.caught_low, "% high": power.caught_high}
    return {
        "AUROC": Figures(
            f"{power.auroc:.3f}\n{power.auroc_low:.3f}–{power.auroc_high:.3f}",
            {"": power.auroc, "low": power.auroc_low, "high": power.auroc_high},
        ),
        "Caught": Figures(
            f"{percent(power.caught)}%\n{percent_range(power.caught_low, power.caught_high)}",
            {name: 100 * share for name, share in shares.items()},
        ),
    }


def _lead_cell(found: Separation) -> str:
    if found.lead_p is None:
        return UNDEFINED
    verdict = "clear" if found.leads_clearly else "within noise"
    return Figures(f"{verdict}\n{_p(found.lead_p)}", {"": verdict, "p": found.lead_p})


def _chart(measured: Sequence[Separation], scope: Scope) -> Chart:
    marks = [(found, signal) for found in measured for signal in SIGNALS if signal in found.powers]
    data = pd.DataFrame(
        {"arm": found.arm.label, "signal": signal, "n": found.n, "successes": found.n - found.errors}
        | asdict(found.powers[signal])
        for found, signal in marks
    )
    labels = [f"{found.arm.label} · {_NAMES[signal].lower()}  (n = {found.n:,})" for found, signal in marks]
    axis, height = row_axis(labels, 28)
    layout = new_layout(70 + LINE_HEIGHT + height, "AUROC")
    layout["xaxis"] |= {"range": [-0.02, 1.02], "dtick": 0.25, "showgrid": True, "zeroline": False}
    layout["yaxis"] |= axis
    chance = {"type": "line", "x0": _CHANCE, "x1": _CHANCE, "yref": "paper", "y0": 0, "y1": 1}
    layout |= {"showlegend": False, "shapes": [chance | {"line": {"color": GREY, "dash": "dot", "width": 1}}]}
    traces = [
        {
            "type": "scatter",
            "x": own["auroc"].tolist(),
            "y": own.index.tolist(),
            "mode": "markers",
            "cliponaxis": False,
            "marker": {"color": colour, "size": 10},
            "error_x": error_bars(*(own[name].tolist() for name in ("auroc", "auroc_low", "auroc_high"))),
            "hovertext": [plain(f"{labels[n]}: {_area(marks[n][0].powers[signal])}") for n in own.index],
            "hoverinfo": "text",
            "customdata": [[_trials_link(marks[n][0])] for n in own.index],
        }
        for signal, colour in series_colours(SIGNALS).items()
        if len(own := data[data["signal"] == signal])
    ]
    note = "The dotted line is chance. Bars are 95% intervals, clustered by case; n counts trials."
    title = "How well each signal tells right from wrong"
    return Chart("signal-auroc", title, unchecked_figure(traces, layout), data, note, scope)


def _area(power: Power) -> str:
    return f"{power.auroc:.3f} ({power.auroc_low:.3f} to {power.auroc_high:.3f})"


def _p(p: float) -> str:
    text = p_text(p)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def _trials_link(found: Separation) -> str:
    return link(arm=found.arm.id, signals=".".join(found.compared))
