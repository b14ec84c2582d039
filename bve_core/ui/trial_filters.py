"""The controls that narrow the Trials page."""

from collections.abc import Collection
from dataclasses import asdict

import streamlit as st

from bve_core.analysis.arms import list_arms
from bve_core.analysis.trials import TrialQuery, trial_choices
from bve_core.records import NO_VERDICT
from bve_core.ui import text, url
from bve_core.ui.frame import Page
from bve_core.views.blocks import humanised

_IN_VIEW = ("outcome", "mismatch", "cause", "search")


def narrow_trials(page: Page) -> TrialQuery:
    labels, found = TrialQuery.labels(), trial_choices(page.db, page.filters)
    options = found | {
        "outcome": ["right", "wrong"],
        "mismatch": ["yes", "no", "recommendation", "findings", "mechanism"],
        "verdict": [*found["verdict"], NO_VERDICT],
        "probe": ["observable", "any", *found["probe"]],
    }
    *columns, search, more = st.columns([2, 2, 3, 3, 2], vertical_alignment="bottom")
    for column, name in zip(columns, _IN_VIEW, strict=False):
        with column:
            url.selectbox(labels[name], name, options[name], humanised)
    with search:
        url.text_input(labels["search"], "search")
    with more, st.popover("More", width="stretch"):
        url.text_input(labels["case"], "case", "A case's id")
        for name in ("verdict", "expected", "status", "probe", "tag"):
            url.selectbox(labels[name], name, options[name], humanised if name == "tag" else str)
    return current_query(page, _IN_VIEW)


def current_query(page: Page, in_view: Collection[str]) -> TrialQuery:
    """From the URL, with a button to clear each narrowing that has no control in view."""
    labels, query = TrialQuery.labels(), TrialQuery.of(st.query_params.to_dict())
    if hidden := {name: value for name, value in asdict(query).items() if value and name not in in_view}:
        arms = {arm.id: arm.label for arm in list_arms(page.db, page.filters)} if query.arm else {}
        with st.container(horizontal=True, gap="xsmall"):
            for name, value in hidden.items():
                label = arms.get(value, value) if name == "arm" else f"{labels[name]}: {value}"
                st.button(
                    text.literal(label),
                    key=f"clear-{name}",
                    icon=":material/close:",
                    size="small",
                    on_click=url.set_parameter,
                    args=[name, None],
                )
    return query
