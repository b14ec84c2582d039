"""The frame that every page opens first."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import streamlit as st

from bve_core.analysis.contents import contents
from bve_core.analysis.filters import damage, has_both_views, is_of_examples, refusals
from bve_core.analysis.old_scores import bring_up_to_date
from bve_core.errors import InputError
from bve_core.reporting.study_report import report_in_view
from bve_core.store.database import Database, one_connection
from bve_core.ui import rerun, text, upload, url
from bve_core.ui.export_menus import view_menu
from bve_core.ui.filter_boxes import show_filters
from bve_core.ui.navigation import show_navigation
from bve_core.ui.news import watch_results
from bve_core.ui.page import Page, PageEnds

_SHEETS = sorted(Path(__file__).with_name("styles").glob("*.css"))
_STYLE = f"<style>{''.join(sheet.read_text(encoding='utf-8') for sheet in _SHEETS)}</style>"
_SOURCES = (Path(__file__).with_name(name) for name in ("navigation.js", "reading.js"))
_SCRIPT = f"<script>{''.join(source.read_text(encoding='utf-8') for source in _SOURCES)}</script>"


@contextmanager
def open_page(title: str, question: str) -> Iterator[Page]:
    study, report = url.study_of(title), None
    st.set_page_config(page_icon="⚖️", layout="wide")
    is_opening = "path" not in st.session_state
    st.session_state["path"] = next(path for path in url.PAGES if url.title_of(path) == title)
    st.html(_STYLE)
    st.html(_SCRIPT, unsafe_allow_javascript=True)
    pages, actions, boxes = (st.sidebar.container(gap="xsmall") for _ in range(3))
    try:
        db, waiting = Database(), st.empty()
        if is_opening:
            _turn_to_examples_if_named(db)
        filters = url.filters(study)
        bring_up_to_date(
            db,
            lambda doing, share: waiting.progress(share, text.literal(doing)),
            examples=filters.examples,
            runs=filters.runs,
        )
        waiting.empty()
        with one_connection():
            report = report_in_view(db, filters)
            title = report.page_titles.get(title, title)
            _show_heading(title, question)
            with pages:
                show_navigation(study, report.page_titles, contents(db, filters))
            with boxes:
                show_filters(db, filters, report.category_title)
            page = Page(title, db, filters)
            for problem in (*refusals(db), *damage(db)):
                text.show(f"Left out of every figure: {problem}", "warning")
            with st.container():
                rerun.show_jobs(page)
                upload.show_news()
            with suppress(PageEnds):
                yield page
            with actions:
                upload.sidebar_entry()
                rerun.sidebar_form(page)
                view_menu(title, page.blocks, page.origin, page.query)
                watch_results(db)
    except InputError as error:
        if report is None:
            _show_heading(title, question)
            with pages:
                show_navigation(study, {}, {})
        text.show(str(error), "failure")
        # The error may have come before the page's own code, which then has no page to draw on.
        st.stop()


def _turn_to_examples_if_named(db: Database) -> None:
    """An address may have been saved while the examples were all that there was."""
    trial, side = st.query_params.get("trial", ""), st.query_params.get("a", "")
    if (trial or side) and has_both_views(db) and is_of_examples(db, trial, side):
        url.pin(url.EXAMPLES, "1")


def _show_heading(title: str, question: str) -> None:
    st.set_page_config(page_title=f"{title} · BVE Explorer")
    with st.container(horizontal=True, key="page-heading"):
        st.title(title, anchor=False, width="content")
        text.show(question, "note")
