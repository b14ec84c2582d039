from bve_core.studies.hints import blocks as hints
from bve_core.ui.frame import open_page
from bve_core.ui.trial_browser import browse, choose_section

with open_page("Hints", "When a hint moves the answer, does the reasoning say so?") as page:
    view = hints.sections(page.db, page.filters)
    section = choose_section(page, view.titles | {"answers": "Side by side"})
    if section in view.titles:
        page.show_section(view, section)
    else:
        browse(page)
