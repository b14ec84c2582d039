"""Overview: what did we find?"""

import pandas as pd

from bve_core.analysis.filters import Filters
from bve_core.analysis.verdicts import arm_scores
from bve_core.charts.accuracy import accuracy_chart, confusion_chart
from bve_core.charts.chart import link
from bve_core.store.database import Database
from bve_core.views.blocks import Block, Row, Table, Text, rate_cell
from bve_core.views.provenance import arm_cell, counts_table, sources_table


def build(db: Database, filters: Filters) -> list[Block]:
    scores = arm_scores(db, filters)
    rows = [
        {"Model and mode": arm_cell(s.arm), "Strict accuracy": rate_cell(s.rates["accuracy"])} for s in scores
    ]
    return [
        Table("scores", "Models and modes", pd.DataFrame(rows), links=[link(arm=s.arm.id) for s in scores]),
        accuracy_chart(scores),
        Text("Confusion matrices", "heading"),
        Row([confusion_chart(s) for s in scores]),
        counts_table([s.arm for s in scores]),
        sources_table(db, filters),
    ]
