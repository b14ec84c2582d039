"""Draws a story's rows: each has the noise of its sample, while their totals land where the story says."""

import math
from collections.abc import Callable
from dataclasses import replace
from random import Random

from bve_core.studies.ab.daily import LATE_DAYS, DayRow, by_segment, change, late
from bve_core.studies.ab.factory.domains import Metric
from bve_core.studies.ab.factory.raw.design import DAYS, WEEK, Cell, Design
from bve_core.studies.ab.factory.raw.ruling import FILLED_IN, REPEATED, SKEWED
from bve_core.studies.ab.factory.raw.stories import Story

_EARLY_DAYS = DAYS - LATE_DAYS
Gains = Callable[[DayRow], float]


def draw_rows(rng: Random, design: Design, story: Story) -> list[DayRow]:
    skew = _skew(rng, design) if story.mechanism == SKEWED else {}
    rows = [_row(rng, design, cell, skew.get(cell, 0)) for cell in design.cells]
    primary, side = design.domain.counted, design.domain.summed
    gains = (rng.uniform(*story.gain), rng.uniform(*story.late_gain))
    harms = (-rng.uniform(*story.harm), -rng.uniform(*story.late_harm))
    rows = _moved(rows, primary, _gains(rows, primary, design.threshold, *gains))
    rows = _moved(rows, side, _gains(rows, side, -design.limit, *harms))
    made = {(row.day, row.segment): row for row in rows}
    larger = by_segment(rows)[design.larger]
    if story.mechanism == REPEATED:
        made |= {(row.day + WEEK, row.segment): _repeated(rng, design, row) for row in larger[:WEEK]}
    if story.mechanism == FILLED_IN:
        made |= {(row.day, row.segment): row for row in _filled_in(larger, primary, side)}
    return [made[cell.day, cell.segment] for cell in design.cells]


def _skew(rng: Random, design: Design) -> dict[Cell, float]:
    """In standard deviations for one user. A segment's weeks miss their plan in opposite directions."""
    own = [cell for cell in design.cells if cell.segment == design.larger]
    size = rng.choice((-1, 1)) * rng.uniform(5, 5.6) / math.sqrt(sum(cell.users for cell in own) / 2)
    return {cell: size if cell.day <= WEEK else -size for cell in own}


def _repeated(rng: Random, design: Design, row: DayRow) -> DayRow:
    """The same test arm a week later, beside a fresh control arm that fits the plan."""
    [cell] = (cell for cell in design.cells if (cell.day, cell.segment) == (row.day, row.segment))
    fresh = _row(rng, design, replace(cell, users=sum(row.users) * rng.uniform(0.995, 1.005)), 0)
    totals = {name: (fresh.totals[name][0], arms[1]) for name, arms in row.totals.items()}
    return DayRow(row.day + WEEK, row.segment, (fresh.users[0], row.users[1]), totals)


def _filled_in(rows: list[DayRow], primary: Metric, side: Metric) -> list[DayRow]:
    """The test arm's guardrail becomes a multiple of its primary, and the guardrail's effect stays."""
    ratio = sum(row.totals[side.name][1] for row in rows) / sum(row.totals[primary.name][1] for row in rows)
    filled = []
    for row in rows:
        arms = (
            round(row.totals[side.name][0] * round(ratio) / ratio),
            row.totals[primary.name][1] * round(ratio),
        )
        filled.append(replace(row, totals=row.totals | {side.name: arms}))
    return filled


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


def _gains(rows: list[DayRow], metric: Metric, line: float, lead: float, late_lead: float) -> Gains:
    last = late(rows)
    whole, ending = line + lead * _error(rows, metric), line + late_lead * _error(last, metric)
    early_excess = (whole - ending) / (1 - _share(last, rows, metric))
    # The excess tapers through the first week, and the second is level, so that it shows what lasts.
    taper = {day: 1.6 - 1.2 * (day - 1) / (_EARLY_DAYS - 1) for day in range(1, _EARLY_DAYS + 1)}
    mean_taper = sum(taper.get(row.day, 0) * _level(row, metric) for row in rows) / sum(
        _level(row, metric) for row in rows if row.day in taper
    )
    return lambda row: ending + early_excess * taper.get(row.day, 0) / mean_taper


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
