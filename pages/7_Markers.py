from bve_core.studies.markers import blocks as markers
from bve_core.studies.markers.queries import layers
from bve_core.ui.frame import open_page
from bve_core.ui.trial_browser import browse, choose_section

SECTIONS = {
    "findings": "Findings",
    "answers": "Answers and their claims",
    "instructions": "Units and versions",
    "checks": "Robustness and calibration",
}
VIEWS = {"findings": markers.findings, "instructions": markers.instructions, "checks": markers.checks}

with open_page("Markers", "Do a model's claims about its instructions hold up?") as page:
    section = choose_section(page, SECTIONS)
    if section in VIEWS:
        page.show(VIEWS[section](page.db, page.filters, layers(page.db, page.filters)))
    else:
        browse(page)
