"""What a raw case and its twin share: the splits, the limits, and each row's traffic and baselines."""

import math
from dataclasses import dataclass, replace
from random import Random

from bve_core.studies.ab.daily import Split
from bve_core.studies.ab.factory.domains import Domain

WEEK, DAYS = 7, 14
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
    """Days on which both arms of the smaller segment are far busier: a harmless oddity."""


def draw_design(rng: Random, domain: Domain) -> Design:
    """Splits and baselines both vary by day and segment, so that the pooled totals are confounded."""
    names = rng.choice(domain.segments)
    larger, smaller = rng.sample(names, 2)
    threshold, limit = rng.choice(_BOUNDS), rng.choice(_BOUNDS)
    plans = {name: _plan(rng) for name in names}
    splits = tuple(Split(segment=name, test_percent_by_day=plan) for name, plan in plans.items())
    start = rng.randint(1, DAYS - 1)
    surge = (start, start + 1)
    weekend = rng.randrange(WEEK)
    weekly = [(rng.uniform(0.85, 1.15), rng.uniform(0.88, 1.12)) for _ in range(WEEK)]
    sizes = {larger: 1.0, smaller: rng.uniform(0.4, 0.7)}
    rates = _apart(rng, names, domain.counted.typical, rng.uniform(1.4, 2.2))
    side_means = _apart(rng, names, domain.summed.typical, rng.uniform(1.6, 2.8))
    shapes = []
    for day in range(1, DAYS + 1):
        traffic, level = weekly[day % WEEK]
        for name in names:
            surges = day in surge and name == smaller
            busy = (1.15 if (day - weekend) % WEEK < 2 else 1) * (2.2 if surges else 1)
            users = sizes[name] * busy * traffic * rng.uniform(0.98, 1.02)
            rate, side_mean = (level * base[name] * (1.3 if surges else 1) for base in (rates, side_means))
            shapes.append(Cell(day, name, users, plans[name][day - 1] / 100, rate, side_mean))
    scale = (_error_of_gain(shapes) * rng.uniform(6.5, 8) / threshold) ** 2
    cells = tuple(replace(cell, users=cell.users * scale) for cell in shapes)
    return Design(domain, threshold, limit, splits, cells, larger, smaller, surge)


def _plan(rng: Random) -> list[int]:
    """The test arm's percentage of each day's users, the same in both weeks."""
    middle = rng.randrange(35, 70, 5)
    return [middle + rng.randrange(-15, 20, 5) for _ in range(WEEK)] * (DAYS // WEEK)


def _apart(rng: Random, names: tuple[str, str], typical: float, factor: float) -> dict[str, float]:
    low, high = rng.sample(names, 2)
    return {low: typical / math.sqrt(factor), high: typical * math.sqrt(factor)}


def _error_of_gain(cells: list[Cell]) -> float:
    variance = sum(c.users * c.rate * (1 - c.rate) / (c.test_share * (1 - c.test_share)) for c in cells)
    return math.sqrt(variance) / sum(cell.users * cell.rate for cell in cells)
