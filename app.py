from bve_core.reporting.blocks import Text
from bve_core.studies.tasks import overview
from bve_core.studies.tasks.scores import arm_scores
from bve_core.ui import url
from bve_core.ui.frame import open_page

MATRICES_AT_ONCE = 4

with open_page("Overview", "What did we find?") as page:
    page.need_trials()
    scores = arm_scores(page.db, page.filters)
    page.show(overview.summary(page.db, page.filters, scores))

    if measured := [s for s in scores if s.rates["accuracy"].n and s.confusion]:
        page.show([Text("Confusion matrices", "heading")])
        sheets = {
            str(start + 1): measured[start : start + MATRICES_AT_ONCE]
            for start in range(0, len(measured), MATRICES_AT_ONCE)
        }
        names = {key: "; ".join(s.arm.label for s in sheet) for key, sheet in sheets.items()}
        chosen = None
        if len(sheets) > 1:
            chosen = url.selectbox(
                "Matrices of", "matrices", list(sheets), lambda k: names.get(k, names["1"]), "1"
            )
        page.show(overview.confusion(sheets.get(chosen or "1", sheets["1"])))
    page.show(overview.accounting(page.db, page.filters, scores))
