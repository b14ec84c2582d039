"""Intervals and paired tests. Nothing here knows of models or verdicts."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
from scipy.special import bdtr, gammaln, ndtri

ALPHA = 0.05
Z = float(ndtri(1 - ALPHA / 2))
SEED = 0
RESAMPLES = 10_000
# With fewer clusters than this away from the commonest value, a percentile interval is too narrow.
FEWEST_VARYING_CLUSTERS = 5
# Five pairs that all differ one way still give an exact p of 0.0625.
_FEWEST_SIGNIFICANT_PAIRS = 6
_LARGEST_EXACT_SUM = 20_000
_SAMPLED_FLIPS = 200_000

Clusters = Iterable[tuple[float, int, int]]
"""(a cluster's total, its size, how many clusters look like that). A million clusters stay a few rows."""


@dataclass(frozen=True)
class Rate:
    successes: int
    n: int
    value: float | None
    low: float | None
    high: float | None
    method: str | None

    def __str__(self) -> str:
        if self.value is None:
            return "undefined (n = 0)"
        return f"{self.value:.1%} ({self.successes:,}/{self.n:,}; 95% CI {self.low:.1%} to {self.high:.1%})"


@dataclass(frozen=True)
class PairedDifference:
    difference: float
    low: float
    high: float
    interval_method: str
    bootstrap_low: float
    bootstrap_high: float
    p: float
    test: str
    clusters: int
    discordance: float
    """Squared cluster differences for each case; with single trials, the share of pairs that disagree."""


def wilson(successes: float, n: float) -> tuple[float, float]:
    centre = (successes + Z**2 / 2) / (n + Z**2)
    margin = Z * math.sqrt(successes * (n - successes) / n + Z**2 / 4) / (n + Z**2)
    return 0.0 if successes == 0 else centre - margin, 1.0 if successes == n else centre + margin


def mcnemar_exact(gains: int, losses: int) -> float:
    return min(1.0, 2 * float(bdtr(min(gains, losses), gains + losses, 0.5)))


def tango(gains: float, losses: float, n: float) -> tuple[float, float]:
    """Tango's score interval for (gains − losses) / n."""
    # Slow to import, and most pages never need it.
    from scipy.optimize import brentq

    def score(delta: float) -> float:
        linear = -gains - losses + (2 * n - gains + losses) * delta
        root = math.sqrt(max(0.0, linear**2 + 8 * n * losses * delta * (1 - delta)))
        loss_rate = (root - linear) / (4 * n)
        variance = n * (2 * loss_rate + delta * (1 - delta))
        return (gains - losses - n * delta) / math.sqrt(max(variance, 1e-30))

    estimate, edge = (gains - losses) / n, 1 - 1e-12
    low = -1.0 if estimate <= -edge else brentq(lambda d: score(d) - Z, -edge, min(estimate, edge))
    high = 1.0 if estimate >= edge else brentq(lambda d: score(d) + Z, max(estimate, -edge), edge)
    return float(low), float(high)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    stepped = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(stepped))
    return adjusted.tolist()


def rate(clusters: Clusters) -> Rate:
    """Successes over trials, with an interval that treats each cluster as one draw."""
    return _rate(_merged(clusters))


def mean_rate(clusters: Clusters, *, single_trials: bool) -> Rate:
    """A rate over cases whose repeats were averaged, so that totals can be fractions."""
    return _rate(_merged(clusters), single_trials)


def independent_rate(successes: int, n: int) -> Rate:
    return rate([(1, 1, successes), (0, 1, n - successes)])


def paired_difference(clusters: Clusters, *, single_trials: bool) -> PairedDifference:
    """The mean difference over cases. A cluster's total is the sum of its cases' differences."""
    return _paired_difference(_merged(clusters), single_trials)


@lru_cache(maxsize=4096)
def _paired_difference(merged: "_Merged", single_trials: bool) -> PairedDifference:
    totals, sizes, counts = np.array(merged).T
    cases, cluster_count = sizes @ counts, int(counts.sum())
    gains, losses = totals.clip(min=0) @ counts, -totals.clip(max=0) @ counts
    bootstrap = _bootstrap(merged)
    if single_trials:
        interval, method = tango(gains, losses, cases), "Tango"
        p, test = mcnemar_exact(round(gains), round(losses)), "exact McNemar"
    else:
        interval, method = bootstrap, "cluster bootstrap"
        if _bootstrap_collapses(merged):
            scale = cluster_count / cases
            interval, method = tango(gains * scale, losses * scale, cluster_count), "Tango over clusters"
        p, test = sign_flip(totals, counts)
    difference = round(float((gains - losses) / cases), 12) + 0.0
    discordance = float(totals**2 @ counts / cases)
    return PairedDifference(difference, *interval, method, *bootstrap, p, test, cluster_count, discordance)


