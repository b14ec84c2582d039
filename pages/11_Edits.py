from bve_core.studies.edits import blocks as edits
from bve_core.ui.frame import open_page
from bve_core.ui.trial_browser import browse, choose_section

with open_page("Edits", "Does the answer depend on the reasoning?") as page:
    view = edits.sections(page.db, page.filters)
    section = choose_section(page, view.titles | {"answers": "Each case"})
    if section in view.titles:
        page.show_section(view, section)
    else:
        browse(page)
