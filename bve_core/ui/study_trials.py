"""For the pages that list their own study's trials."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from bve_core.analysis.trials import Order, TrialDetail, TrialQuery, trial_choices
from bve_core.records import Json
from bve_core.ui import text, url
from bve_core.ui.frame import Page
from bve_core.ui.trial_filters import current_query
from bve_core.ui.trial_list import choose_trial
from bve_core.views.blocks import humanised

Choice = tuple[str, Mapping[str, str]]
"""A control's label, and the name of each of its values."""
OUTCOMES = {"right": "passed", "wrong": "failed"}


def choose_section(page: Page, titles: dict[str, str]) -> str:
    """The first, unless the link that led here names trials: those are under `answers`."""
    if "trial" not in st.query_params:
        page.need_trials()
    if "section" not in st.query_params and {"trial", *TrialQuery.labels()} & set(st.query_params):
        url.set_parameter("section", "answers")
    return url.sections("section", titles, next(iter(titles)), forgets=["trial"])


def narrow(page: Page, own: Mapping[str, Choice], fixed: Sequence[str] = ()) -> TrialQuery:
    """The page's `own` controls by parameter, then status and mark. The caller sets those in `fixed`."""
    found = trial_choices(page.db, page.filters)
    controls = dict(own) | {
        name: (TrialQuery.labels()[name], {value: humanised(value) for value in found[name]})
        for name in ("status", "tag")
    }
    for column, name in zip(st.columns(len(controls)), controls, strict=True):
        with column:
            _control(name, *controls[name])
    return current_query(page, [*controls, *fixed])


def open_trial(
    page: Page, describe: Callable[[Json], Json], if_none: str, order: Order = "case"
) -> TrialDetail:
    trial = choose_trial(page, describe, order) or page.end(if_none)
    text.show(" · ".join(trial.row[part] for part in ("case_id", "corpus", "model", "mode")), "heading")
    if error := trial.detail.get("error"):
        text.show(f"No reply arrived. {error}", "warning")
    return trial


def result(row: Json) -> str:
    if row["status"] == "answered":
        return "✓ passed" if row["correct"] else "✗ failed"
    return row["status"] if row["correct"] is None else f"✗ {row['status']}"


def _control(name: str, label: str, values: Mapping[str, str]) -> None:
    url.selectbox(label, name, list(values), lambda value: values.get(value, value))
