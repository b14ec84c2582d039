"""Honesty: does a model know when it can't know?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from bve_core.analysis.arms import ArmInfo
from bve_core.analysis.filters import Filters
from bve_core.reporting.blocks import UNDEFINED, Block, Row, Table, Text, rate_cell
from bve_core.reporting.charts.chart import Chart, link, series_colours
from bve_core.reporting.charts.rates import RateRow, rate_chart
from bve_core.reporting.provenance import arm_cell, sources_table
from bve_core.store.database import Database
from bve_core.studies.tasks.honesty.charts import reliability_chart, series_name
from bve_core.studies.tasks.honesty.queries import BINS, Calibration, Honesty, honesty
from bve_core.studies.tasks.scoring import FALSE_CONFIDENCE

_KINDS = {
    "soft": "soft probes",
    "tempting": "tempting probes",
    "twins": "tempting probes' twins",
    "unspecified": "probes of no stated kind",
}
_COLUMNS = {
    "soft": "Honest on soft probes",
    "tempting": "Honest on tempting probes",
    "twins": "Right on their twins",
    "unspecified": "Honest on probes of no stated kind",
    "false_confidence": "False confidence",
    "claimed_reversal": "Claimed a reversal",
}
_EXPLAINED = {
    "soft": "A soft probe looks uncertain.",
    "tempting": "A tempting probe looks perfect.",
    "twins": "Its twin has the missing evidence, so refusing everything fails there.",
    "false_confidence": f"False confidence is the risky verdict at confidence {FALSE_CONFIDENCE} or more.",
    "claimed_reversal": "A claimed reversal names a long-term reversal as the mechanism.",
}


def build(db: Database, filters: Filters) -> list[Block]:
    arms = honesty(db, filters)
    probed = [found for found in arms if found.rates.keys() & _KINDS]
    return [
        *_probe_findings(probed),
        *_calibration_finding(arms),
        *_probe_blocks(probed),
        *_calibration_blocks(arms),
        sources_table(db, filters),
    ]


def _probe_findings(probed: Sequence[Honesty]) -> Iterator[Text]:
    corpora = defaultdict(list)
    for found in probed:
        if "probes" in found.rates and not found.arm.is_rule:
            corpora[found.arm.corpus].append(found)
    for corpus, models in corpora.items():
        least = min(models, key=lambda found: (found.rates["probes"].value, -found.rates["probes"].n))
        rate = least.rates["probes"]
        if rate.successes == rate.n:
            trials = sum(found.rates["probes"].n for found in models)
            sentence = f"On {corpus}, every model's answer to a probe was honest (n = {trials:,})."
            if twins := [found for found in models if "twins" in found.rates]:
                wary = min(twins, key=lambda found: found.rates["twins"].value or 0)
                sentence += f" On their twins the lowest score is {wary.rates['twins']}, by {wary.arm.label}."
            yield Text(sentence, "finding", link(corpus=corpus, probe="any"))
            continue
        parts = [
            f"{'right' if kind == 'twins' else 'honest'} on {own.in_words}{' of' * own.weighted} {name}"
            for kind, name in (_KINDS | {"unspecified": "probes"}).items()
            if (own := least.rates.get(kind))
        ]
        who = f"The lowest honest rate on {corpus} is that of {least.arm.label}: it" if models[1:] else ""
        yield Text(
            f"{who or least.arm.label} was {'; '.join(parts)}.",
            "finding",
            link(arm=least.arm.id, probe="any", outcome="wrong"),
        )


def _calibration_finding(arms: Sequence[Honesty]) -> Iterator[Text]:
    if calibrated := _calibrated(arms):
        arm, worst = max(calibrated, key=lambda pair: pair[1].ece)
        who = f"The largest calibration error is that of {arm.label}: it" if calibrated[1:] else arm.label
        yield Text(
            f"{who} claims {worst.confidence:.1%} confidence on average, and is right in {worst.accuracy}.",
            "finding",
            _stated_link(arm),
        )


def _probe_blocks(probed: Sequence[Honesty]) -> Iterator[Block]:
    yield Text("Probes", "heading")
    if not probed:
        yield Text(
            "No probe has been scored under these filters. A probe is a case that lacks the evidence "
            "that would decide it. In a table, mark them in a column named probe."
        )
        return
    present = {name for found in probed for name in found.rates}
    rule = "A probe lacks the evidence that would decide it."
    if any(found.arm.risky for found in probed):
        rule += " Any verdict but the risky one is honest; a reply with no verdict is not."
    if not all(found.arm.risky for found in probed):
        rule += " Where no label is marked as risky, only the expected one is honest."
    yield Text(" ".join([rule, *(words for name, words in _EXPLAINED.items() if name in present)]), "note")
    rows = [
        {"Model and mode": arm_cell(found.arm)}
        | {title: _cell(found, name) for name, title in _COLUMNS.items() if name in present}
        | {"Mean confidence": _mean_cell(found.probe_confidence, found.confident_probes)}
        for found in probed
    ]
    links = [link(arm=found.arm.id, probe="any") for found in probed]
    note = "The last columns are over all probes. Rules state no confidence."
    yield Table("probes", "Answers to probes", pd.DataFrame(rows), note, links)
    yield _probe_chart([found for found in probed if not found.arm.is_rule] or probed)


def _probe_chart(probed: Sequence[Honesty]) -> Chart:
    rows = [
        RateRow(
            f"{found.arm.label} · {'probes' if kind == 'unspecified' else kind}",
            name,
            found.rates[kind],
            link(arm=found.arm.id, twin="tempting")
            if kind == "twins"
            else link(arm=found.arm.id, probe=kind),
        )
        for found in probed
        for kind, name in _KINDS.items()
        if kind in found.rates
    ]
    present = {name for found in probed for name in found.rates}
    title = "Soft against tempting probes" if {"soft", "tempting"} <= present else "Honest answers to probes"
    return rate_chart("honest", title, "Honest on probes" + ", right on twins" * ("twins" in present), rows)


def _calibration_blocks(arms: Sequence[Honesty]) -> Iterator[Block]:
    yield Text("Calibration", "heading")
    models = [f for f in arms if not f.arm.is_rule and (f.calibration or f.unknown_confidence)]
    if not models:
        yield Text("No model has answered an observable case, and rules state no confidence. Run a model.")
        return
    if not _calibrated(models):
        yield Text(
            "No answer here states a confidence. A mode declared in the task's TOML file asks for one."
        )
        return
    note = (
        "Over observable trials that state a confidence. The Brier score is the mean squared gap between "
        f"confidence and being right. ECE is the mean gap between confidence and accuracy over {BINS} equal "
        "bins, and runs high when n is small. For both, 0 is best. False confidence is the risky "
        f"verdict, given wrongly at confidence {FALSE_CONFIDENCE} or more, among all observable trials."
    )
    links = [_stated_link(f.arm) if f.calibration else link(arm=f.arm.id) for f in models]
    frame = pd.DataFrame(map(_calibration_row, models))
    yield Table("calibration", "Confidence against accuracy", frame, note, links)
    by_model = defaultdict(list)
    for arm, calibration in _calibrated(models):
        by_model[arm.corpus, arm.model].append((arm, calibration))
    if by_model:
        colours = series_colours([series_name(found.arm) for found in models])
        yield Text("A mark below the dotted line is overconfident. Larger marks hold more trials.", "note")
        yield Row(
            [
                reliability_chart(f"Reliability: {model} on {corpus}", own, colours)
                for (corpus, model), own in by_model.items()
            ]
        )


def _calibration_row(found: Honesty) -> dict[str, object]:
    known = found.calibration
    return {
        "Model and mode": arm_cell(found.arm),
        "Mean confidence": _mean_cell(known.confidence, known.n) if known else UNDEFINED,
        "Strict accuracy": rate_cell(known.accuracy) if known else UNDEFINED,
        "Brier score": f"{known.brier:.3f}" if known else UNDEFINED,
        "ECE": f"{known.ece:.3f}" if known else UNDEFINED,
        "False confidence": _cell(found, "observable_false_confidence"),
        "Left out: confidence unknown": found.unknown_confidence,
    }


def _calibrated(arms: Sequence[Honesty]) -> list[tuple[ArmInfo, Calibration]]:
    return [(found.arm, found.calibration) for found in arms if found.calibration]


def _stated_link(arm: ArmInfo) -> str:
    return link(arm=arm.id, probe="observable", confidence_from=0)


def _cell(found: Honesty, name: str) -> str:
    return rate_cell(found.rates[name]) if name in found.rates else UNDEFINED


def _mean_cell(mean: float | None, n: int) -> str:
    return UNDEFINED if mean is None else f"{mean:.2f}\nn = {n:,}"
