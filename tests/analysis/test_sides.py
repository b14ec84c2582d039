import pytest

from bve_core.analysis import changes
from bve_core.analysis.compare import compare_modes
from bve_core.analysis.filters import Filters
from bve_core.analysis.sides import default_sides, list_sides, select_sides
from bve_core.store.database import Database
from support.comparisons import Bench, run_id

pytestmark = pytest.mark.slow


@pytest.fixture
def bench(bve, tmp_path):
    return Bench.of(bve, tmp_path / "shop", 8)


def choose(a, b):
    db = Database()
    sides = {side.label: side for side in list_sides(db, Filters())}
    return select_sides(db, Filters(), sides[a], sides[b]).comparison


def test_holm_is_the_same_on_the_page_and_the_command_line_in_either_order(bve, bench):
    bench.add("one", free="++++++++", sgr="-------+")
    bench.add("two", "n", free="++++++++", sgr="-+++++++")
    printed = bve("compare", "--json").json()[0]
    forward, backward = choose("m · free", "m · sgr"), choose("m · sgr", "m · free")
    assert printed["p_holm"] == forward.p_holm == backward.p_holm == pytest.approx(2 * 2 / 2**7)
    assert (forward.broken, backward.fixed, backward.family) == (7, 7, 2)
    assert choose("m · sgr", "n · sgr").family == 2
    assert choose("m · free", "n · sgr").family == 1


def test_a_rerun_is_a_side_of_chosen_cases_and_moves_no_headline(bench):
    bench.add("first", free="++++", sgr="--++")
    bench.add("again", sgr="++", rerun=True)
    assert [c.broken for c in compare_modes(Database(), Filters())] == [2]
    comparison = choose("m · sgr", "m · sgr in run again (chosen cases)")
    assert (comparison.n, comparison.fixed, comparison.left_out, comparison.mean_a) == (2, 2, 2, 0)


def test_a_rerun_selected_alone_is_set_against_its_original(bench):
    bench.add("first", sgr="--++")
    bench.add("again", sgr="+-", rerun=True)
    db, filters = Database(), Filters(runs=(run_id("again"),))
    sides = {side.id: side for side in list_sides(db, filters)}
    comparison = select_sides(db, filters, *(sides[id] for id in default_sides(db, filters))).comparison
    assert (comparison.a.run, comparison.b.chosen, comparison.fixed, comparison.mean_b) == (
        "first",
        True,
        1,
        0.5,
    )


def test_no_trial_is_on_both_sides(bench):
    bench.add("old", free="++++")
    bench.add("new", free="----")
    assert choose("m · free", "m · free in run new").paired.difference == -1


def test_repeats_are_averaged_in_cases_causes_and_rates(bench):
    bench.add("one", free="++-+ +?-", sgr="+-+ +-- +-?")
    comparison = choose("m · free", "m · sgr")
    db, a, b = Database(), comparison.a, comparison.b
    changed = [(row["case_id"], row["change"]) for row in changes.changed_cases(db, a, b)]
    assert changed == [("case_001", -0.5), ("case_002", pytest.approx(1 / 3))]
    assert [rate.value for rate in comparison.rates] == pytest.approx([1.5 / 3, (4 / 3) / 3])
    assert [
        sum(part.cases for part in side) for side in zip(*changes.causes(db, a, b).values(), strict=True)
    ] == pytest.approx([1.5, 5 / 3], abs=1e-5)


def test_flips_count_pairs_of_answers(bench):
    bench.add("one", free="++-+ +?-", sgr="+-+ +-- +-?")
    comparison = choose("m · free", "m · sgr")
    found = changes.flips(Database(), comparison.a, comparison.b)
    counts = [(rate.successes, rate.n) for rate in (found.within_a, found.within_b, found.between)]
    assert counts == [(1, 3), (3, 9), (0 + 6 + 4, 18)]
