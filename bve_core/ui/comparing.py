"""The Compare page's controls, and one changed case with both reasonings."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from bve_core.analysis import changes
from bve_core.analysis.compare import Comparison
from bve_core.analysis.sides import Selection, default_sides, list_sides, select_sides
from bve_core.analysis.trials import TrialDetail, load_trial
from bve_core.records import Json
from bve_core.registry import report_for
from bve_core.reporting.blocks import Group, Row, Text
from bve_core.reporting.charts.chart import link
from bve_core.reporting.compare import NEEDS_TWO
from bve_core.reporting.findings import DEFAULT_THRESHOLD
from bve_core.reporting.rich import linked
from bve_core.reporting.trial import withheld_warning
from bve_core.ui import text, url
from bve_core.ui.page import Page

_LEAST_POINTS, _MOST_POINTS = 0.1, 99.0


def choose_sides(page: Page) -> tuple[Selection, float]:
    """The comparison, and the reader's practical threshold as a fraction."""
    sides = {side.id: side for side in list_sides(page.db, page.filters)}
    defaults = default_sides(page.db, page.filters) or page.end(NEEDS_TWO)
    if any(st.query_params.get(name, defaults[0]) not in sides for name in "ab"):
        text.show(
            "A side that was chosen has no trials under these filters, so another pair is shown.", "warning"
        )
        for name in ("a", "b", "changed"):
            url.set_parameter(name, None)
    *columns, last = st.columns([3, 3, 2], vertical_alignment="bottom")
    chosen = []
    for column, name, label, default in zip(columns, "ab", ("A: from", "B: to"), defaults, strict=True):
        with column:
            chosen.append(
                url.selectbox(label, name, list(sides), lambda id: sides[id].label, default) or default
            )
    with last:
        threshold = _threshold()
    if chosen[0] == chosen[1]:
        page.end("A and B are the same. Choose another model, mode or run for one of them.")
    return select_sides(page.db, page.filters, sides[chosen[0]], sides[chosen[1]]), threshold


def show_changed_case(page: Page, comparison: Comparison, changed: Sequence[Json]) -> None:
    """The case that the URL names, if it is one of `changed`."""
    hashes = [row["case_hash"] for row in changed]
    if (chosen := st.query_params.get("changed")) not in hashes:
        return
    position = hashes.index(chosen)
    case, broken = changed[position], changed[position]["change"] < 0
    with st.container(border=True, key="changed-case"):
        with st.container(horizontal=True, vertical_alignment="center"):
            page.show([Text(f"{'Broken' if broken else 'Fixed'}: {case['case_id']}", "heading")])
            for label, key, target in (("Previous", "K", position - 1), ("Next", "J", position + 1)):
                exists = 0 <= target < len(hashes)
                arguments = ["changed", hashes[target] if exists else None]
                st.button(
                    label, shortcut=key, disabled=not exists, on_click=url.set_parameter, args=arguments
                )
            st.button("Close", type="tertiary", on_click=url.set_parameter, args=["changed", None])
        trials = []
        for column, name, side, wrong in zip(
            st.columns(2, gap="medium"), "AB", (comparison.a, comparison.b), (not broken, broken), strict=True
        ):
            with column:
                page.show([Text(f"{name}: {side.label}", "title")])
                ids = changes.answers(page.db, side, case["case_hash"], wrong_first=wrong)
                trials.append(_show_one_of(page, ids, name))
        page.trial = trials[1]
        if page.trial:
            report = report_for(page.trial.run.corpus)
            withheld = [
                warning
                for name, trial in zip("AB", trials, strict=True)
                if trial
                for warning in withheld_warning(trial, f"side {name}")
            ]
            shown = Group([*withheld, *report.case(page.trial.shown)])
            page.show([Row([shown, Group(report.truth(page.trial))])])


def _show_one_of(page: Page, ids: list[str], name: str) -> TrialDetail | None:
    chosen = ids[0]
    if len(ids) > 1:
        numbers = {id: f"{number} of {len(ids)}" for number, id in enumerate(ids, 1)}
        chosen = st.selectbox(
            f"Answer of {name}", ids, format_func=numbers.__getitem__, key=f"{name}-{ids[0]}"
        )
    trial = load_trial(page.db, chosen)
    if trial:
        page.show(report_for(trial.run.corpus).answer(trial))
        text.show(linked("Exact prompt and raw reply", link(trial=trial.id)), "note")
    return trial


def _threshold() -> float:
    points = DEFAULT_THRESHOLD * 100
    with suppress(ValueError):
        if _LEAST_POINTS <= (given := float(st.query_params.get("threshold", ""))) <= _MOST_POINTS:
            points = given
    st.session_state["threshold"] = points
    st.number_input(
        "Smallest change that matters, points",
        _LEAST_POINTS,
        _MOST_POINTS,
        step=1.0,
        format="%g",
        key="threshold",
        on_change=lambda: url.set_parameter("threshold", f"{st.session_state['threshold']:g}"),
    )
    return points / 100
