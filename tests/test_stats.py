from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binom, binomtest

from bve_core import stats
from bve_core.stats.intervals import merged, score_interval
from bve_core.stats.tails import upper_tail
from support.comparisons import paired_table


def table(both, only_first, only_second, neither):
    return paired_table(only_first, only_second, both + only_first + only_second + neither)


def paired(cases):
    """Each case is a cluster of its own."""
    return stats.paired_difference(([case], count) for case, count in Counter(map(tuple, cases)).items())


@pytest.mark.parametrize(
    ("counts", "p", "interval", "tolerance"),
    [
        ((59, 6, 16, 80), 0.052479, (-0.1240, -0.0054), 5e-5),
        ((1, 1, 7, 12), 0.0703125, (-0.517, -0.026), 5e-4),
        ((70, 5, 0, 10), 0.0625, (0.0130, 0.1304), 5e-5),
    ],
)
def test_published_paired_tables(counts, p, interval, tolerance):
    result = table(*counts)
    assert result.p == approx(p, abs=1e-6)
    assert (result.low, result.high) == approx(interval, abs=tolerance)
    assert (result.interval_method, result.test) == ("Tango", "exact McNemar")


def test_seven_broken_and_none_fixed():
    assert table(76, 7, 0, 2).p == approx(0.015625)


def test_with_no_disagreement_the_bootstrap_collapses_and_tango_does_not():
    result = table(85, 0, 0, 0)
    assert (*result.bootstrap, result.p) == (0, 0, 1)
    assert result.high == approx(-result.low) == approx(stats.Z**2 / (85 + stats.Z**2))


def test_wilson_reference_and_undefined_rate():
    rate = stats.independent_rate(13, 16)
    assert (rate.low, rate.high) == approx((0.5699, 0.9341), abs=5e-5)
    assert stats.independent_rate(0, 0).value is None


@given(st.integers(0, 60), st.integers(0, 60), st.integers(0, 60))
def test_closed_forms_agree_with_scipy_and_hold_the_estimate(gains, losses, ties):
    n = gains + losses
    if n:
        reference = binomtest(gains, n)
        result = paired_table(gains, losses, n + ties)
        assert result.p == approx(reference.pvalue)
        assert stats.wilson(gains, n) == approx(tuple(reference.proportion_ci(method="wilson")))
        hits = merged([(1, 1, gains), (0, 1, losses)])
        assert score_interval(hits, 0, 1) == approx(stats.wilson(gains, n))
        assert paired([(0, 3, 3, 3)] * gains + [(3, 3, 0, 3)] * losses).p == approx(reference.pvalue)
        assert -1 <= result.low <= (gains - losses) / (n + ties) <= result.high <= 1


@given(st.lists(st.integers(-6, 6), min_size=1, max_size=9))
def test_sign_flip_equals_counting_every_flip(thirds):
    sums = [
        abs(sum(s * d for s, d in zip(signs, thirds, strict=True)))
        for signs in product((1, -1), repeat=len(thirds))
    ]
    expected = sum(total >= abs(sum(thirds)) for total in sums) / len(sums)
    assert paired((max(0, -d), 6, max(0, d), 6) for d in thirds).p == approx(expected)


def test_with_unequal_repeats_p_equals_counting_every_deal():
    """One answer against three, and the first is always the luckier."""
    cases = [(1, 1, 2, 3)] * 4 + [(1, 1, 1, 3)] * 2
    deals = [
        [(a + b - len({0} & {*hits})) / 3 - len({0} & {*hits}) for hits in combinations(range(4), a + b)]
        for a, _, b, _ in cases
    ]
    sums = [sum(deal) for deal in product(*deals)]
    result = paired(cases)
    assert result.p == approx(2 * np.mean(np.array(sums) <= 6 * result.difference + 1e-9))
    assert result.p > 0.05 > 2 / 2**6, "flipping signs alone calls it significant"
    assert result.test == "exact permutation"


@pytest.mark.parametrize(("cases", "accuracy", "copies"), [(20, 0.95, 1), (100, 0.99, 1), (20, 0.95, 5)])
def test_one_repeat_against_ten_finds_nothing_where_nothing_is(cases, accuracy, copies):
    hits = np.random.default_rng(1).binomial([1, 10], accuracy, (300, cases, 2)).tolist()
    found = [stats.paired_difference(([(a, 1, b, 10)] * copies, 1) for a, b in model) for model in hits]
    assert np.mean([one.p < stats.ALPHA for one in found]) <= 0.05
    assert np.mean([one.low <= 0 <= one.high for one in found]) >= 0.93


def test_repeats_and_copies_are_no_evidence_and_cases_are():
    same = [(1, 1, 10, 10)] * 14
    assert paired([(1, 1, 0, 10)] * 2 + same).p == approx(0.5)
    assert paired([(1, 1, 0, 10)] * 6 + same).p == approx(2 / 2**6)
    cases = [(1, 1, 9, 10)] * 8 + [(1, 1, 0, 10), (0, 1, 7, 10)] + same
    once, copied = paired(cases), stats.paired_difference(([case] * 5, 1) for case in cases)
    assert (copied.p, copied.low, copied.high) == approx((once.p, once.low, once.high))


