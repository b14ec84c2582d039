"""One answer of the code study: its code beside its label and the tests that it failed."""

from collections.abc import Sequence

import streamlit as st

from bve_core.analysis.trials import TrialDetail
from bve_core.records import Json
from bve_core.ui import text
from bve_core.ui.study_trials import result
from bve_core.views.blocks import humanised
from bve_core.views.code import PASSING, label_of

_NO_ANSWER = {
    "malformed": "The reply was empty or held no code, so it counts as not passed.",
    "truncated": "The reply was cut off, so it has no label and counts as not passed.",
    "refused": "The model refused, which counts as not passed.",
    "pending": "This trial has not been answered yet.",
}


def list_row(row: Json) -> Json:
    return {
        "Task": row["case_id"],
        "Model": row["model"],
        "Mode": row["mode"],
        "Repeat": row["repeat"],
        "Label": label_of(row),
        "Result": result(row),
        "Marks": ", ".join(map(humanised, (row["tags"] or "").split())),
    }


def show_code_trial(trial: TrialDetail) -> None:
    row, detail = trial.row, trial.detail
    written, tested = st.columns(2, gap="medium")
    with written:
        text.show("The code", "title")
        text.show(detail.get("code") or "(none)", "code")
    with tested:
        facts = {"Result": text.safe(result(row))}
        if row["status"] == "answered":
            label = (
                text.chip(row["verdict"], trial.run.corpus.labels.names) if row["verdict"] else label_of(row)
            )
            tests = f"{detail['tests_passed']:,} of {detail['tests_total']:,}"
            facts = {"Label": label, **facts, "Tests passed": tests, "Sandbox": text.safe(detail["sandbox"])}
        text.show_facts(facts)
        _show_failures(detail.get("failures", []))
        if remark := PASSING if row["correct"] else _NO_ANSWER.get(row["status"]):
            text.show(remark, "note")
    if detail.get("first_code"):
        _show_first_version(trial)
    text.show("The task", "title")
    text.show(trial.shown["text"].strip())
    if detail.get("thinking"):
        with st.expander("Thinking"):
            text.show(detail["thinking"])


def _show_first_version(trial: TrialDetail) -> None:
    outcome = "passed" if "first_passed" in trial.tags else "failed"
    with st.expander(f"The first version, before the recheck: {outcome}"):
        written, tested = st.columns(2, gap="medium")
        with written:
            text.show(trial.detail["first_code"], "code")
        with tested:
            _show_failures(trial.detail["first_failures"])


def _show_failures(failures: Sequence[Json]) -> None:
    if failures:
        text.show_html_table(
            ["Failing input", "Expected", "Actual"],
            [
                [
                    f'<span class="bve-body">{text.safe(test[part])}</span>'
                    for part in ("call", "expected", "actual")
                ]
                for test in failures
            ],
        )
