import streamlit as st

from bve_core.ui import text
from bve_core.ui.case_view import show_case
from bve_core.ui.frame import open_page
from bve_core.ui.trainer_view import ask, current_round, reveal, start_again
from bve_core.views.trainer import final_score

with open_page("Trainer", "Can you do better than the models?") as page:
    now = current_round(page)
    given, total = len(now.verdicts), len(now.deck.cases)
    right = now.deck.score(now.verdicts, range(given)).successes

    progress, restart = st.columns([5, 1], vertical_alignment="center")
    with progress, st.container(gap="xxsmall"):
        place = "Finished" if now.finished else f"Case {now.position + 1} of {total}"
        so_far = f" · {right} of {given} right" * bool(given)
        text.show(f"{place}{so_far} · corpus {now.deck.corpus.name}", "note")
        st.progress(given / total)
    restart.button("Start again", on_click=start_again, disabled=not given, width="stretch")

    if now.finished:
        page.show(final_score(page.db, page.filters, now.deck, now.verdicts))
    else:
        if now.answered:
            reveal(page, now)
        else:
            ask(now)
        # The models had no chart, and its note would point to what is missing.
        show_case(page, now.deck.cases[now.position].shown, expanded=True, charted=now.answered)
