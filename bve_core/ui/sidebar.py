"""Navigation and filters."""

from collections.abc import Mapping

import streamlit as st

from bve_core.analysis.filters import Filters, choices, has_both_views, run_names, runs_in_view
from bve_core.store.database import Database
from bve_core.ui import url


def navigation(study: str, page_titles: Mapping[str, str]) -> None:
    """Filters follow the reader. Each study keeps its own, since they share no corpus or mode."""
    remembered = st.session_state.setdefault("filters-by-study", {})
    remembered[study] = url.filter_parameters()
    view = {url.EXAMPLES: "1"} if remembered[study].pop(url.EXAMPLES, None) else {}
    with st.container(key="navigation", gap=None):
        for path, script in url.PAGES.items():
            title = url.title_of(path)
            st.page_link(
                script,
                label=page_titles.get(title, title),
                query_params=remembered.get(url.own_study(title), {}) | view,
                width="stretch",
            )


def show_filters(db: Database, filters: Filters, category_title: str) -> None:
    if has_both_views(db):
        url.toggle(
            "Show the examples",
            url.EXAMPLES,
            forgets=[*url.FILTER_PARAMETERS, "a", "b", "trial", "arm", "show"],
        )
    options, names = choices(db, filters), run_names(db, filters.study)
    labels = {
        "corpus": "Corpus",
        "model": "Model",
        "mode": "Mode",
        "trap": category_title,
        "difficulty": "Difficulty",
    }
    for name, label in labels.items():
        if (values := options[url.FILTER_PARAMETERS[name]]) or name in st.query_params:
            url.multiselect(label, name, values)
    in_view = set(runs_in_view(db, filters))
    if (runs := [run for run in names if run in in_view]) or filters.runs:
        url.multiselect("Run", "run", runs, lambda run: names.get(run, run))
