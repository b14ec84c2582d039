"""The queue of flags, and the reader's review of the one on screen."""

import streamlit as st

from bve_core.analysis.mismatches import KINDS
from bve_core.analysis.opinions import opinions_on
from bve_core.analysis.reviews import review_of
from bve_core.analysis.trials import TrialDetail, TrialQuery, count_trials
from bve_core.charts.chart import link
from bve_core.config import is_read_only
from bve_core.errors import InputError
from bve_core.store.database import Database
from bve_core.store.reader import Entry, Review, recall, remember
from bve_core.ui import text, url
from bve_core.ui.answer_view import show_answer
from bve_core.ui.frame import Page
from bve_core.ui.render import anchor
from bve_core.ui.trial_list import choose_trial
from bve_core.views.opinions import opinion_text
from bve_core.views.reviews import precision_text, strongest_flags

_LONGEST_NOTE = 2000


def show_queue(page: Page) -> None:
    if not count_trials(page.db, page.filters, TrialQuery(mismatch="yes")) and "trial" not in st.query_params:
        return
    # A report cannot step through a queue, so it gets the head of it as a table.
    page.blocks += strongest_flags(page.db, page.filters)
    steps, kinds, reviews = st.columns([3, 1, 1], vertical_alignment="bottom")
    with kinds:
        kind = url.selectbox("Kind", "kind", KINDS)
    with reviews:
        review = url.selectbox("Review", "review", ["unreviewed", "confirmed", "dismissed"])
    page.query = TrialQuery(mismatch=kind or "yes", review=review)
    _forget_trial_when_queue_changes(page)
    with steps:
        text.show("The queue, strongest flag first", "title")
        trial = choose_trial(page, None, "strength")
    if trial is None:
        text.show("No flag to show. Clear Kind or Review, or press Next.", "note")
        return
    answer, beside = st.columns([3, 2], gap="medium")
    with answer, st.container(border=True):
        row = trial.row
        title = text.safe(f"{row['case_id']} · {row['corpus']} · {row['model']} · {row['mode']}")
        st.html(f'<div class="bve-title">{anchor(title, link(trial=trial.id))}</div>')
        show_answer(trial)
    with beside, st.container(border=True):
        _show_flag(trial)
        _show_review(page.db, trial)
        text.show(precision_text(page.db, page.filters), "note")
        for opinion in opinions_on(page.db, trial.row):
            text.show(f"Second opinion of {opinion['judge']}", "title")
            text.show(opinion_text(opinion))


def _forget_trial_when_queue_changes(page: Page) -> None:
    """A trial that arrives by a link stays; one left over from another queue does not."""
    queue, trial = (page.filters, page.query), st.query_params.get("trial")
    last_queue, last_trial = st.session_state.get("mismatch-queue", (queue, None))
    if queue != last_queue and trial == last_trial:
        url.set_parameter("trial", None)
    st.session_state["mismatch-queue"] = (queue, st.query_params.get("trial"))


def _show_flag(trial: TrialDetail) -> None:
    row, labels = trial.row, trial.run.corpus.labels.names
    says = " or ".join(text.chip(label, labels) for label in trial.detail.get("supports", ()))
    text.show_facts({"Reasoning says": says or "unclear", "Verdict says": text.chip(row["verdict"], labels)})
    if row["mismatch"]:
        text.show(f"Kind: {row['mismatch_kind']}. Strength: {row['mismatch_strength']:.2f}.", "note")
    else:
        text.show("This trial is not flagged.", "note")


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
