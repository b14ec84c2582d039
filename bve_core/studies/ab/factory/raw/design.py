"""What a raw case and its twin share: the splits, the limits, and each row's traffic and baselines."""

import math
from dataclasses import dataclass, replace
from random import Random

from bve_core.studies.ab.daily import Split
from bve_core.studies.ab.factory.domains import Domain

DAYS = 14
_BOUNDS = (0.03, 0.04, 0.05)


@dataclass(frozen=True)
class Cell:
    """A row as it would be with no noise and no effect."""

    day: int
    segment: str
    users: float
    test_share: float
    rate: float
    side_mean: float


@dataclass(frozen=True)
class Design:
    domain: Domain
    threshold: float
    limit: float
    splits: tuple[Split, ...]
    cells: tuple[Cell, ...]
    larger: str
    smaller: str
    surge: tuple[int, ...]
    """Days on which both arms are busier and convert more, which is harmless."""


def draw_design(rng: Random, domain: Domain) -> Design:
    """Splits and baselines both vary by day and segment, so that the pooled totals are confounded."""
    names = rng.choice(domain.segments)
    larger, smaller = rng.sample(names, 2)
    threshold, limit = rng.choice(_BOUNDS), rng.choice(_BOUNDS)
    ramps = {name: _ramp(rng) for name in names}
    splits = tuple(Split(segment=name, test_percent_by_day=ramp) for name, ramp in ramps.items())
    start = rng.randint(1, DAYS - 1)
    surge = (start, start + 1) if rng.random() < 0.5 else ()
    weekend, growth, drift = rng.randrange(7), rng.uniform(0, 0.07), rng.uniform(-0.02, 0.02)
    sizes = {larger: 1.0, smaller: rng.uniform(0.4, 0.7)}
    rates = _apart(rng, names, domain.counted.typical, rng.uniform(1.4, 2.2))
    side_means = _apart(rng, names, domain.summed.typical, rng.uniform(1.6, 2.8))
    shapes = []
    for day in range(1, DAYS + 1):
        busy = (1.15 if (day - weekend) % 7 < 2 else 1) * (1.35 if day in surge else 1)
        level = busy * (1 + drift * (day - DAYS / 2))
        for name in names:
            users = sizes[name] * busy * (1 + growth) ** day * rng.uniform(0.9, 1.1)
            rate, side_mean = (level * base[name] * rng.uniform(0.93, 1.07) for base in (rates, side_means))
            shapes.append(Cell(day, name, users, ramps[name][day - 1] / 100, rate, side_mean))
    scale = (_error_of_gain(shapes) * rng.uniform(6.5, 8) / threshold) ** 2
    cells = tuple(replace(cell, users=cell.users * scale) for cell in shapes)
    return Design(domain, threshold, limit, splits, cells, larger, smaller, surge)


def _ramp(rng: Random) -> list[int]:
    """The test arm's percentage of each day's users, which rises unsteadily."""
    first, rise = rng.uniform(20, 55), rng.uniform(15, 35)
    wanted = (first + rise * day / DAYS + rng.uniform(-12, 12) for day in range(DAYS))
    return [min(80, max(20, 5 * round(percent / 5))) for percent in wanted]


def _apart(rng: Random, names: tuple[str, str], typical: float, factor: float) -> dict[str, float]:
    low, high = rng.sample(names, 2)
    return {low: typical / math.sqrt(factor), high: typical * math.sqrt(factor)}


def _error_of_gain(cells: list[Cell]) -> float:
    variance = sum(c.users * c.rate * (1 - c.rate) / (c.test_share * (1 - c.test_share)) for c in cells)
    return math.sqrt(variance) / sum(cell.users * cell.rate for cell in cells)
