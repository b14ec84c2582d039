"""Intervals for a mean over cases that come in clusters."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np
from scipy.special import ndtri

ALPHA = 0.05
Z = float(ndtri(1 - ALPHA / 2))
SEED = 0
RESAMPLES = 10_000
_STEPS = 2**40

Clusters = Iterable[tuple[float, float, int]]
"""(a cluster's total, its size, how many clusters look like that). A million clusters stay a few rows."""
Looks = tuple[tuple[float, float, int], ...]


def merged(clusters: Clusters) -> Looks:
    """One sorted row for each look, so that a seeded bootstrap does not depend on the order of rows."""
    counts = Counter[tuple[float, float]]()
    for total, size, count in clusters:
        if size and count:
            counts[round(float(total), 12), round(float(size), 12)] += int(count)
    return tuple(sorted((*look, count) for look, count in counts.items()))


def wilson(successes: float, n: float) -> tuple[float, float]:
    centre = (successes + Z**2 / 2) / (n + Z**2)
    margin = Z * math.sqrt(successes * (n - successes) / n + Z**2 / 4) / (n + Z**2)
    return 0.0 if successes == 0 else centre - margin, 1.0 if successes == n else centre + margin


@lru_cache(maxsize=4096)
def score_interval(looks: Looks, lowest: float, highest: float) -> tuple[float, float]:
    """The means that a score test accepts, where a case can take any value from `lowest` to `highest`.

    A mean is tested with the variance of the likeliest distribution that has it, which may put weight on an
    extreme that no cluster showed. For single trials it is Wilson's interval, for their differences Tango's.
    """
    totals, sizes, counts = np.array(looks).T
    estimate = float(totals @ counts / (sizes @ counts))
    typical_size = sizes**2 @ counts / (sizes @ counts)

    def limit(extreme: float) -> float:
        def rejected(mean: float) -> bool:
            residuals = totals - mean * sizes
            # The likeliest weights are 1 / (1 + λ · residual), and the squared score is λ · Σ residuals.
            multiplier = Z**2 / (residuals @ counts)
            divisors = 1 + multiplier * residuals
            if divisors.min() <= 0 or 1 + multiplier * (extreme - mean) * typical_size <= 0:
                return False
            return bool(multiplier * (residuals / divisors) @ counts > 0)

        return (
            extreme if math.isclose(estimate, extreme, abs_tol=1e-9) else first(rejected, estimate, extreme)
        )

    return limit(lowest), limit(highest)


@lru_cache(maxsize=4096)
def bootstrap(looks: Looks) -> tuple[float, float]:
    totals, sizes, counts = np.array(looks).T
    draws = np.random.default_rng(SEED).multinomial(int(counts.sum()), counts / counts.sum(), RESAMPLES)
    low, high = np.quantile(draws @ totals / (draws @ sizes), [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def first(holds: Callable[[float], bool], start: float, end: float) -> float:
    """Where a condition begins to hold, between `start` and `end`. scipy.optimize is slow to import."""

    def at(step: int) -> float:
        return start + (end - start) * step / _STEPS

    return at(bisect_left(range(_STEPS), True, lo=1, key=lambda step: holds(at(step))))
