from dataclasses import replace

from bve_core.analysis.code import SURE, UNSURE
from bve_core.records import NO_VERDICT
from bve_core.ui.answer_view import show_calls
from bve_core.ui.code_view import list_row, show_code_trial
from bve_core.ui.frame import open_page
from bve_core.ui.study_trials import OUTCOMES, Choice, choose_section, narrow, open_trial
from bve_core.views import code

SECTIONS = {"findings": "Findings", "failures": "Failures", "answers": "All answers"}
LABEL: Choice = ("Label", {SURE: "SURE", UNSURE: "UNSURE", NO_VERDICT: "no label"})

with open_page("Code confidence", "Is SURE worth anything?", "code") as page:
    section = choose_section(page, SECTIONS)
    if section == "findings":
        page.show(code.build(page.db, page.filters, every_failure=False))
    else:
        if section == "failures":
            page.query = replace(narrow(page, {"verdict": LABEL}, fixed=["outcome"]), outcome="wrong")
        else:
            page.query = narrow(page, {"verdict": LABEL, "outcome": ("Result", OUTCOMES)})
        nothing = "No failure matches." if section == "failures" else "No trial matches."
        trial = open_trial(page, list_row, f"{nothing} Remove a filter above or in the sidebar.")
        show_code_trial(trial)
        show_calls(page.db, trial)
