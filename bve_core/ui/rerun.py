"""Reruns in the frame: the sidebar's form, and their progress and outcome at the top of any page."""

from dataclasses import replace

import streamlit as st

from bve_core.analysis.runs import find_run
from bve_core.config import is_read_only
from bve_core.reporting import before_after
from bve_core.reporting.runs import warnings
from bve_core.runner.jobs import Job, Progress, jobs
from bve_core.store.database import Database
from bve_core.ui import text
from bve_core.ui.page import Page

_VANISHED = "Its process ended without finishing. Finished trials are kept."


def sidebar_form(page: Page) -> None:
    if is_read_only():
        text.show("Read-only: reruns are off.", "note")
        return
    if has_started := st.session_state.pop("rerun-started", False):
        st.session_state["rerun-panel"] = False
    panel = st.expander("Rerun", icon=":material/replay:", key="rerun-panel", on_change="rerun")
    if has_started:
        text.show("Started. Follow it at the top of any page.", "note")
    if panel.open:
        from bve_core.ui.rerun_form import rerun_form

        with panel:
            rerun_form(page)


def show_jobs(page: Page) -> None:
    """Jobs are kept beside the journals, so a reload, another page and another tab all find them."""
    if is_read_only():
        return
    for job in jobs(page.db.results):
        is_alive, progress = job.is_alive(), job.progress()
        if progress is None:
            continue
        with st.container(border=True, key=f"job-{progress.run_id}"):
            _show_progress(job) if is_alive else _show_outcome(page, job, progress)


@st.fragment(run_every=0.7)
def _show_progress(job: Job) -> None:
    progress = job.progress()
    if progress is None or not job.is_alive():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        doing = "Cancelling" if job.is_cancelled() else "Running"
        text.show(f"{doing} {progress.name}: {progress.done:,} of {progress.planned:,} trials", "title")
        st.button("Cancel", key=f"cancel-{progress.run_id}", on_click=job.cancel, disabled=job.is_cancelled())
    st.progress(progress.done / progress.planned)
    if progress.silence:
        text.show(progress.silence, "warning")


def _show_outcome(page: Page, job: Job, progress: Progress) -> None:
    # The job may have ended after this page first looked at the journals.
    db = Database(page.db.results)
    info = find_run(db, progress.run_id)
    with st.container(horizontal=True, vertical_alignment="center"):
        ending = "has finished" if info and not info.unfinished else "has stopped"
        text.show(f"{progress.name} {ending}", "title")
        st.button("Dismiss", key=f"dismiss-{progress.run_id}", on_click=job.dismiss)
    if info is None:
        return
    # Its own copy of the page keeps these blocks out of the page's report.
    aside = replace(page, db=db, filters=info.filters, blocks=[])
    if problem := progress.problem if progress.ended else _VANISHED:
        text.show(problem, "warning")
    else:
        aside.show(warnings(db, info, since=progress.started))
    if info.unfinished:
        text.show(
            f"{info.unfinished:,} of {info.run.planned:,} trials are left. Resume them on the Runs page."
        )
    if info.run.rerun and info.unfinished < info.run.planned + info.unjudged:
        aside.show(before_after.build(db, info, f"before-after-{info.run.id}"))
