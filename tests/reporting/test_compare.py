import pytest

from bve_core.analysis.choosing import find_side
from bve_core.analysis.filters import Filters
from bve_core.analysis.sides import list_sides, side_by_id
from bve_core.reporting import compare
from bve_core.reporting.blocks import Text, flattened
from bve_core.reporting.export.folder import view_report
from bve_core.reporting.export.web_page import report_html
from bve_core.store.database import Database
from support.comparisons import Bench, run_id
from support.studies import named


@pytest.fixture
def bench(bve, tmp_path):
    bench = Bench.of(bve, tmp_path / "shop", 4)
    bench.add("first", "chosen", free="++--", sgr="+-++")
    bench.add("second", "bystander", free="++++", sgr="----")
    return bench


def side(name):
    return find_side(list_sides(Database(), Filters()), name)


@pytest.mark.slow
def test_a_comparison_of_two_names_and_describes_those_two_only(bench):
    a, b = side("chosen:free"), side("chosen:sgr")
    blocks = compare.build(Database(), Filters(), a.id, b.id)
    for name in ("change-by-type", "change-by-cause", "broken-cases", "fixed-cases"):
        assert "chosen on shop, from free to sgr" in named(blocks, name).title
    assert all(set(p.scope) == {a.filters, b.filters} for p in flattened(blocks) if not isinstance(p, Text))
    report = view_report(Database(), Filters(), "compare", a=a.id, b=b.id)
    assert "after Holm over 2" in report_html(report) and "bystander" not in report_html(report)


@pytest.mark.slow
def test_holm_is_shown_only_where_something_is_adjusted(bench):
    def shows_holm(a, b):
        blocks = compare.build(Database(), Filters(), side(a).id, side(b).id)
        return "p_holm" in named(blocks, "forest").data, "After Holm" in named(blocks, "comparison").frame

    assert shows_holm("chosen:free", "chosen:sgr") == (True, True)
    assert shows_holm("chosen:sgr", "bystander:free") == (False, False)


@pytest.mark.slow
def test_a_run_stays_a_side_when_a_filter_leaves_its_arm_no_other(bench):
    bench.add("third", "chosen", free="----")
    single = side("chosen:free@third")
    kept = side_by_id(Database(), Filters(runs=(run_id("third"),)), single.id)
    assert (kept.id, kept.run) == (single.id, "third")
    assert side_by_id(Database(), Filters(runs=(run_id("first"),)), single.id) is None
