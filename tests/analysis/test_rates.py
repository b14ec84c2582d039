import pytest

from bve_core import api
from bve_core.analysis.filters import Filters
from bve_core.store.database import Database
from bve_core.studies.tasks.honesty.queries import honesty, reliability
from bve_core.studies.tasks.mismatches.queries import had_it_followed
from support.comparisons import Bench
from support.corpus import answer_lines

pytestmark = pytest.mark.slow


def test_one_row_has_one_accuracy(bve, tmp_path):
    """One case is right nine times, and another wrong once."""
    Bench.of(bve, tmp_path / "shop", 2).add("one", free="+-" + " +" * 8, sgr="++")
    free, _ = bve("report", "--json").json()
    assert (free["observable"]["correct"], free["observable"]["n"]) == (9, 10)
    assert free["rates"]["accuracy"]["value"] == bve("compare", "--json").json()[0]["mean_a"] == 0.5
    assert api.report()["rates.accuracy.value"].tolist() == [0.5, 1]
    db = Database()
    [followed] = had_it_followed(db, Filters(), [honesty(db, Filters())[0].arm])
    assert str(followed.given) == "50.0% (9/10 trials, averaged by case; 95% CI 9.5% to 90.5%)"
    bve("export", tmp_path / "out", "--format", "md")
    written = "".join(path.read_text() for path in (tmp_path / "out").rglob("*.md"))
    assert "50.0%" in written and "90.0%" not in written


def test_confidence_is_weighed_as_accuracy_is(bve, tmp_path):
    lines = answer_lines(["ship", "no_ship"], confidence=0.5)
    lines += [line for n in range(2, 5) for line in answer_lines(["ship"], confidence=0.9, repeat=n)]
    Bench.of(bve, tmp_path / "shop", 2).add_lines("one", lines)
    [arm] = honesty(Database(), Filters())
    found, [bins] = arm.calibration, reliability(Database(), Filters(), [arm]).values()
    assert (found.accuracy.n, found.accuracy.value) == (5, 0.5)
    assert (found.confidence, found.brier) == pytest.approx((0.65, 0.16))
    assert [one.accuracy.value for one in bins] == pytest.approx([0.2, 1])


def test_equal_repeats_are_a_plain_share_beside_unequal_ones(bve, tmp_path):
    Bench.of(bve, tmp_path / "shop", 3).add("one", free="+-+ +-- +++", sgr="+-+ +")
    [alone] = bve("report", "--json", "--mode", "free").json()
    assert bve("report", "--json").json()[0] == alone
    assert not alone["rates"]["accuracy"]["weighted"]
