"""What a pilot says of the noise in a paired study that has some other number of repeats."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

CAUTION = 0.8
"""The chance that the true noise is within the limit that a pilot gives."""

Pilot = Sequence[tuple[Sequence[Sequence[int]], int]]
"""(a cluster's tallies, how many clusters look like that), as `paired_difference` takes them."""
_Values = NDArray[np.float64]


@dataclass(frozen=True)
class Noise:
    """The mean square of a cluster's difference. With single trials, the share of cases that disagree."""

    estimate: float
    limit: float
    """Allows for the pilot's own chance."""
    seen: float = 0
    """The size of the difference that the pilot already includes."""
    size: float = 1
    square_size: float = 1
    most: float = 1
    """As a share of `square_size`."""

    def beside(self, difference: float) -> float:
        """What the pilot does not show of the difference is taken to change further whole clusters."""
        grown = self.limit + max(0, difference - self.seen) * self.square_size
        return min(grown, max(self.most, difference) * self.square_size)


def assumed_noise(disagreement: float) -> Noise:
    return Noise(disagreement, disagreement, seen=1)


def paired_noise(pilot: Pilot, repeats: int) -> Noise:
    totals = _sums(pilot, lambda a, of_a, b, of_b: b / of_b - a / of_a)
    noise = _noise(pilot, totals, repeats, largest=1)
    return replace(noise, seen=abs(np.average(totals, weights=[count for _, count in pilot])) / noise.size)


def one_sided_noise(pilot: Pilot, repeats: int) -> Noise:
    """For a pilot whose two sides are the same trials. The real second side errs as often, independently."""
    hits, sizes = _sums(pilot, lambda a, of_a, *_: a / of_a), _sums(pilot, lambda *_: 1)
    counts = np.array([count for _, count in pilot])
    accuracy = hits @ counts / (sizes @ counts)
    totals = math.sqrt(2) * (hits - accuracy * sizes)
    return replace(_noise(pilot, totals, repeats, largest=2 * max(accuracy, 1 - accuracy) ** 2), most=0.5)


def _noise(pilot: Pilot, totals: _Values, repeats: int, largest: float) -> Noise:
    """`largest` is the most that a single case can add."""
    counts, sizes = np.array([count for _, count in pilot]), _sums(pilot, lambda *_: 1)
    size, square_size = np.average([sizes, sizes**2], axis=1, weights=counts)
    within = _sums(pilot, lambda a, of_a, b, of_b: _variance(a, of_a) + _variance(b, of_b))
    had = _sums(pilot, lambda a, of_a, b, of_b: _variance(a, of_a) / of_a + _variance(b, of_b) / of_b)
    # By chance, the part that repeats cannot remove may come out below zero.
    lasting = totals**2 - had
    squares = lasting - min(0, np.average(lasting, weights=counts)) + within / repeats
    # A Bayesian bootstrap with one more cluster, of the worst kind. For single trials, near Clopper-Pearson.
    values, weights = np.append(squares, largest * square_size), np.append(counts, 1)
    mean = np.average(values, weights=weights)
    error = math.sqrt(np.average((values - mean) ** 2, weights=weights) / (weights.sum() + 1))
    limit = mean + ndtri(CAUTION) * error
    return Noise(float(np.average(squares, weights=counts)), float(limit), 0, float(size), float(square_size))


def _sums(pilot: Pilot, of_case: Callable[..., float]) -> _Values:
    return np.array([sum(of_case(*case) for case in cases) for cases, _ in pilot], dtype=float)


def _variance(hits: int, trials: int) -> float:
    """Of one trial. A case that was asked once shows none, so repeats are not credited with any."""
    return hits * (trials - hits) / (trials * (trials - 1)) if trials > 1 else 0
