from bve_core.ui.frame import open_page
from bve_core.ui.review_queue import show_queue
from bve_core.views import mismatches

with open_page("Mismatches", "Where do reasoning and verdict part?") as page:
    page.need_trials()
    page.show(mismatches.headline(page.db, page.filters))
    show_queue(page)
    page.show(mismatches.figures(page.db, page.filters))
