"""The Compare page's controls, and one changed case with both reasonings."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from bve_core.analysis import changes
from bve_core.analysis.compare import Comparison, Side
from bve_core.analysis.filters import Filters
from bve_core.analysis.sides import (
    Selection,
    default_sides,
    list_sides,
    name_of_side,
    select_sides,
    side_by_id,
)
from bve_core.analysis.trials import TrialDetail, load_trial
from bve_core.records import Json
from bve_core.registry import report_for
from bve_core.reporting.blocks import Block, Group, Row, Table, Text
from bve_core.reporting.charts.chart import Chart, Scope, link
from bve_core.reporting.compare import NEEDS_TWO
from bve_core.reporting.findings import DEFAULT_THRESHOLD
from bve_core.reporting.rich import Rich, linked
from bve_core.reporting.trial import is_brief, withheld_warning
from bve_core.ui import text, url
from bve_core.ui.page import Page

_LEAST_POINTS, _MOST_POINTS = 0.1, 99.0


def choose_sides(page: Page) -> tuple[Selection, float]:
    """The comparison, and the reader's practical threshold as a fraction. The address holds all three."""
    given = [st.query_params.get(name) for name in "ab"]
    if not all(given):
        defaults = default_sides(page.db, page.filters) or page.end(NEEDS_TWO)
        spare = [id for id in defaults if id not in given]
        for name, default in zip("ab", defaults, strict=True):
            url.pin(name, default if default in spare else spare[0])
    ids = [st.query_params[name] for name in "ab"]
    a, b = found = [side_by_id(page.db, page.filters, id) for id in ids]
    labels = {side.id: _in_a_box(side) for side in (*list_sides(page.db, page.filters), *filter(None, found))}
    offered = list(labels)
    labels |= {id: name_of_side(page.db, id) for id in ids if id not in labels}
    *columns, last = st.columns([3, 3, 2], vertical_alignment="bottom")
    for column, name, label, id in zip(columns, "ab", ("A: from", "B: to"), ids, strict=True):
        with column:
            url.selectbox(label, name, offered, labels.__getitem__, id)
    with last:
        threshold = _threshold()
    if not (a and b):
        empty = [
            f"{name} ({labels[id]})" for name, id, side in zip("AB", ids, found, strict=True) if not side
        ]
        another = linked("Compare a pair that has some", url.here(a=None, b=None, changed=None))
        said = f"These filters leave no trial on side {' or on side '.join(empty)}. "
        said += "Remove a filter, or choose another side. "
        page.end(Rich(said, another) if len(offered) > 1 else said)
    if a.id == b.id:
        page.end("A and B are the same. Choose another model, mode or run for one of them.")
    return select_sides(page.db, page.filters, a, b), threshold


def _in_a_box(side: Side) -> str:
    """A box cuts off the end of a long name, so the corpus, which both sides share, goes there."""
    arm = side.arm
    rest = (
        side.label.removeprefix(f"{arm.corpus} · ")
        if side.label.startswith(f"{arm.corpus} · {arm.model}")
        else ""
    )
    return f"{rest} on {arm.corpus}" if rest else side.label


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
        above, trials = st.container(), []
        for column, name, side, wrong in zip(
            st.columns(2, gap="medium"), "AB", (comparison.a, comparison.b), (not broken, broken), strict=True
        ):
            with column:
                page.show([Text(f"{name}: {side.label}", "title")])
                ids = changes.answers(page.db, side, case["case_hash"], wrong_first=wrong)
                trials.append(_show_one_of(page, ids, name, side.filters))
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
            parts: list[Block] = [shown, Group(report.truth(page.trial))]
            if is_brief(page.trial.shown):
                with above:
                    page.show(_scoped([parts.pop(0)], ()))
            page.show(_scoped([Row(parts)], ()))


def _show_one_of(page: Page, ids: list[str], name: str, side: Filters) -> TrialDetail | None:
    chosen = ids[0]
    if len(ids) > 1:
        parameter = f"answer_{name.lower()}"
        if st.query_params.get(parameter) not in ids:
            url.set_parameter(parameter, chosen)
        numbers = {id: f"{number} of {len(ids)}" for number, id in enumerate(ids, 1)}
        chosen = url.selectbox(f"Answer of {name}", parameter, ids, numbers.__getitem__, chosen) or chosen
    trial = load_trial(page.db, chosen)
    if trial:
        page.show(_scoped(report_for(trial.run.corpus).answer(trial), [side]))
        text.show(linked("Exact prompt and raw reply", link(trial=trial.id)), "note")
    return trial


def _scoped(blocks: Sequence[Block], scope: Scope) -> list[Block]:
    """A trial's blocks do not know that they show one side, and would bring the whole page into a report."""
    scoped = []
    for block in blocks:
        if isinstance(block, Group | Row):
            block = replace(block, blocks=_scoped(block.blocks, scope))
        elif isinstance(block, Chart | Table) and block.scope is None:
            block = replace(block, scope=scope)
        scoped.append(block)
    return scoped


def _threshold() -> float:
    points = DEFAULT_THRESHOLD * 100
    with suppress(ValueError):
        if _LEAST_POINTS <= (given := float(url.pin("threshold", f"{points:g}"))) <= _MOST_POINTS:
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
