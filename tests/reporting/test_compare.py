from urllib.parse import parse_qs

from bve_core.analysis.filters import Filters
from bve_core.analysis.sides import find_side, list_sides
from bve_core.reporting import compare
from bve_core.reporting.export.report import flattened
from bve_core.store.database import Database
from support.corpus import answer_lines, write_lines
from support.studies import named


def test_a_mark_leads_to_both_a_pooled_side_and_a_single_run(bve, corpus, tmp_path):
    for name, mode, verdict in (("one", "free", "ship"), ("two", "sgr", "no_ship"), ("three", "sgr", "ship")):
        path = write_lines(tmp_path / f"{name}.jsonl", answer_lines([verdict] * 4, "m", mode))
        bve("import", path, "--cases", corpus, "--name", name, "--again")
    db, filters = Database(), Filters("verdicts")
    a, b = (find_side(list_sides(db, filters), name) for name in ("free", "sgr@two"))
    chart = named(flattened(compare.build(db, filters, a.id, b.id)), "change-by-type")
    runs = parse_qs(chart.figure.data[0].customdata[0][0].partition("?")[2])["run"]
    assert len(runs) == 2 and b.filters.runs[0] in runs
    assert "From free to sgr in run two." in chart.note
