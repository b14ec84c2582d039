"""The queue of flags, and the reader's review of the one on screen."""

from collections.abc import Callable

import streamlit as st

from bve_core.analysis.reviews import review_of
from bve_core.analysis.trials import STRONGEST_FIRST, TrialDetail, TrialQuery, count_trials, trial_choices
from bve_core.config import is_read_only
from bve_core.errors import InputError
from bve_core.registry import report_for
from bve_core.reporting.blocks import Block, Text
from bve_core.reporting.charts.chart import link
from bve_core.reporting.reviews import flag_blocks, precision_text, strongest_flags
from bve_core.reporting.rich import linked
from bve_core.reporting.trial import trial_title
from bve_core.store.database import Database
from bve_core.store.reader import Entry, Review, recall, remember
from bve_core.ui import text, url
from bve_core.ui.page import Page
from bve_core.ui.trial_list import choose_trial

_LONGEST_NOTE = 2000


def show_queue(page: Page, opinions: Callable[[Database, TrialDetail], list[Block]]) -> None:
    if not count_trials(page.db, page.filters, TrialQuery(mismatch="yes")) and "trial" not in st.query_params:
        return
    # A report cannot step through a queue, so it gets the head of it as a table.
    page.blocks += strongest_flags(page.db, page.filters)
    steps, kinds, reviews = st.columns([3, 1, 1], vertical_alignment="bottom")
    with kinds:
        kind = url.selectbox("Kind", "kind", trial_choices(page.db, page.filters)["mismatch"])
    with reviews:
        review = url.selectbox("Review", "review", ["unreviewed", "confirmed", "dismissed"])
    page.query = TrialQuery(mismatch=kind or "yes", review=review)
    _forget_trial_when_queue_changes(page)
    with steps:
        text.show("The queue, strongest flag first", "title")
        trial = choose_trial(page, None, STRONGEST_FIRST)
    if trial is None:
        text.show("No flag to show. Clear Kind or Review, or press Next.", "note")
        return
    answer, beside = st.columns([3, 2], gap="medium")
    with answer, st.container(border=True):
        title = Text(linked(trial_title(trial.row), link(trial=trial.id)), "title")
        page.show([title, *report_for(trial.run.corpus).answer(trial)])
    with beside, st.container(border=True):
        page.show(flag_blocks(trial))
        _show_review(page.db, trial)
        text.show(precision_text(page.db, page.filters), "note")
        page.show(opinions(page.db, trial))


def _forget_trial_when_queue_changes(page: Page) -> None:
    """A trial that arrives by a link stays; one left over from another queue does not."""
    queue, trial = (page.filters, page.query), st.query_params.get("trial")
    last_queue, last_trial = st.session_state.get("mismatch-queue", (queue, None))
    if queue != last_queue and trial == last_trial:
        url.set_parameter("trial", None)
    st.session_state["mismatch-queue"] = (queue, st.query_params.get("trial"))


def _show_review(db: Database, trial: TrialDetail) -> None:
    review = review_of(db, trial.run.id, trial.row["trial"])
    if not (trial.row["mismatch"] or review.decision or review.note):
        return
    locked, note_key = is_read_only(), f"review-note-{trial.id}"

    def save(**changes: str | None) -> None:
        if is_read_only():
            return
        # A note and a click can arrive together, so each is laid over what is stored by then.
        try:
            stored = recall(db.results).reviews.get((review.run_id, review.trial), review)
            remember(db.results, Entry(review=Review.model_validate(stored.model_dump() | changes)))
        except (InputError, OSError) as error:
            st.session_state["review-error"] = f"The review was not saved: {error}"
        url.set_parameter("trial", trial.id)

    with st.container(horizontal=True, vertical_alignment="center"):
        for label, decision, key in (("Confirm", "confirmed", "Y"), ("Dismiss", "dismissed", "N")):
            st.button(
                label,
                shortcut=key,
                type="primary" if review.decision == decision else "secondary",
                disabled=locked,
                on_click=save,
                kwargs={"decision": decision},
            )
        if review.decision:
            st.button("Undo", type="tertiary", disabled=locked, on_click=save, kwargs={"decision": None})
    st.session_state[note_key] = review.note
    st.text_input(
        "Note",
        key=note_key,
        max_chars=_LONGEST_NOTE,
        placeholder="Saved when you press Enter or leave the box",
        disabled=locked,
        on_change=lambda: save(note=st.session_state[note_key].strip()),
    )
    if problem := st.session_state.pop("review-error", None):
        text.show(problem, "warning")
    status = f"You {review.decision} this flag." if review.decision else "Not reviewed yet."
    text.show(status + " This app is read-only." * locked)
