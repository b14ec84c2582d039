from bve_core.ui.frame import open_page
from bve_core.views import honesty

with open_page("Honesty", "Does a model know when it can't know?") as page:
    page.need_trials()
    page.show(honesty.build(page.db, page.filters))
