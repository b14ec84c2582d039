"""The trials of any study: controls that narrow them, their list, and the chosen one."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import streamlit as st

from bve_core.analysis.arms import list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import HIDDEN, SHOWN, TrialDetail, TrialQuery, count_trials, trial_choices
from bve_core.providers import is_rule
from bve_core.registry import get_report
from bve_core.reporting import trial as one_trial
from bve_core.reporting.rich import Rich, linked
from bve_core.reporting.study_report import Control
from bve_core.ui import text, url
from bve_core.ui.page import Page
from bve_core.ui.review_queue import show_tag_review
from bve_core.ui.trial_list import named_trial, no_such_trial, open_trial, show_list, show_steps


def browse(page: Page, **fixed: str) -> None:
    """`fixed` holds narrowings that the reader cannot change."""
    named = named_trial(page)
    if named is None:
        if st.query_params.get("trial"):
            page.end(no_such_trial())
        page.need_trials()
    report = get_report(page.filters.study)
    controls = [c for c in report.controls(trial_choices(page.db, page.filters)) if c.name not in fixed]
    _show_controls(controls, report.query.labels())
    asked = report.query.of(st.query_params.to_dict() | fixed)
    page.query = replace(asked, rules=_rules(page, asked, named))
    _offer_to_clear(page, ["rules", *fixed, *(control.name for control in controls if control.in_view)])
    place = open_trial(page, page.query, named)
    if page.trial is None:
        whose = "model's trial" if page.query.rules == HIDDEN else "trial"
        page.end(Rich(f"No {whose} matches. Remove a filter above or in the sidebar. ", _rules_switch(page)))
    page.subject = Filters(page.filters.study, runs=(page.trial.run.id,), arms=(page.trial.row["arm"],))
    report = report.opened_from(page.query)
    listed, opened = st.columns([1, 3])
    with listed, st.container(gap="xsmall"):
        show_steps(place)
        show_list(page, place, report.list_line)
        text.show(_rules_switch(page), "note")
    with opened, st.container(key="trial", gap="xsmall"):
        if claim := report.to_review(page.db, page.trial):
            show_tag_review(page.db, page.trial, *claim)
        page.show(one_trial.build(page.db, page.trial, page.query))


def choose_section(page: Page, titles: dict[str, str]) -> str:
    """The first, unless the link that led here names trials: those are under `answers`."""
    if "trial" not in st.query_params:
        page.need_trials()
    narrowings = {"trial", *get_report(page.filters.study).query.labels()}
    if "section" not in st.query_params and narrowings & set(st.query_params):
        url.set_parameter("section", "answers")
    return url.sections("section", titles, next(iter(titles)), forgets=["trial"])


def _rules(page: Page, asked: TrialQuery, named: TrialDetail | None) -> str | None:
    """Whether they are listed beside the models; None where the filters leave no such choice."""
    choice = url.pin("rules", SHOWN if named and is_rule(named.row["model"]) else HIDDEN)
    if asked.arm or any(map(is_rule, page.filters.models)):
        return None
    of_models, of_all = (count_trials(page.db, page.filters, TrialQuery(rules=r)) for r in (HIDDEN, None))
    return choice if 0 < of_models < of_all else None


def _rules_switch(page: Page) -> str:
    if page.query.rules == HIDDEN:
        return linked("Show the rules' answers", url.here(rules=SHOWN))
    return linked("Hide the rules' answers", url.here(rules=HIDDEN)) if page.query.rules else ""


def _show_controls(controls: Sequence[Control], labels: Mapping[str, str]) -> None:
    def show(control: Control) -> None:
        label, values = control.label or labels[control.name], control.values
        if values is None:
            url.text_input(label, control.name)
        else:
            url.selectbox(label, control.name, list(values), lambda value: values.get(value, value))

    in_view, more = ([c for c in controls if c.in_view == wanted] for wanted in (True, False))
    columns = st.columns([3] * len(in_view) + [2] * bool(more), vertical_alignment="bottom")
    for column, control in zip(columns, in_view, strict=False):
        with column:
            show(control)
    if more:
        with columns[-1], st.popover("More", width="stretch"):
            for control in more:
                show(control)


def _offer_to_clear(page: Page, in_view: Sequence[str]) -> None:
    """A button for each narrowing that has no control in view."""
    query = page.query
    if hidden := {name: value for name, value in asdict(query).items() if value and name not in in_view}:
        arms = {arm.id: arm.label for arm in list_arms(page.db, page.filters)} if query.arm else {}
        with st.container(horizontal=True, gap="xsmall"):
            for name, value in hidden.items():
                label = arms.get(value, value) if name == "arm" else f"{query.labels()[name]}: {value}"
                st.button(
                    text.literal(label),
                    key=f"clear-{name}",
                    icon=":material/close:",
                    size="small",
                    on_click=url.set_parameter,
                    args=[name, None],
                )
