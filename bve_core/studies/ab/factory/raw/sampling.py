"""Draws a story's rows: each has the noise of its sample, while their totals land where the story says."""

import math
from collections.abc import Callable
from dataclasses import replace
from random import Random

from bve_core.studies.ab.daily import LATE_DAYS, DayRow, by_segment, change, late
from bve_core.studies.ab.factory.domains import Metric
from bve_core.studies.ab.factory.raw.design import DAYS, Cell, Design
from bve_core.studies.ab.factory.raw.stories import Story

_EARLY_DAYS = DAYS - LATE_DAYS
Gains = Callable[[DayRow], float]


def draw_rows(rng: Random, design: Design, story: Story) -> list[DayRow]:
    skew = _skew(rng, design) if story.skews_split else 0
    rows = [_row(rng, design, cell, skew * (cell.segment == design.smaller)) for cell in design.cells]
    first = rng.randint(1, DAYS - 1)
    days = range(first, first + rng.choice((1, 2))) if story.broken else ()
    broken = [row for row in rows if row.segment == design.larger and row.day in days]
    sound = [row for row in rows if row not in broken]
    sound = _moved(sound, design.domain.counted, _gains(rng, design, story, sound))
    sound = _moved(sound, design.domain.summed, _side_gains(rng, design, story, sound))
    primary = design.domain.counted
    losing_arm = int(story.broken * primary.sign < 0)
    broken = [_scaled(row, primary, losing_arm, rng.uniform(0.42, 0.54)) for row in broken]
    made = {(row.day, row.segment): row for row in (*sound, *broken)}
    return [made[cell.day, cell.segment] for cell in design.cells]


def _skew(rng: Random, design: Design) -> float:
    """In standard deviations for one user. The whole segment then misses by over five standard errors."""
    users = sum(cell.users for cell in design.cells if cell.segment == design.smaller)
    return rng.choice((-1, 1)) * rng.uniform(5, 5.6) / math.sqrt(users)


def _row(rng: Random, design: Design, cell: Cell, skew: float) -> DayRow:
    total, sd = round(cell.users), math.sqrt(cell.test_share * (1 - cell.test_share))
    test = round(rng.gauss(total * (cell.test_share + skew * sd), sd * math.sqrt(total)))
    users = (total - test, test)

    def totals(metric: Metric, mean: float) -> tuple[int, int]:
        control, test = (round(rng.gauss(n * mean, metric.sd(mean) * math.sqrt(n))) for n in users)
        return control, test

    primary, side = design.domain.counted, design.domain.summed
    sums = {primary.name: totals(primary, cell.rate), side.name: totals(side, cell.side_mean)}
    return DayRow(cell.day, cell.segment, users, sums)


def _gains(rng: Random, design: Design, story: Story, rows: list[DayRow]) -> Gains:
    metric, line = design.domain.counted, 0 if story.from_zero else design.threshold
    last, smaller = late(rows), by_segment(rows)[design.smaller]
    whole = line + rng.uniform(*story.gain) * _error(rows, metric)
    ending = line + rng.uniform(*story.late_gain) * _error(last, metric)
    early_excess = (whole - ending) / (1 - _share(last, rows, metric))
    if story.smaller_segment:
        offset = rng.uniform(*story.smaller_segment) * _error(smaller, metric) - whole
    else:
        offset = whole * rng.uniform(-0.7, 0.7)
    offsets = _offsets(design, rows, metric, offset)
    # The excess tapers through the first week, and the second is level, so that it shows what lasts.
    taper = {day: 1.6 - 1.2 * (day - 1) / (_EARLY_DAYS - 1) for day in range(1, _EARLY_DAYS + 1)}
    mean_taper = sum(taper.get(row.day, 0) * _level(row, metric) for row in rows) / sum(
        _level(row, metric) for row in rows if row.day in taper
    )
    return lambda row: ending + early_excess * taper.get(row.day, 0) / mean_taper + offsets[row.segment]


def _side_gains(rng: Random, design: Design, story: Story, rows: list[DayRow]) -> Gains:
    metric = design.domain.summed
    excess = rng.uniform(*story.harm) * _error(rows, metric)
    # A breach may lie in one segment alone. Otherwise neither is past the limit, which would be arguable.
    offset = rng.uniform(-1, 1) * (design.limit * 0.7 if excess > 0 else excess * 0.3)
    offsets = _offsets(design, rows, metric, offset)
    return lambda row: -(design.limit + excess) + offsets[row.segment]


def _offsets(design: Design, rows: list[DayRow], metric: Metric, offset: float) -> dict[str, float]:
    """The smaller segment's offset, and the one for the larger that leaves the total unchanged."""
    share = _share(by_segment(rows)[design.smaller], rows, metric)
    return {design.smaller: offset, design.larger: -offset * share / (1 - share)}


def _moved(rows: list[DayRow], metric: Metric, gain: Gains) -> list[DayRow]:
    """Gives each row its gain, less the noise that its segment has in that week."""
    moved = []
    for own in by_segment(rows).values():
        for week in ([r for r in own if r.day <= _EARLY_DAYS], [r for r in own if r.day > _EARLY_DAYS]):
            noise = 1 + change(week, metric.name, metric.sd_over_mean).value
            moved += [_scaled(row, metric, 1, (1 + metric.sign * gain(row)) / noise) for row in week]
    return moved


def _scaled(row: DayRow, metric: Metric, arm: int, factor: float) -> DayRow:
    totals = list(row.totals[metric.name])
    totals[arm] = round(totals[arm] * factor)
    return replace(row, totals=row.totals | {metric.name: (totals[0], totals[1])})


def _error(rows: list[DayRow], metric: Metric) -> float:
    return change(rows, metric.name, metric.sd_over_mean).se


def _level(row: DayRow, metric: Metric) -> float:
    return sum(row.users) * row.mean(metric.name, 0)


def _share(part: list[DayRow], rows: list[DayRow], metric: Metric) -> float:
    return sum(_level(row, metric) for row in part) / sum(_level(row, metric) for row in rows)
