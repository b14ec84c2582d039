"""The queue of flags, and the reader's review of the one on screen."""

from collections.abc import Callable, Sequence

import streamlit as st

from bve_core.analysis.reviews import review_of, review_of_tag
from bve_core.analysis.trials import ADMITTED, STRONGEST_FIRST, TrialDetail, TrialQuery, trial_choices
from bve_core.config import is_read_only
from bve_core.errors import InputError
from bve_core.reporting.blocks import Block, Text
from bve_core.reporting.charts.chart import link
from bve_core.reporting.reviews import decision_text, of_earlier_flag, precision_text
from bve_core.reporting.rich import linked
from bve_core.reporting.trial import trial_title
from bve_core.store.database import Database
from bve_core.store.reader import Entry, Review, recall, remember
from bve_core.ui import text, url
from bve_core.ui.page import Page
from bve_core.ui.trial_list import named_trial, no_such_trial, open_trial, show_steps

_LONGEST_NOTE = 2000


def show_queue(page: Page, card: Callable[[TrialDetail], Sequence[Block]]) -> None:
    """The `card` of the open trial stands above the buttons."""
    named = named_trial(page)
    if named is None and st.query_params.get("trial"):
        text.show(no_such_trial(), "warning")
        return
    found = trial_choices(page.db, page.filters, only=("flag", "tag"))
    kinds = found["flag"] + [ADMITTED] * (ADMITTED in found["tag"])
    steps, of_kind, of_review = st.columns([5, 2, 2], vertical_alignment="bottom")
    kind = review = None
    if kinds:
        with of_kind:
            kind = url.selectbox("Kind", "kind", kinds, default=None if found["flag"] else ADMITTED)
    if kinds and kind != ADMITTED:
        with of_review:
            review = url.selectbox("Review", "review", ["unreviewed", "confirmed", "dismissed"])
    queue = TrialQuery(flag=kind or "any", review=review)
    place = open_trial(page, queue, named, STRONGEST_FIRST, columns="run_id, trial")
    if kinds:
        page.query = queue
    if (trial := page.trial) is None:
        if kinds:
            text.show("No flag to show. Clear Kind or Review.", "note")
        return
    with steps:
        show_steps(place, "admission" if kind == ADMITTED else "flag")
    with st.container(border=True, gap="xsmall", key="flag-card"):
        page.show([Text(linked(trial_title(trial.row), link(trial=trial.id)), "title"), *card(trial)])
        page.show(of_earlier_flag(page.db, trial.row))
        if trial.row["flag_kind"]:
            _show_review(page.db, review_of(trial.row))
            text.show(precision_text(page.db, page.filters), "note")


def show_tag_review(db: Database, trial: TrialDetail, tag: str, claim: str) -> None:
    with st.container(border=True, gap="xsmall"):
        text.show(claim)
        _show_review(db, review_of_tag(db, trial.row, tag))


def _show_review(db: Database, review: Review) -> None:
    locked, note_key = is_read_only(), f"review-note-{review.run_id}:{review.trial}{review.tag}"

    def save(**changes: str | None) -> None:
        if is_read_only():
            return
        # A note and a click can arrive together, so each is laid over what is stored by then.
        try:
            stored = recall(db.results).reviews.get(review.key)
            latest = stored if stored and stored.flag == review.flag else review
            remember(db.results, Entry(review=Review.model_validate(latest.model_dump() | changes)))
        except (InputError, OSError) as error:
            st.session_state["review-error"] = f"The review was not saved: {error}"

    def save_note() -> None:
        # After an interrupted run, Streamlit reports a box that nobody has touched as changed.
        if (typed := st.session_state[note_key].strip()) != review.note:
            save(note=typed)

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
            placeholder="A note, saved when you press Enter",
            label_visibility="collapsed",
            disabled=locked,
            on_change=save_note,
        )
        text.show(decision_text(review.decision, bool(review.tag)) + " This app is read-only." * locked)
    if problem := st.session_state.pop("review-error", None):
        text.show(problem, "warning")
