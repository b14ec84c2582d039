import streamlit as st

from bve_core.analysis.filters import run_names
from bve_core.records import DIFFICULTIES
from bve_core.studies.ab.catalogue import catalogue
from bve_core.studies.ab.catalogue_blocks import catalogue_table, entry_blocks
from bve_core.studies.tasks.categories import blocks as categories
from bve_core.ui import url
from bve_core.ui.frame import open_page
from bve_core.ui.page import Page

SECTIONS = {"map": "Difficulty map", "catalogue": "Catalogue of traps"}


def show_catalogue(page: Page) -> None:
    entries = catalogue()
    for parameter, known in (("type", entries), ("level", DIFFICULTIES)):
        if st.query_params.get(parameter) not in known:
            url.set_parameter(parameter, None)
    given = st.query_params.get("example", "")
    seed = int(given) if given.isdecimal() and len(given) < 10 else 1
    first = next(name for name in (*page.filters.categories, *entries) if name in entries)

    kind, level, another = st.columns([3, 1, 1], vertical_alignment="bottom")
    with kind:
        name = url.selectbox("Trap", "type", list(entries), lambda n: f"{entries[n].title} ({n})", first)
    with level:
        difficulty = url.selectbox("Level", "level", DIFFICULTIES, default=DIFFICULTIES[0])
    another.button(
        "Another example", width="stretch", on_click=url.set_parameter, args=["example", str(seed + 1)]
    )
    page.show(entry_blocks(entries[name or first], seed, difficulty or DIFFICULTIES[0]))
    page.show([catalogue_table()])


with open_page("Traps", "Where does each model fail?") as page:
    has_results = bool(run_names(page.db, page.filters.study))
    is_own_task = page.title != "Traps" and st.query_params.get("section") != "catalogue"
    if is_own_task or url.sections("section", SECTIONS, "map" if has_results else "catalogue") == "map":
        page.need_trials()
        page.show(categories.build(page.db, page.filters))
    else:
        show_catalogue(page)
