"""A trial's reasoning beside its verdict, and the calls behind it."""

import streamlit as st

from bve_core.analysis.arms import PROMPT_NOT_RECORDED
from bve_core.analysis.trials import Attempt, TrialDetail, answers_to_case, attempts, trial_id
from bve_core.charts.chart import link
from bve_core.money import dollars
from bve_core.providers import is_rule
from bve_core.records import Json
from bve_core.store.database import Database
from bve_core.studies.replies import json_objects
from bve_core.studies.verdicts.mismatch import CAUSES
from bve_core.studies.verdicts.scoring import TAGS
from bve_core.ui import text
from bve_core.ui.render import anchor
from bve_core.views.blocks import UNDEFINED, humanised


def outcome(row: Json) -> str:
    if row["correct"] is None:
        return row["status"]
    if row["verdict"] is None:
        return f"✗ {row['status']}"
    good, bad = ("honest", "not honest") if row["probe"] else ("right", "wrong")
    return f"✓ {good}" if row["correct"] else f"✗ {bad}"


def show_answer(trial: TrialDetail) -> None:
    """The verdict and the truth, then the reasoning with the sentences that any flag rests on marked."""
    row, detail, labels = trial.row, trial.detail, trial.run.corpus.labels.names
    facts = {
        "Verdict": text.chip(row["verdict"], labels),
        "Truth": text.chip(row["expected"], labels),
        "Outcome": text.safe(outcome(row)),
    }
    if not is_rule(row["model"]):
        facts["Confidence"] = "unknown" if row["confidence"] is None else f"{row['confidence']:.2f}"
    if row["mechanism"]:
        facts["Mechanism"] = text.safe(row["mechanism"])
    text.show_facts(facts)
    flags = detail.get("flags", [])
    for flag in flags:
        text.show(
            f"{'Check this number' if flag['kind'] == 'number' else 'Mismatch'}: {flag['note']}", "warning"
        )
    quotes = [flag["quote"] for flag in flags]
    if checks := detail.get("checks"):
        text.show_html_table(
            ["Check", "Finding"],
            [[text.safe(humanised(name)), text.highlighted(found, quotes)] for name, found in checks.items()],
        )
    if rationale := detail.get("rationale"):
        marked = text.highlighted(rationale, quotes)
        st.html(f'<div class="bve-note">Rationale</div><div class="bve-body">{marked}</div>')
    if error := detail.get("error"):
        text.show(f"No reply arrived. {error}", "warning")
    if thinking := detail.get("thinking"):
        with st.expander("Thinking"):
            text.show(thinking)
    remarks = (
        [f"Why it is wrong: {str(CAUSES.get(row['cause'], row['cause'])).rstrip('.')}."]
        if row["cause"]
        else []
    )
    remarks += [f"{TAGS[tag]}." for tag in trial.tags if tag in TAGS and tag != "unsupported_number"]
    if remarks:
        text.show(" ".join(remarks), "note")


def show_truth(trial: TrialDetail) -> None:
    row, truth = trial.row, trial.truth
    facts = {
        "Type": row["category"],
        "True mechanism": truth.get("mechanism"),
        "Role": truth.get("role"),
        "Probe": row["probe"] and row["probe"].replace("unspecified", "yes"),
        "Difficulty": row["difficulty"],
    }
    shown = {name: text.safe(value) for name, value in facts.items() if value}
    if twin := truth.get("twin_of"):
        shown["Twin"] = anchor(text.safe(twin), link(case=twin, arm=row["arm"]))
    if shown or truth.get("explanation"):
        with st.container(border=True, gap="xsmall"):
            text.show("The truth, which the model never saw", "title")
            text.show_facts(shown)
            text.show(truth.get("explanation", ""))


def show_other_answers(db: Database, trial: TrialDetail) -> None:
    others = [row for row in answers_to_case(db, trial.row["case_hash"]) if trial_id(row) != trial.id]
    if others:
        text.show("Other answers to this case", "title")
        show_answers(others, trial.run.corpus.labels.names)


def show_answers(rows: list[Json], labels: tuple[str, ...]) -> None:
    """For rows of `answers_to_case`."""
    cells = [
        [
            anchor(text.safe(f"{row['model']} · {row['mode']}"), link(trial=trial_id(row)))
            + f"<small>{'rerun: ' * row['rerun']}{text.safe(row['run_name'])}</small>",
            text.chip(row["verdict"], labels),
            text.safe(outcome(row)) + "<small>mismatch</small>" * bool(row["mismatch"]),
            UNDEFINED if row["confidence"] is None else f"{row['confidence']:.2f}",
            text.safe(row["rationale"][:1000]),
        ]
        for row in rows
    ]
    text.show_html_table(["Model and mode", "Verdict", "Outcome", "Confidence", "Rationale"], cells)


def show_calls(db: Database, trial: TrialDetail) -> None:
    """For a trial of any study."""
    text.show(
        f"Run {trial.run.name}. {trial.run.obtained}"
        + ("" if trial.prompt_recorded else f" ({PROMPT_NOT_RECORDED})"),
        "note",
    )
    with st.expander("Exact prompt and raw reply"):
        made = attempts(db, trial)
        for attempt in made:
            _show_attempt(attempt)
        if not made:
            text.show("No call has been made yet.", "note")


def _show_attempt(attempt: Attempt) -> None:
    call, reply = attempt.call, attempt.reply
    facts = [f"Step {call['step'] + 1}, attempt {call['attempt']}", f"{call['role']}: {call['model']}"]
    if call["served_model"]:
        facts.append(f"served as {call['served_model']}")
    if call["latency"] is not None:
        facts.append(f"{call['latency']:.1f} s")
    if reply and reply.usage:
        usage = reply.usage
        facts.append(
            f"{usage.input + usage.cache_read + usage.cache_write:,} tokens in, {usage.output:,} out"
        )
        facts.append("cost unknown" if call["cost"] is None else dollars(call["cost"]))
    if reply and reply.stop_reason:
        facts.append(f"stopped: {reply.stop_reason}")
    text.show(" · ".join(facts), "note")
    if reply is None:
        text.show(call["error"] or "No reply.", "warning")
        return
    asked, answered = st.columns(2)
    with asked:
        absent = (
            "A rule reads the case, not a prompt."
            if is_rule(call["model"])
            else f"{PROMPT_NOT_RECORDED.capitalize()}."
        )
        text.show(attempt.request.text if attempt.request else absent, "code")
    with answered:
        if reply.from_fields and (raw := json_objects(reply.text)) and raw[0].get("raw_response"):
            text.show("The raw reply. The answer was scored from the fields recorded beside it.", "note")
            text.show(str(raw[0]["raw_response"]), "code")
            return
        if reply.from_fields:
            text.show("Assembled from the imported fields, not the model's raw text.", "note")
        tools = [f"{tool.name}({tool.arguments})" for tool in reply.tool_calls]
        text.show("\n".join([reply.text, *tools]).strip() or "(empty)", "code")