def sign_flip(differences: Iterable[float], counts: Iterable[float]) -> tuple[float, str]:
    """The two-sided p of the sum of differences, were each as likely to have had the other sign."""
    magnitudes: dict[Fraction, int] = {}
    observed = Fraction()
    for difference, count in zip(differences, counts, strict=True):
        exact = Fraction(difference).limit_denominator(10_000)
        if exact:
            magnitudes[abs(exact)] = magnitudes.get(abs(exact), 0) + int(count)
            observed += exact * int(count)
    if observed == 0:
        return 1.0, "exact sign-flip"
    unit = Fraction(
        math.gcd(*(size.numerator for size in magnitudes)),
        math.lcm(*(size.denominator for size in magnitudes)),
    )
    whole = sum((size * count for size, count in magnitudes.items()), Fraction())
    if len(magnitudes) == 1 or whole / unit <= _LARGEST_EXACT_SUM:
        chances = np.ones(1)
        for size, count in magnitudes.items():
            spaced = np.zeros(int(size / unit) * count + 1)
            spaced[:: int(size / unit)] = _fair_coin(count)
            chances = np.convolve(chances, spaced)
        minority = int((whole - abs(observed)) / 2 / unit)
        return min(1.0, 2 * float(chances[: minority + 1].sum())), "exact sign-flip"
    rng = np.random.default_rng(SEED)
    sums = np.zeros(_SAMPLED_FLIPS)
    for size, count in magnitudes.items():
        sums += float(size) * (2 * rng.binomial(count, 0.5, _SAMPLED_FLIPS) - count)
    as_extreme = np.count_nonzero(np.abs(sums) >= abs(float(observed)) - 1e-9)
    return (int(as_extreme) + 1) / (_SAMPLED_FLIPS + 1), "sampled sign-flip"


def cases_needed(difference: float, discordance: float, power: float = 0.8, cluster_size: float = 1) -> int:
    """Connor's approximation: the paired cases that would detect a true difference of this size."""
    spread = max(discordance, abs(difference), difference**2 * cluster_size)
    variance = max(0.0, spread - difference**2 * cluster_size)
    reach = Z * math.sqrt(spread) + float(ndtri(power)) * math.sqrt(variance)
    return math.ceil(max((reach / difference) ** 2, _FEWEST_SIGNIFICANT_PAIRS * cluster_size))


_Merged = tuple[tuple[float, int, int], ...]


def _merged(clusters: Clusters) -> _Merged:
    """One sorted row for each look, so that a seeded bootstrap does not depend on the order of rows."""
    counts: dict[tuple[float, int], int] = {}
    for total, size, count in clusters:
        if size and count:
            look = (round(float(total), 9), int(size))
            counts[look] = counts.get(look, 0) + int(count)
    return tuple(sorted((*look, count) for look, count in counts.items()))


@lru_cache(maxsize=4096)
def _rate(clusters: _Merged, single_trials: bool = True) -> Rate:
    if not clusters:
        return Rate(0, 0, None, None, None, None)
    totals, sizes, counts = np.array(clusters).T
    successes, n, cluster_count = float(totals @ counts), round(sizes @ counts), int(counts.sum())
    if single_trials and n == cluster_count:
        interval, method = wilson(successes, n), "Wilson"
    elif _bootstrap_collapses(clusters):
        interval, method = wilson(successes / n * cluster_count, cluster_count), "Wilson over clusters"
    else:
        interval, method = _bootstrap(clusters), "cluster bootstrap"
    return Rate(round(successes), n, successes / n, *interval, method)


def _bootstrap(clusters: _Merged) -> tuple[float, float]:
    totals, sizes, counts = np.array(clusters).T
    draws = np.random.default_rng(SEED).multinomial(int(counts.sum()), counts / counts.sum(), RESAMPLES)
    low, high = np.quantile(draws @ totals / (draws @ sizes), [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def _bootstrap_collapses(clusters: _Merged) -> bool:
    totals, sizes, counts = np.array(clusters).T
    _, value = np.unique((totals / sizes).round(9), return_inverse=True)
    return bool(counts.sum() - np.bincount(value, counts).max() < FEWEST_VARYING_CLUSTERS)


def _fair_coin(tosses: int) -> np.ndarray:
    heads = np.arange(tosses + 1)
    ways = gammaln(tosses + 1) - gammaln(heads + 1) - gammaln(tosses - heads + 1)
    return np.exp(ways - tosses * math.log(2))
