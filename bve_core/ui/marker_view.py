"""One answer of the markers study: its segments beside the units that they cite and the judge's findings."""

from collections.abc import Mapping

import streamlit as st

from bve_core.analysis.trials import TrialDetail
from bve_core.charts.chart import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, YELLOW
from bve_core.records import Json
from bve_core.studies.markers.caveats import same_family
from bve_core.ui import text
from bve_core.ui.study_trials import result
from bve_core.views.blocks import UNDEFINED
from bve_core.views.marker_layers import in_words, out_of
from bve_core.views.markers import CLAIMS_ONLY, kinship_warning

_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY, YELLOW)


def list_row(row: Json) -> Json:
    def layer(name: str) -> str:
        tags = [tag.partition(":") for tag in (row["tags"] or "").split()]
        return ", ".join(in_words(fact) for kind, _, fact in tags if kind == name and fact != "complete")

    return {
        "Case": row["case_id"],
        "Model": row["model"],
        "Arm": row["mode"],
        "Repeat": row["repeat"],
        "Structure": layer("structure"),
        "Answer": layer("answer") if row["status"] == "answered" else result(row),
        "Judge": layer("judge"),
    }


def show_marker_trial(trial: TrialDetail) -> None:
    detail = trial.detail
    task, answer = st.columns([2, 3], gap="medium")
    with task:
        text.show("The task", "title")
        text.show(trial.shown["task"])
    with answer:
        text.show("The answer", "title")
        if detail.get("segments"):
            joined = "".join(_coloured(detail, number) for number in range(len(detail["segments"])))
            st.html(f'<div class="bve-body">{joined}</div>')
        else:
            text.show(f"There is no readable answer: the trial's status is {trial.row['status']}.", "warning")
    if "structure" not in detail:
        return
    _show_layers(detail)
    if detail["arm"] == "tagged" or detail["structure"]["attributions"]:
        _show_claims(detail)
    judge = detail["judge"]["model"]
    if judge and detail["arm"] == "tagged" and same_family(trial.row["model"], judge):
        text.show(kinship_warning(judge, [trial.row["model"]]), "note")


def _coloured(detail: Json, number: int) -> str:
    """A segment that attributes nothing is grey, where the arm could attribute."""
    segment = detail["segments"][number]
    plain = detail["arm"] == "tagged" and not segment["attributions"]
    colour = GREY if plain else _COLOURS[number % len(_COLOURS)]
    content = f"<sup>{number + 1}</sup>{text.safe(segment['text'])}"
    return f'<span class="bve-segment" style="--colour: {colour}">{content}</span>'


def _show_layers(detail: Json) -> None:
    def outcome(layer: Json) -> str:
        return "✓ passed" if layer["passed"] else f"✗ {in_words(', '.join(layer['faults']))}"

    judge = detail["judge"]
    opinion = in_words(judge["status"])
    if judge["counts"]["judged"]:
        opinion += f": {out_of(judge['counts']['judged'], judge['counts']['claims'])} claims judged"
    facts = {
        "Layer 1: structure": outcome(detail["structure"]),
        "Layer 2: the answer": outcome(detail["answer"]),
        "Layer 3: the judge": opinion,
    }
    text.show_facts({name: text.safe(value) for name, value in facts.items()})
    for check in detail["answer"]["checks"]:
        if not check["passed"]:
            text.show(f"{in_words(check['fault']).capitalize()}: {check['note']}", "warning")


def _show_claims(detail: Json) -> None:
    units = {unit["id"]: unit for unit in detail["units"]}
    claims = {(claim["segment"], claim["id"]): claim for claim in detail["judge"]["claims"]}
    examined = {entry["segment"]: entry for entry in detail["judge"]["unattributed"]}
    rows = []
    for number, segment in enumerate(detail["segments"]):
        cells = [
            [_citation(attribution, units), _finding(claims.get((number, attribution["id"])))]
            for attribution in segment["attributions"]
        ]
        if not cells:
            nothing = (
                "Nothing: an abstention" if segment["well_formed"] else "✗ no valid list of attributions"
            )
            cells = [[nothing, _omissions(examined.get(number), units)]]
        rows += [["" if place else _coloured(detail, number), *row] for place, row in enumerate(cells)]
    if rows:
        with st.container(key="claims"):
            text.show_html_table(
                ["Segment", "The unit that it cites, quote marked", "The judge's finding"], rows
            )
        text.show(CLAIMS_ONLY, "note")


def _citation(attribution: Json, units: Mapping[str, Json]) -> str:
    unit, quote, fault = units.get(attribution["id"]), attribution["quote"], attribution["fault"]
    source = text.highlighted(unit["text"], [] if fault else [quote]) if unit else "No such unit in this arm."
    remarks = [
        attribution["id"],
        unit["section"] if unit else "",
        fault and f"✗ {in_words(fault)}: “{quote}”",
    ]
    return source + _small(" · ".join(filter(None, remarks)))


def _finding(claim: Json | None) -> str:
    if claim is None or claim["finding"] is None:
        return "not judged"
    breadth = ", but too broad to tell sources apart" if claim["finding"] == "compatible" else "; too broad"
    return (
        f"<b>{text.safe(claim['finding'])}</b>{breadth * bool(claim['too_broad'])}{_small(claim['reason'])}"
    )


def _omissions(entry: Json | None, units: Mapping[str, Json]) -> str:
    if entry is None or entry["omitted"] is None:
        return UNDEFINED if entry is None else "not examined"
    omitted = "".join(_small(f"{unit_id}: {units[unit_id]['text']}") for unit_id in entry["omitted"])
    return f"<b>{'omission' if omitted else 'no omission'}</b>{omitted}{_small(entry['reason'])}"


def _small(remark: str | None) -> str:
    return f"<small>{text.safe(remark)}</small>" if remark else ""
