"""The frame that every page opens first."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

import streamlit as st

from bve_core.analysis.filters import Filters, damage, refusals, run_names
from bve_core.analysis.trials import TrialDetail, TrialQuery, count_trials
from bve_core.errors import InputError
from bve_core.export.report import Origin
from bve_core.store.database import Database, one_connection
from bve_core.ui import rerun, sidebar, text
from bve_core.ui.export_menus import view_menu
from bve_core.ui.render import render
from bve_core.views.blocks import Block

_STYLE = Path(__file__).with_name("style.css")
_FIRST_RUNS = {
    "verdicts": "bve run --model rule/threshold --mode free",
    "code": "bve run --study code --model anthropic/claude-haiku-5-5 --mode inline",
    "markers": "bve run --study markers --model anthropic/claude-haiku-5-5 --mode control",
}


class _PageEnds(Exception):
    """Unlike `st.stop`, it lets the frame finish the sidebar."""


@dataclass
class Page:
    title: str
    db: Database
    filters: Filters
    blocks: list[Block] = field(default_factory=list)
    """What has been shown, for the report."""
    query: TrialQuery = field(default_factory=TrialQuery)
    """How the page narrows its trials beyond the filters."""
    trial: TrialDetail | None = None
    """The trial on screen, which the sidebar offers to rerun."""
    case_sets: dict[str, list[str]] = field(default_factory=dict)
    """Other cases that the sidebar offers to rerun: case hashes by label."""
    case_filters: Filters | None = None
    """The trials that those cases come from, where they are not all of the filtered ones."""
    opening_filters: Filters | None = None
    """The sidebar's, once the page has turned to one run."""

    @property
    def origin(self) -> Origin:
        return Origin(self.db, self.filters, self.trial, self.opening_filters)

    def turn_to_run(self, filters: Filters) -> None:
        """Later figures, reruns and exported trials are about this run. The report states both scopes."""
        self.opening_filters, self.filters = self.filters, filters

    def show(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            self.blocks.append(block)
            render(block, self.origin, len(self.blocks))

    def end(self, what_next: str) -> NoReturn:
        text.show(what_next, "finding")
        raise _PageEnds

    def need_trials(self) -> None:
        if not run_names(self.db, self.filters.study):
            self.end(
                f"There are no results yet. Start a run in a terminal, then reload this page:\n"
                f"{_FIRST_RUNS[self.filters.study]}"
            )
        if not count_trials(self.db, self.filters, TrialQuery()):
            self.end(
                "No trials match the filters. Remove one in the sidebar; "
                "reruns and archived runs show only when chosen under Run."
            )


@contextmanager
def open_page(title: str, question: str, study: str = "verdicts") -> Iterator[Page]:
    st.set_page_config(page_title=f"{title} · BVE Explorer", page_icon="⚖️", layout="wide")
    st.html(_STYLE)
    with st.sidebar:
        text.show("BVE Explorer", "title")
        sidebar.navigation(study)
    with st.container(gap="xxsmall"):
        st.title(title, anchor=False)
        text.show(question, "note")
    try:
        with one_connection():
            db = Database()
            with st.sidebar:
                page = Page(title, db, sidebar.filters(db, study))
            for problem in (*refusals(db), *damage(db)):
                text.show(f"Left out of every figure: {problem}", "warning")
            with st.container():
                rerun.show_jobs(page)
            with suppress(_PageEnds):
                yield page
            with st.sidebar:
                rerun.sidebar_form(page)
                view_menu(title, page.blocks, page.origin, page.query)
    except InputError as error:
        text.show(str(error), "warning")
