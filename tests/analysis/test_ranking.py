from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bve_core.analysis.filters import Filters
from bve_core.analysis.tallies import Tally, shared_clusters
from bve_core.store.database import Database
from bve_core.studies.tasks.lead import gather
from support.comparisons import Bench
from support.corpus import answer_lines, case_id, write_lines


def ranked():
    return [(row.arm.model, row.ranks, row.ties) for row in gather(Database(), Filters()).rows]


def right(count, of=20):
    return "+" * count + "-" * (of - count)


@pytest.mark.slow
def test_a_row_can_tie_with_two_that_differ(bve, tmp_path):
    bench = Bench.of(bve, tmp_path / "shop", 20)
    for model, count in (("high", 20), ("low", 10), ("middle", 15)):
        bench.add(model, model, free=right(count))
    assert ranked() == [("high", (1, 2), (0,)), ("middle", (1, 3), (0, 1)), ("low", (2, 3), (1,))]


@pytest.mark.slow
def test_more_pairs_ask_for_more_evidence_and_corpora_stay_apart(bve, tmp_path):
    shop, other = (Bench.of(bve, tmp_path / name, 20) for name in ("shop", "other"))
    shop.add("a", "a", free=right(20))
    shop.add("b", "b", free=right(14))
    assert ranked() == [("a", (1, 1), ()), ("b", (2, 2), ())], "p = 1/32"
    other.add("c", "c", free=right(1))
    assert ranked() == [("c", None, ()), ("a", (1, 1), ()), ("b", (2, 2), ())]
    other.add("d", "d", free=right(0))
    assert {ranks for _, ranks, _ in ranked()} == {(1, 2)}, "p = 2/32 after Holm"
    assert [ties for *_, ties in ranked()] == [(0,), (0,), (1,), (1,)]


@pytest.mark.slow
def test_ranks_follow_the_shared_cases_and_not_the_rates(bve, tmp_path):
    bench = Bench.of(bve, tmp_path / "shop", 30)
    bench.add("few", "few", free="+" * 4 + "-" * 6)
    bench.add("all", "all", free="+" * 10 + "-" * 20)
    assert ranked() == [("all", (1, 1), ()), ("few", (2, 2), ())]


@pytest.mark.slow
def test_the_ranking_shows_the_rates_of_the_report(bve, tmp_path):
    Bench.of(bve, tmp_path / "shop", 9).add("one", free="++-+t-+-+ +?-", sgr="+-++-+--+ +--++-+-m")
    shown = {row.arm.mode: vars(row.rate) for row in gather(Database(), Filters()).rows}
    assert shown == {row["mode"]: row["rates"]["accuracy"] for row in bve("report", "--json").json()}


@pytest.mark.slow
def test_copies_of_a_case_are_one_piece_of_evidence(bve, tmp_path):
    table = tmp_path / "mail.csv"
    table.write_text(
        "id,input,expected\n" + "".join(f"{case_id(n)},text {n % 2},spam\n" for n in range(12)) + "x,y,ham"
    )
    lines = answer_lines(["ham"] * 12, mode="free") + answer_lines(["spam"] * 12, mode="sgr")
    bve("import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", table)
    [row] = bve("compare", "--json").json()
    assert (row["fixed"], row["clusters"], row["p_exact"]) == (12, 2, 0.5)
    assert {ranks for _, ranks, _ in ranked()} == {(1, 2)}


COUNTS = st.none() | st.tuples(st.integers(0, 2), st.sampled_from([0, 2, 70_000]))


@pytest.mark.slow
@given(st.lists(st.lists(st.tuples(COUNTS, COUNTS), max_size=4), max_size=12))
def test_clusters_are_counted_as_a_plain_loop_counts_them(clusters):
    cases = [(number, case) for number, cluster in enumerate(clusters) for case in cluster]

    def tally(side):
        rows = [(place, number, *case[side]) for place, (number, case) in enumerate(cases) if case[side]]
        columns = np.array(rows, np.int32).reshape(-1, 4).T
        return Tally(dict(zip(("place", "cluster", "hits", "trials"), columns, strict=True)))

    looks = (sorted((*a, *b) for a, b in cluster if a and b and a[1] and b[1]) for cluster in clusters)
    found = [(tuple(sorted(map(tuple, look))), n) for look, n in shared_clusters(tally(0), tally(1))]
    assert sorted(found) == sorted(Counter(map(tuple, filter(None, looks))).items())
