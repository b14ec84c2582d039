from bve_core.ui.frame import open_page
from bve_core.ui.trial_browser import browse

with open_page("Trials", "What did the model say?") as page:
    browse(page)
