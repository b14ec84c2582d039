from bve_core.studies.code import blocks as code
from bve_core.ui.frame import open_page
from bve_core.ui.trial_browser import browse, choose_section

SECTIONS = {"findings": "Findings", "failures": "Failures", "answers": "All answers"}

with open_page("Code confidence", "Is SURE worth anything?") as page:
    section = choose_section(page, SECTIONS)
    if section == "findings":
        page.show(code.build(page.db, page.filters, every_failure=False))
    elif section == "failures":
        browse(page, outcome="wrong")
    else:
        browse(page)