@pytest.mark.parametrize("heads", [9_900, 10_050, 10_200, 11_000])
def test_a_sum_too_long_to_count_is_approximated_closely(heads):
    tail = upper_tail({((0, 0.9), (7, 0.1)): 100_000}, 7 * heads)
    assert tail == (approx(binom.sf(heads - 1, 100_000, 0.1), rel=1e-4), False)


def test_a_few_draws_on_a_fine_grid_are_not_smoothed():
    sizes = [10**6 + n**2 for n in range(6)]
    draws = {((-size, 0.5), (size, 0.5)): 1 for size in sizes}
    assert upper_tail(draws, sum(sizes) - 2 * max(sizes)) == (approx(7 / 2**6), False)


def mcnemar_power(n, gains, losses):
    drawn = np.random.default_rng(1).multinomial(n, [gains, losses, 1 - gains - losses], 20_000)
    return np.mean(2 * binom.cdf(drawn[:, :2].min(axis=1), drawn[:, :2].sum(axis=1), 0.5) < 0.05)


@pytest.mark.parametrize(("fixed", "broken", "n"), [(5, 0, 85), (12, 8, 100), (1, 4, 10), (60, 64, 250)])
def test_the_cases_needed_give_the_power_that_is_claimed(fixed, broken, n):
    needed = stats.cases_needed(paired_table(fixed, broken, n))
    assert mcnemar_power(needed, fixed / n, broken / n) == approx(0.81, abs=0.02)


@pytest.mark.parametrize("flips", [0, 4, 20])
def test_a_difference_that_is_not_seen_must_show_through_the_noise(flips):
    needed = stats.cases_needed(paired_table(flips, flips, 160), 0.05)
    assert 0.8 < mcnemar_power(needed, flips / 160, flips / 160 + 0.05) < 0.99


def test_a_case_weighs_the_same_however_often_it_was_asked():
    rate = stats.rate_over_cases([([(9, 9)], 1), ([(0, 1)], 1)])
    assert (rate.value, rate.successes, rate.n) == (0.5, 9, 10)
    assert (rate.low, rate.high) == approx(stats.wilson(1, 2))
    assert stats.rate_over_cases([([(2, 3)], 9), ([(0, 3)], 7)]) == stats.rate([(2, 3, 9), (0, 3, 7)])


def test_holm_steps_down_and_stays_monotone():
    assert stats.holm([0.04, 0.015625, 0.03, 0.9]) == approx([0.09, 0.0625, 0.09, 0.9])


def test_identical_repeats_do_not_narrow_an_interval():
    once, tenfold = stats.independent_rate(30, 50), stats.rate([(10, 10, 30), (0, 10, 20)])
    assert (tenfold.n, tenfold.method) == (500, "cluster bootstrap")
    assert tenfold.high - tenfold.low == approx(once.high - once.low, abs=0.03)


def test_a_collapsed_bootstrap_falls_back_to_wilson_over_clusters():
    rate = stats.rate([(3, 3, 20)])
    assert (rate.method, rate.low) == ("Wilson over clusters", approx(stats.wilson(20, 20)[0]))


def test_the_bootstrap_does_not_depend_on_row_order():
    looks = [(1, 2, 9), (2, 2, 7), (0, 1, 30)]
    assert stats.rate(looks) == stats.rate(looks[::-1])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pilot_cases", "losses", "most"), [(20, 0.01, 1), (100, 0.05, 0.97), (400, 0.15, 0.92)]
)
def test_a_planned_study_has_its_power_with_less_to_spare_after_a_larger_pilot(pilot_cases, losses, most):
    rng, shares = np.random.default_rng(2), [losses + 0.03, losses, 0.97 - 2 * losses]

    def draw(cases):
        tallies = ([(0, 1, 1, 1)], [(1, 1, 0, 1)], [(1, 1, 1, 1)])
        return list(zip(tallies, rng.multinomial(cases, shares).tolist(), strict=True))

    sizes = [stats.cases_to_detect(0.03, stats.paired_noise(draw(pilot_cases), 1)) for _ in range(20)]
    detected = [stats.paired_difference(draw(cases)).p < stats.ALPHA for cases in sizes * 20]
    assert 0.8 <= np.mean(detected) <= most


def test_a_pilot_without_disagreement_promises_little():
    def cases(pilot_cases, copies=1):
        noise = stats.paired_noise([([(1, 1, 1, 1)] * copies, pilot_cases)], 1)
        return stats.cases_to_detect(0.03, noise)

    assert cases(10) > cases(20) > 700 > cases(1000) > 250
    assert cases(20, copies=3) == 3 * cases(20)
