from bve_core.analysis.markers import layers
from bve_core.ui.answer_view import show_calls
from bve_core.ui.frame import open_page
from bve_core.ui.marker_view import list_row, show_marker_trial
from bve_core.ui.study_trials import OUTCOMES, choose_section, narrow, open_trial
from bve_core.views import markers

SECTIONS = {
    "findings": "Findings",
    "answers": "Answers and their claims",
    "instructions": "Units and versions",
    "checks": "Robustness and calibration",
}
VIEWS = {"findings": markers.findings, "instructions": markers.instructions, "checks": markers.checks}

with open_page("Markers", "Do a model's claims about its instructions hold up?", "markers") as page:
    section = choose_section(page, SECTIONS)
    if section in VIEWS:
        page.show(VIEWS[section](page.db, page.filters, layers(page.db, page.filters)))
    else:
        page.query = narrow(page, {"outcome": ("Answer checks", OUTCOMES)})
        nothing = "No trial matches. Remove a filter above or in the sidebar."
        trial = open_trial(page, list_row, nothing, "tagged-first")
        show_marker_trial(trial)
        show_calls(page.db, trial)
