"""One trap type, with a generated example beside its twin."""

import streamlit as st

from bve_core.studies.verdicts import ab
from bve_core.studies.verdicts.catalogue import catalogue, example
from bve_core.studies.verdicts.factory.draw import DIFFICULTIES
from bve_core.ui import text, url
from bve_core.ui.case_view import show_case
from bve_core.ui.frame import Page


def show_entry(page: Page) -> None:
    entries = catalogue()
    for parameter, known in (("type", entries), ("level", DIFFICULTIES)):
        if st.query_params.get(parameter) not in known:
            url.set_parameter(parameter, None)
    given = st.query_params.get("example", "")
    seed = int(given) if given.isdecimal() and len(given) < 10 else 1
    first = next((name for name in page.filters.categories if name in entries), ab.TRAP_TYPES[0])

    kind, level, another = st.columns([3, 1, 1], vertical_alignment="bottom")
    with kind:
        name = url.selectbox("Trap", "type", list(entries), lambda n: f"{entries[n].title} ({n})", first)
    with level:
        difficulty = url.selectbox("Level", "level", DIFFICULTIES, default=DIFFICULTIES[0])
    another.button(
        "Another example", width="stretch", on_click=url.set_parameter, args=["example", str(seed + 1)]
    )

    entry = entries[name or first]
    parts = {"What it is": entry.what, "How it looks": entry.looks, "How to catch it": entry.catch}
    for column, (title, words) in zip(st.columns(3, gap="medium"), parts.items(), strict=True):
        with column, st.container(gap="xxsmall"):
            text.show(title, "title")
            text.show(words)

    cases = example(entry.name, seed, difficulty or DIFFICULTIES[0])
    for column, title, case in zip(st.columns(2, border=True), ("The trap", "Its twin"), cases, strict=True):
        with column:
            text.show_facts({title: text.chip(case.expected, ab.LABELS.names)})
            text.show(case.truth["explanation"])
    for column, case in zip(st.columns(2, gap="medium"), cases, strict=True):
        with column:
            show_case(page, case.shown, case.truth["role"])
