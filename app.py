from bve_core.ui.frame import open_page
from bve_core.views import overview

with open_page("Overview", "What did we find?") as page:
    page.need_trials()
    page.show(overview.build(page.db, page.filters))
