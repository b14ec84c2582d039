from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binomtest

from bve_core import stats


def table(both, only_first, only_second, neither):
    looks = [(1, 1, only_first), (-1, 1, only_second), (0, 1, both + neither)]
    return stats.paired_difference(looks, single_trials=True)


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
    assert (result.bootstrap_low, result.bootstrap_high, result.p) == (0, 0, 1)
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
        assert stats.mcnemar_exact(gains, losses) == approx(reference.pvalue)
        assert stats.wilson(gains, n) == approx(tuple(reference.proportion_ci(method="wilson")))
        assert stats.sign_flip([1, -1], [gains, losses])[0] == approx(reference.pvalue)
        low, high = stats.tango(gains, losses, n + ties)
        assert -1 <= low <= (gains - losses) / (n + ties) <= high <= 1


@given(st.lists(st.integers(-6, 6), min_size=1, max_size=9))
def test_sign_flip_equals_counting_every_flip(thirds):
    sums = [
        abs(sum(s * d for s, d in zip(signs, thirds, strict=True)))
        for signs in product((1, -1), repeat=len(thirds))
    ]
    expected = sum(total >= abs(sum(thirds)) for total in sums) / len(sums)
    assert stats.sign_flip([d / 3 for d in thirds], [1] * len(thirds))[0] == approx(expected)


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
    looks = [(1, 2, 9), (-0.5, 2, 7), (0, 1, 30)]
    assert stats.paired_difference(looks, single_trials=False) == stats.paired_difference(
        looks[::-1], single_trials=False
    )
