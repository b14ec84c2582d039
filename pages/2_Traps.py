import streamlit as st

from bve_core.analysis.filters import run_names
from bve_core.ui import url
from bve_core.ui.catalogue_view import show_entry
from bve_core.ui.frame import open_page
from bve_core.views import traps

SECTIONS = {"map": "Difficulty map", "catalogue": "Catalogue of traps"}

with open_page("Traps", "Where does each model fail?") as page:
    has_results = bool(run_names(page.db, page.filters.study))
    if url.sections("section", SECTIONS, "map" if has_results else "catalogue") == "map":
        page.need_trials()
        page.show(traps.build(page.db, page.filters))
    else:
        show_entry(page)
        with st.container(key="catalogue"):
            page.show([traps.catalogue_table()])
