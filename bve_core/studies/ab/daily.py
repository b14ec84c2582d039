"""A table of raw counts and sums by day and segment, and the estimates that follow from it.

After KEYS, each metric has the columns `NAME_control` and `NAME_test`: an arm's total, not its mean.
"""

import csv
import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field

KEYS = ("day", "segment", "n_control", "n_test")
COUNT_OF_USERS = "count of users"
LATE_DAYS = 7

Arms = tuple[int, int]


@dataclass(frozen=True)
class DayRow:
    day: int
    segment: str
    users: Arms
    totals: dict[str, Arms]

    def mean(self, metric: str, arm: int) -> float:
        return self.totals[metric][arm] / self.users[arm]


Weigh = Callable[[DayRow, str, float | None], float]


class Split(BaseModel):
    """An entry of `planned_split`."""

    segment: str
    test_percent_by_day: list[Annotated[int, Field(gt=0, lt=100)]]


@dataclass(frozen=True)
class Change:
    """Of test over control, as a fraction."""

    value: float
    se: float

    def __str__(self) -> str:
        from bve_core.stats import Z  # it brings SciPy, which every run would otherwise wait for

        return f"{self.value:+.2%} ({self.value - Z * self.se:+.2%} to {self.value + Z * self.se:+.2%})"


@dataclass(frozen=True)
class Allocation:
    """A segment's users in the test arm, against its planned splits."""

    observed: int
    expected: float
    variance: float

    @property
    def z(self) -> float:
        return (self.observed - self.expected) / math.sqrt(self.variance)

    def __str__(self) -> str:
        return f"{self.observed:,} in test against {self.expected:,.0f} planned (z = {self.z:+.1f})"


def is_daily(table: str) -> bool:
    return tuple(table.partition("\n")[0].split(",")[: len(KEYS)]) == KEYS


def read_days(table: str) -> list[DayRow]:
    """No rows, unless the table has this layout, only whole numbers, and users in every arm."""
    if not is_daily(table):
        return []
    rows = []
    for cells in csv.DictReader(io.StringIO(table), restval=""):
        try:
            names = [name.removesuffix("_test") for name in cells if name.endswith("_test")]
            totals = {name: (int(cells[f"{name}_control"]), int(cells[f"{name}_test"])) for name in names}
            rows.append(DayRow(int(cells["day"]), cells["segment"], totals.pop("n"), totals))
        except (KeyError, ValueError):
            return []
    return rows if all(min(row.users) > 0 for row in rows) else []


def write_days(rows: Sequence[DayRow]) -> str:
    header: Sequence[object] = [
        *KEYS,
        *(f"{name}_{arm}" for name in rows[0].totals for arm in ("control", "test")),
    ]
    lines: list[Sequence[object]] = [
        [row.day, row.segment, *row.users, *(total for arms in row.totals.values() for total in arms)]
        for row in rows
    ]
    return "".join(",".join(map(str, line)) + "\n" for line in [header, *lines])


def late(rows: Sequence[DayRow]) -> list[DayRow]:
    last = max(row.day for row in rows)
    return [row for row in rows if row.day > last - LATE_DAYS]


def by_segment(rows: Sequence[DayRow]) -> dict[str, list[DayRow]]:
    groups: dict[str, list[DayRow]] = {}
    for row in rows:
        groups.setdefault(row.segment, []).append(row)
    return groups


def pooled(rows: Sequence[DayRow]) -> list[DayRow]:
    """The rows added into one, which confounds the arms wherever their split varies."""

    def added(pairs: list[Arms]) -> Arms:
        return sum(pair[0] for pair in pairs), sum(pair[1] for pair in pairs)

    totals = {name: added([row.totals[name] for row in rows]) for name in rows[0].totals}
    return [DayRow(0, "", added([row.users for row in rows]), totals)]


def by_users(row: DayRow, metric: str, sd_over_mean: float | None) -> float:
    return sum(row.users)


def change(
    rows: Sequence[DayRow], metric: str, sd_over_mean: float | None, weigh: Weigh = by_users
) -> Change:
    """Both arms' means under one weight for each row. Without `sd_over_mean`, the metric counts users."""
    levels, relative_variance = [], 0.0
    for arm in (0, 1):
        level = variance = 0.0
        for row in rows:
            weight, mean = weigh(row, metric, sd_over_mean), row.mean(metric, arm)
            per_user = mean * (1 - mean) if sd_over_mean is None else (sd_over_mean * mean) ** 2
            level += weight * mean
            variance += weight**2 * per_user / row.users[arm]
        levels.append(level)
        relative_variance += variance / level**2
    ratio = levels[1] / levels[0]
    return Change(ratio - 1, ratio * math.sqrt(relative_variance))


def allocations(rows: Sequence[DayRow], splits: Sequence[Split]) -> dict[str, Allocation]:
    """By segment, over the rows that a split covers."""
    found, segments = {}, by_segment(rows)
    for split in splits:
        shares = {day: percent / 100 for day, percent in enumerate(split.test_percent_by_day, 1)}
        own = segments.get(split.segment, [])
        if planned := [(row.users, shares[row.day]) for row in own if row.day in shares]:
            found[split.segment] = Allocation(
                sum(users[1] for users, _ in planned),
                sum(sum(users) * share for users, share in planned),
                sum(sum(users) * share * (1 - share) for users, share in planned),
            )
    return found
