import streamlit as st

from bve_core.analysis.runs import list_runs
from bve_core.config import is_read_only
from bve_core.reporting import before_after, runs
from bve_core.reporting.blocks import Text
from bve_core.runner.manage import is_going
from bve_core.ui import text, url
from bve_core.ui.frame import open_page
from bve_core.ui.run_actions import open_journal, show_actions, show_attempts

with open_page("Runs", "What ran, what did it cost, what is missing?") as page:
    db = page.db
    every_run = {info.run.id: info for info in list_runs(db)}
    going = {key for key, info in every_run.items() if info.unfinished and is_going(db.results, info.journal)}
    listed = [info.run.id for info in list_runs(db, page.filters)]
    # A link to a run opens a new session, and there the list folds away to leave the run in view.
    is_linked = st.session_state.setdefault("came-for-a-run", "show" in st.query_params)
    with st.expander("All runs") if is_linked and "show" in st.query_params else st.container():
        page.show(runs.build(db, page.filters, going))
    if not is_read_only():
        open_journal(page)
    if not every_run:
        page.need_trials()
    if not listed and st.query_params.get("show") not in every_run:
        page.end("No run has a trial that matches the filters. Remove one in the sidebar.")

    text.show("One run in detail", "heading")
    labels = {key: runs.run_label(info) for key, info in every_run.items()}
    chosen = url.selectbox("Show", "show", listed, lambda key: labels.get(key, key), next(iter(listed), None))
    info = every_run.get(chosen or "") or page.end("There is no such run. Choose one above.")
    page.turn_to_run(info.filters)
    page.blocks.append(Text(f"One run in detail: {info.run.name}", "heading"))
    text.show(info.run.obtained, "note")
    if not is_read_only():
        show_actions(page, info, is_going=chosen in going)
    page.show(runs.warnings(db, info))

    names = ["Before and after"] * info.run.rerun + ["Counts and cost", "Attempts", "Settings and hashes"]
    for name, tab in zip(names, st.tabs(names, key=f"tabs-{len(names)}", on_change="rerun"), strict=True):
        if not tab.open:
            continue
        with tab:
            if name == "Before and after":
                page.show(before_after.build(db, info))
            elif name == "Counts and cost":
                page.show(runs.accounts(db, info))
            elif name == "Attempts":
                show_attempts(page, info)
            else:
                page.show([runs.settings_table(db, info)])
