"""How many cases it takes to detect a difference."""

import math
from bisect import bisect_left

import numpy as np
from scipy.special import bdtr, gammaln, xlog1py, xlogy

from bve_core.stats.intervals import ALPHA, Z, wilson
from bve_core.stats.noise import Noise
from bve_core.stats.paired import PairedDifference

POWER = 0.8
_MOST_CLUSTERS = 2**31
_MOST_TERMS = 500


def cases_needed(paired: PairedDifference, added: float = 0) -> int | None:
    """Cases like these that would detect their own difference or, if they show none, one `added` to them.

    None where it would take billions. An observed difference is itself noisy, so the number for it is only an
    order of magnitude.
    """
    totals, sizes, counts = np.array(paired.looks).T
    clusters = counts.sum()
    size, square_size = sizes @ counts / clusters, sizes**2 @ counts / clusters
    shift = abs(totals @ counts) / clusters
    movement, square = np.abs(totals) @ counts / clusters, paired.null_variance / clusters
    if added:
        # The hardest such difference to see: whole clusters change, amid the most noise that the data allow.
        noise = min(1.0, square / square_size)
        more = min(1.0, wilson(noise * clusters, clusters)[1] + added) - noise
        shift, movement, square = added * size, movement + more * size, square + more * square_size
    return _cases(size, shift, movement, square)


def cases_to_detect(difference: float, noise: Noise) -> int | None:
    """For a study that is yet to be run. None where it would take billions."""
    shift, square = difference * noise.size, noise.beside(difference)
    # Whole clusters move, unless the difference is too even for that.
    return _cases(noise.size, shift, max(shift, square * noise.size / noise.square_size), square)


def smallest_detectable(cases: int, noise: Noise) -> float | None:
    """To a tenth of a point. None where these cases can detect nothing."""

    def is_detected(tenths: int) -> bool:
        return (cases_to_detect(tenths / 1000, noise) or math.inf) <= cases

    tenths = bisect_left(range(1001), True, lo=1, key=is_detected)
    return tenths / 1000 if tenths <= 1000 else None


def _cases(size: float, shift: float, movement: float, square: float) -> int | None:
    """From a cluster's mean size, and the mean, mean magnitude and mean square of its difference."""
    # Clusters that move by one fixed step or not at all, with the same moments, are McNemar's problem.
    changing, leaning = min(1.0, movement**2 / square), min(1.0, (1 + shift / movement) / 2)
    needed = bisect_left(range(_MOST_CLUSTERS), POWER, lo=1, key=lambda n: _power(n, changing, leaning))
    return math.ceil(needed * size) if needed < _MOST_CLUSTERS else None


def _power(n: int, changing: float, leaning: float) -> float:
    """Of McNemar's exact test, where a share of n pairs changes and a share of those leans one way."""
    reach = 6 * math.sqrt(n * changing * (1 - changing)) + 6
    span = np.linspace(max(0, n * changing - reach), min(n, n * changing + reach), _MOST_TERMS)
    changed = np.unique(span.round().astype(int))
    ways = -gammaln(changed + 1) - gammaln(n - changed + 1)
    chances = ways + xlogy(changed, changing) + xlog1py(n - changed, -changing)
    # The most that may lean the other way: the normal guess is right or one too high.
    against = ((changed - Z * np.sqrt(changed)) // 2).clip(min=0)
    against -= 2 * bdtr(against, changed, 0.5) >= ALPHA
    detected = np.where(against < 0, 0, bdtr(against.clip(min=0), changed, 1 - leaning))
    return float(np.average(detected, weights=np.exp(chances - chances.max())))
