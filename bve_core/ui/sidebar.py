"""Navigation and filters."""

from collections.abc import Mapping

import streamlit as st

from bve_core.analysis.filters import Filters, choices, run_names
from bve_core.store.database import Database
from bve_core.ui import url


def navigation(study: str, page_titles: Mapping[str, str]) -> None:
    """Filters follow the reader. Each study keeps its own, since they share no corpus or mode."""
    remembered = st.session_state.setdefault("filters-by-study", {})
    remembered[study] = url.filter_parameters()
    with st.container(key="navigation", gap=None):
        for path, script in url.PAGES.items():
            title = url.title_of(path)
            st.page_link(
                script,
                label=page_titles.get(title, title),
                query_params=remembered.get(url.own_study(title)),
                width="stretch",
            )


def filters(db: Database, study: str, category_title: str) -> Filters:
    options, runs = choices(db, study), run_names(db, study)
    labels = {
        "corpus": "Corpus",
        "model": "Model",
        "mode": "Mode",
        "trap": category_title,
        "difficulty": "Difficulty",
    }
    chosen = {}
    for name, label in labels.items():
        field = url.FILTER_PARAMETERS[name]
        if options[field] or name in st.query_params:
            chosen[field] = tuple(url.multiselect(label, name, options[field]))
    if runs or "run" in st.query_params:
        chosen["runs"] = tuple(url.multiselect("Run", "run", list(runs), lambda run: runs.get(run, run)))
    return Filters(study, **chosen)
