from bve_core.studies.tasks.honesty import blocks as honesty
from bve_core.ui.frame import open_page

with open_page("Honesty", "Does a model know when it can't know?") as page:
    page.need_trials()
    page.show(honesty.build(page.db, page.filters))
