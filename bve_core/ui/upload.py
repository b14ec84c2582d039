"""Where a file is dropped on the app. Every page draws some of this, so the importers wait for a file."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import streamlit as st

from bve_core.config import is_read_only
from bve_core.reporting.charts.chart import link
from bve_core.reporting.rich import Rich, linked
from bve_core.store.database import Database
from bve_core.ui import text, url

if TYPE_CHECKING:
    from bve_core.ui.upload_attempt import News

_ASKED = "add"
_WHAT_IS_TAKEN = (
    "A table with one answer to a row needs the question, the expected answer and the model's reply, in "
    "columns such as question, target and output. It can be CSV, TSV, xlsx or JSON, also zipped. A log of "
    "Inspect AI, lm-evaluation-harness or promptfoo will do too, and so will a journal from a colleague's "
    "results/runs. If the file lacks something, you are asked for it. For a file past the limit, use bve "
    "import."
)


@dataclass
class Desk:
    """One reader's uploads. A click can stop the script at any use of the session state, but not of this."""

    taken: int = 0
    news: "News | None" = None
    has_arrived: bool = False

    def receive(self, news: "News") -> None:
        self.taken, self.news, self.has_arrived = self.taken + 1, news, False


def sidebar_entry() -> None:
    if not is_read_only():
        text.show(linked("+ Add your answers", link("Runs", **{_ASKED: "1"})), "add")


def is_asked_for() -> bool:
    return _ASKED in st.query_params and not is_read_only()


def show_drop_zone(db: Database, *, explained: bool = False) -> None:
    if not is_read_only():
        _drop_zone(db, explained=explained)


@st.fragment
def _drop_zone(db: Database, *, explained: bool) -> None:
    desk = st.session_state.setdefault("uploads", Desk())
    # A new key empties the zone, so that one file is taken in once.
    file = st.file_uploader("Drop a file of answers here to see it scored", key=f"upload-{desk.taken}")
    if file is None:
        if explained:
            text.show(_WHAT_IS_TAKEN, "note")
        return
    from bve_core.ui.upload_form import take_in

    take_in(Database(db.results), file)


def show_news() -> None:
    """An import's progress, then its outcome, until the reader leaves the page of its results."""
    if (desk := st.session_state.get("uploads")) is None:
        return
    if (dropped := st.session_state.get("dropped")) and dropped.attempt:
        from bve_core.ui.upload_form import follow

        follow(dropped, dropped.attempt, desk.receive)
    if (news := desk.news) is None:
        return
    is_there = st.session_state["path"] == news.arrival.path
    if desk.has_arrived and not is_there:
        desk.news = None
        return
    desk.has_arrived = is_there
    with st.container(border=True, gap="xxsmall", key="upload-news"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            headline, path, parameters = news.arrival
            wanted = {url.EXAMPLES: None} | parameters
            is_shown = is_there and all(st.query_params.get(name) == to for name, to in wanted.items())
            target = url.unfiltered(link(path, **parameters))
            text.show(headline if is_shown else Rich(headline, " ", linked("See it", target)))
            if news.remarks:
                with st.popover("How it was read", type="tertiary"):
                    text.show("\n".join(news.remarks))
            st.button(
                "Dismiss", "dismiss-upload", type="tertiary", on_click=setattr, args=(desk, "news", None)
            )
        for warning in news.warnings:
            text.show(warning, "warning")
