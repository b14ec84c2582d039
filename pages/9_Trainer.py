from dataclasses import replace

import streamlit as st

from bve_core.registry import report_for
from bve_core.reporting.trial import is_brief
from bve_core.studies.ab.trainer.blocks import final_score, models_said, revealed
from bve_core.studies.ab.trainer.round import Round, new_round, restored
from bve_core.ui import text, url
from bve_core.ui.frame import open_page


def save(now: Round) -> None:
    """The address holds the round. The tab recalls its last one, for a return by the sidebar's bare link."""
    st.session_state["trainer-round"] = now.saved if now.verdicts else ""
    if st.query_params.get("round") != now.saved:
        st.query_params["round"] = now.saved


def start_again() -> None:
    st.session_state.pop("trainer-round", None)
    url.set_parameter("round", None)


def answer(now: Round, written: str) -> None:
    if answered := now.after(written):
        save(answered)
    else:
        st.toast(f"Type a {now.deck.corpus.answers.kind}.")


def ask(now: Round, is_case_above: bool) -> None:
    text.show(
        "Give your answer." if is_case_above else "Read the case below, then give your answer.", "title"
    )
    # A key for each case, so that a second click on a stale button cannot answer the next one.
    key = f"verdict-{now.position}"
    are_listed_above = is_case_above and now.deck.corpus.answers.kind == "choice"
    with st.container(horizontal=are_listed_above):
        for number, (name, meaning) in enumerate(now.offered.items()):
            if are_listed_above:
                button = st.container()
            else:
                button, beside = st.columns([1, 5], vertical_alignment="center")
                with beside:
                    text.show(meaning, "note")
            button.button(
                text.literal(name), f"{key}-{number}", width="stretch", on_click=answer, args=[now, name]
            )
    if not now.offered:
        st.text_input(
            "Your answer", key=key, max_chars=300, on_change=lambda: answer(now, st.session_state[key])
        )


with open_page("Trainer", "Can you do better than the models?") as page:
    saved = st.query_params.get("round") or st.session_state.get("trainer-round", "")
    now = restored(page.db, page.filters, saved) or new_round(page.db, page.filters)
    save(now)
    deck, given, total = now.deck, len(now.verdicts), len(now.deck.cases)

    progress, restart = st.columns([5, 1], vertical_alignment="center")
    with progress, st.container(gap="xxsmall"):
        place = "Finished" if now.finished else f"Case {now.position + 1} of {total}"
        so_far = f" · {deck.score(now.verdicts, range(given)).successes} of {given} right" * bool(given)
        text.show(f"{place}{so_far} · corpus {deck.corpus.name}", "note")
        st.progress(given / total)
    restart.button("Start again", on_click=start_again, disabled=not given, width="stretch")

    if now.finished:
        page.show(final_score(page.db, page.filters, deck, now.verdicts))
    else:
        if not now.answered and (task := deck.corpus.meta.get("task")):
            text.show(task)
        shown = deck.cases[now.position].shown
        case = report_for(deck.corpus).case(shown, unanswered=not now.answered)
        page.show(case if is_brief(shown) else [])
        if now.answered:
            with st.container(border=True, gap="xsmall"):
                page.show(revealed(now))
                label, moved = (
                    "Next case" if given < total else "See your score",
                    replace(now, position=given),
                )
                st.button(label, key=f"next-{now.position}", type="primary", on_click=save, args=[moved])
            page.show([models_said(page.db, page.filters, now)])
        else:
            ask(now, is_brief(shown))
        page.show([] if is_brief(shown) else case)
