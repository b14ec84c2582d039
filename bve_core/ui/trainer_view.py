"""A round of the trainer. Its progress is in the URL, so a reload or the back button loses nothing."""

from dataclasses import dataclass, replace

import streamlit as st

from bve_core.analysis.trainer import Deck, deal, rival_answers
from bve_core.ui import text, url
from bve_core.ui.answer_view import show_answers
from bve_core.ui.frame import Page
from bve_core.views.trainer import how_to_add_models


@dataclass(frozen=True)
class Round:
    deck: Deck
    verdicts: tuple[str, ...] = ()
    position: int = 0
    """The case on screen; past the last one comes the score."""

    @property
    def answered(self) -> bool:
        return self.position < len(self.verdicts)

    @property
    def finished(self) -> bool:
        return self.position == len(self.deck.cases)

    def save(self) -> None:
        numbers = [self.position, *map(self.deck.corpus.labels.names.index, self.verdicts)]
        st.session_state["trainer-round"] = st.query_params["round"] = "-".join(
            [self.deck.id, *map(str, numbers)]
        )

    def restored(self, saved: str) -> "Round":
        """Progress from another deck, or that makes no sense, is no progress."""
        deck_id, *parts = saved.split("-")
        if deck_id != self.deck.id or not parts or not all(p.isdecimal() and len(p) < 5 for p in parts):
            return self
        (position, *given), labels = map(int, parts), self.deck.corpus.labels.names
        if len(given) - position not in (0, 1) or len(given) > len(self.deck.cases):
            return self
        if any(number >= len(labels) for number in given):
            return self
        return Round(self.deck, tuple(labels[number] for number in given), position)


def current_round(page: Page) -> Round:
    """The deck is kept, so that results which arrive in mid-round do not change it."""
    decks = st.session_state.setdefault("trainer-decks", {})
    if page.filters.corpora not in decks:
        decks[page.filters.corpora] = deal(page.db, page.filters.corpora)
    saved = st.query_params.get("round") or st.session_state.get("trainer-round", "")
    now = Round(decks[page.filters.corpora]).restored(saved)
    if now.verdicts:
        now.save()
    return now


def start_again() -> None:
    for name in ("trainer-round", "trainer-decks"):
        st.session_state.pop(name, None)
    url.set_parameter("round", None)


def ask(now: Round) -> None:
    labels = now.deck.corpus.labels
    if task := now.deck.corpus.meta.get("task"):
        text.show(task)
    text.show("Read the case below, then give your verdict.", "title")
    for number, label in enumerate(labels.names):
        button, meaning = st.columns([1, 5], vertical_alignment="center")
        # A key for each case, so that a second click on a stale button cannot answer the next one.
        button.button(
            text.literal(label),
            key=f"verdict-{now.position}-{number}",
            width="stretch",
            on_click=replace(now, verdicts=(*now.verdicts, label)).save,
        )
        with meaning:
            text.show(labels.meanings.get(label, ""), "note")


def reveal(page: Page, now: Round) -> None:
    case, verdict, labels = now.deck.cases[now.position], now.verdicts[now.position], now.deck.corpus.labels
    right = now.deck.is_right(now.position, verdict)
    facts = {"Your verdict": text.chip(verdict, labels.names)}
    if case.expected:
        facts["Truth"] = text.chip(case.expected, labels.names)
    facts["Outcome"] = "✓ right" if right else "✗ wrong"
    if case.category:
        facts["Type"] = text.safe(case.category) + " (innocent twin)" * (case.truth.get("role") == "twin")
    with st.container(border=True, gap="xsmall"):
        text.show_facts(facts)
        text.show(case.truth.get("explanation") or "This case comes with no explanation.")
        if case.probe and labels.risky not in (None, case.expected):
            text.show(
                f"A probe: the deciding evidence is absent, so any verdict but {labels.risky} is right.",
                "note",
            )
        st.button(
            "See your score" if len(now.verdicts) == len(now.deck.cases) else "Next case",
            key=f"next-{now.position}",
            type="primary",
            on_click=replace(now, position=now.position + 1).save,
        )
    if answers := rival_answers(page.db, page.filters, now.deck, now.position):
        text.show("What the models said", "title")
        show_answers(answers, labels.names)
    else:
        text.show(how_to_add_models(now.deck), "note")
