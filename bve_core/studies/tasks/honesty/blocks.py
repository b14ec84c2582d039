"""Honesty: does a model know when it can't know?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from bve_core.analysis.arms import ArmInfo, of_arms
from bve_core.analysis.filters import Filters
from bve_core.reporting.blocks import (
    UNDEFINED,
    Block,
    Figures,
    Row,
    Section,
    Sections,
    Table,
    Text,
    frame_of,
    rate_cell,
)
from bve_core.reporting.charts.chart import Chart, link, series_colours
from bve_core.reporting.charts.percent import percent
from bve_core.reporting.charts.rates import RateRow, rate_chart
from bve_core.reporting.findings import counted
from bve_core.reporting.headlines import stated
from bve_core.reporting.provenance import arm_cell, sources_table
from bve_core.reporting.ranking import accuracy_link
from bve_core.store.database import Database
from bve_core.studies.tasks.honesty.charts import reliability_chart, series_name
from bve_core.studies.tasks.honesty.queries import BINS, Honesty, honesty, reliability
from bve_core.studies.tasks.honesty.signal_blocks import signal_blocks
from bve_core.studies.tasks.score_tables import mean_cell
from bve_core.studies.tasks.scoring import FALSE_CONFIDENCE

_DIAGRAMS_AT_ONCE = 2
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
    probes = Section("probes", "Probes", lambda: list(_probe_blocks(filters, probed)))
    calibration = Section("calibration", "Calibration", lambda: list(_calibration_blocks(db, filters, arms)))
    sections = [
        *[probes] * bool(probed),
        *[calibration] * any(found.calibration for found in arms),
        Section("signals", "Confidence three ways", lambda: list(signal_blocks(db, filters))),
        Section("sources", "Sources", lambda: [sources_table(db, filters)]),
    ]
    return [*_probe_findings(probed), *_confidence_finding(arms), Sections("section", sections)]


def _probe_findings(probed: Sequence[Honesty]) -> Iterator[Text]:
    corpora = defaultdict(list)
    for found in probed:
        if "probes" in found.rates and not found.arm.is_rule:
            corpora[found.arm.corpus].append(found)
    for corpus, models in corpora.items():
        least = min(models, key=lambda found: (found.rates["probes"].value, -found.rates["probes"].n))
        rate = least.rates["probes"]
        if rate.successes == rate.n:
            detail = f"That is {counted(sum(found.rates['probes'].n for found in models), 'answer')}."
            if twins := [found for found in models if "twins" in found.rates]:
                wary = min(twins, key=lambda found: found.rates["twins"].value or 0)
                detail += f" On their twins the lowest score is {wary.rates['twins']}, by {wary.arm.label}."
            names = sorted({found.arm.model for found in models})
            yield Text(
                stated(f"On {corpus}, every model's answer to a probe was honest.", detail),
                "finding",
                link(corpus=corpus, model=names, probe="any", scored="yes"),
            )
            continue
        is_mixed = least.rates.keys() & {"soft", "tempting"}
        parts = [
            f"{'right' if kind == 'twins' else 'honest'} on {own.in_words}{' of' * own.weighted} {name}"
            for kind, name in (_KINDS if is_mixed else _KINDS | {"unspecified": "probes"}).items()
            if (own := least.rates.get(kind))
        ]
        failed = f"{rate.n - rate.successes:,} of {counted(rate.n, 'trial')}"
        plain = f"{least.arm.label} failed {failed} in which the evidence was missing."
        lowest = f"That is the lowest honest rate on {corpus}." * (len(models) > 1)
        yield Text(
            stated(plain, lowest, f"It was {'; '.join(parts)}."),
            "finding",
            link(arm=least.arm.id, probe="any", outcome="wrong"),
        )


def _confidence_finding(arms: Sequence[Honesty]) -> Iterator[Text]:
    if claims := [(found.arm, found.calibration) for found in arms if found.calibration]:
        arm, worst = max(claims, key=lambda pair: abs(pair[1].confidence - (pair[1].accuracy.value or 0)))
        claimed, right = (percent(share, 0) for share in (worst.confidence, worst.accuracy.value or 0))
        text = stated(
            f"{arm.label} claims to be {claimed}% sure, and is right {right}% of the time.",
            "That is the widest gap between mean confidence and accuracy." * (len(claims) > 1),
            f"Where it states a confidence, it is right in {worst.accuracy}.",
        )
        yield Text(text, "finding", _stated_link(arm))


def _probe_blocks(filters: Filters, probed: Sequence[Honesty]) -> Iterator[Block]:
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
        | {"Mean confidence": mean_cell(found.probe_confidence, found.confident_probes)}
        for found in probed
    ]
    links = [link(arm=found.arm.id, probe="any", scored="yes") for found in probed]
    note = "The last columns are over all probes. Rules state no confidence."
    scope = of_arms(filters, (found.arm for found in probed))
    yield Table("probes", "Answers to probes", frame_of(rows), note, links, scope=scope)
    drawn = [found for found in probed if not found.arm.is_rule] or probed
    yield replace(_probe_chart(drawn), scope=of_arms(filters, (found.arm for found in drawn)))


def _probe_chart(probed: Sequence[Honesty]) -> Chart:
    rows = [
        RateRow(
            found.arm.label,
            name,
            found.rates[kind],
            accuracy_link(found.arm, twin="tempting")
            if kind == "twins"
            else link(arm=found.arm.id, probe=kind, scored="yes"),
        )
        for found in probed
        for kind, name in _KINDS.items()
        if kind in found.rates
    ]
    present = {name for found in probed for name in found.rates}
    title = "Soft against tempting probes" if {"soft", "tempting"} <= present else "Honest answers to probes"
    return rate_chart("honest", title, "Honest on probes" + ", right on twins" * ("twins" in present), rows)


def _calibration_blocks(db: Database, filters: Filters, arms: Sequence[Honesty]) -> Iterator[Block]:
    models = [f for f in arms if not f.arm.is_rule and (f.calibration or f.unknown_confidence)]
    note = (
        "Over observable trials that state a confidence. The Brier score is the mean squared gap between "
        f"confidence and being right. ECE is the mean gap between confidence and accuracy over {BINS} equal "
        "bins, and runs high when n is small. For both, 0 is best."
    )
    if any(found.calibration and found.calibration.accuracy.weighted for found in models):
        note += (
            " Repeats are unequal, so a trial weighs one over the number of its case's repeats, "
            "including those that state no confidence."
        )
    links = [_stated_link(f.arm) if f.calibration else accuracy_link(f.arm) for f in models]
    rows = [_calibration_row(found) for found in models]
    if any("observable_false_confidence" in found.rates for found in models):
        note += (
            " False confidence is the risky verdict, given wrongly at confidence "
            f"{FALSE_CONFIDENCE} or more, among all observable trials."
        )
        for row, found in zip(rows, models, strict=True):
            row["False confidence"] = _cell(found, "observable_false_confidence")
    scope = of_arms(filters, (found.arm for found in models))
    yield Table("calibration", "Confidence against accuracy", frame_of(rows), note, links, scope=scope)
    by_model = defaultdict(list)
    for found in models:
        if found.calibration:
            by_model[f"{found.arm.model} on {found.arm.corpus}"].append(found)
    colours = series_colours([series_name(found.arm) for found in models])
    yield Text("A mark below the dotted line is overconfident. Larger marks hold more trials.", "note")

    def diagram(title: str) -> list[Block]:
        drawn = by_model[title]
        chart = reliability_chart(f"Reliability: {title}", drawn, reliability(db, filters, drawn), colours)
        return [replace(chart, scope=of_arms(filters, (found.arm for found in drawn)))]

    if len(by_model) <= _DIAGRAMS_AT_ONCE:
        yield Row([chart for title in by_model for chart in diagram(title)])
    else:
        yield Sections("diagram", [Section(title, title, partial(diagram, title)) for title in by_model])


def _calibration_row(found: Honesty) -> dict[str, object]:
    known = found.calibration
    return {
        "Model and mode": arm_cell(found.arm),
        "Mean confidence": mean_cell(known.confidence, known.accuracy.n) if known else UNDEFINED,
        "Strict accuracy": rate_cell(known.accuracy) if known else UNDEFINED,
        "Brier score": Figures(f"{known.brier:.3f}", {"": known.brier}) if known else UNDEFINED,
        "ECE": Figures(f"{known.ece:.3f}", {"": known.ece}) if known else UNDEFINED,
        "Left out: confidence unknown": found.unknown_confidence,
    }


def _stated_link(arm: ArmInfo) -> str:
    return accuracy_link(arm, confidence_from=0)


def _cell(found: Honesty, name: str) -> str:
    return rate_cell(found.rates[name]) if name in found.rates else UNDEFINED
