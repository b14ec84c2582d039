"""The chance that a sum of independent draws reaches a value."""

import math
from collections.abc import Mapping

import numpy as np
from scipy.special import ndtr

from bve_core.stats.intervals import first

Draw = tuple[tuple[int, float], ...]
"""Each value that it can take, with its chance."""

_MOST_EXACT_DRAWS, _MOST_EXACT_STEPS = 20_000, 10_000
# The sum of fewer draws is too lumpy for a smooth approximation.
_FEWEST_SMOOTH_DRAWS = 40


def upper_tail(draws: Mapping[Draw, int], observed: int) -> tuple[float, bool]:
    """The chance of a sum of `observed` or more, and whether it is exact. `draws` counts those alike."""
    # Measured down from the highest sum, so that only the tail is ever computed.
    slack = sum(max(draw)[0] * count for draw, count in draws.items()) - observed
    gaps = [([(max(draw)[0] - value, chance) for value, chance in draw], n) for draw, n in draws.items()]
    unit, count = math.gcd(*(gap for draw, _ in gaps for gap, _ in draw)), sum(draws.values())
    exact = slack // unit <= _MOST_EXACT_STEPS and count <= _MOST_EXACT_DRAWS
    if not exact and count >= _FEWEST_SMOOTH_DRAWS:
        return _saddlepoint(gaps, slack, unit), False
    if not exact:
        # Rounding the gaps down to a coarser grid can only raise the chance.
        unit = slack // _MOST_EXACT_STEPS
    chances = np.zeros(slack // unit + 1)
    chances[0] = 1
    for draw, times in gaps:
        steps = [(gap // unit, chance) for gap, chance in draw if gap // unit < len(chances)]
        for _ in range(times):
            before, chances = chances, np.zeros(len(chances))
            for step, chance in steps:
                chances[step:] += chance * before[: len(before) - step]
    return float(chances.sum()), exact


def _saddlepoint(gaps: list[tuple[list[tuple[int, float]], int]], slack: int, unit: int) -> float:
    """Barndorff-Nielsen's approximation to the chance that the gaps sum to `slack` or less, on a lattice."""
    widest = max(gap for draw, _ in gaps for gap, _ in draw)
    values, chances = np.zeros((2, len(gaps), max(len(draw) for draw, _ in gaps)))
    for row, (draw, _) in enumerate(gaps):
        values[row, : len(draw)] = [gap / widest for gap, _ in draw]
        chances[row, : len(draw)] = [chance for _, chance in draw]
    counts, step = np.array([count for _, count in gaps]), unit / widest
    target = slack // unit * unit / widest + step / 2

    def cumulants(tilt: float) -> tuple[float, float, float]:
        weights = chances * np.exp(tilt * values)
        mass = weights.sum(axis=1)
        mean, square = ((weights * values**power).sum(axis=1) / mass for power in (1, 2))
        return np.log(mass) @ counts, mean @ counts, (square - mean**2) @ counts

    tilt = first(lambda tilt: cumulants(tilt)[1] >= target, -500, 500)
    generating, _, variance = cumulants(tilt)
    root = math.copysign(math.sqrt(max(0.0, 2 * (tilt * target - generating))), tilt)
    if abs(root) < 0.01:
        return float(ndtr(root))
    standardised = 2 * math.sinh(tilt * step / 2) / step * math.sqrt(max(variance, 1e-300))
    return float(ndtr(root + math.log(standardised / root) / root))
