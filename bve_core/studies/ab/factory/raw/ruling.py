"""The rules that a raw contract states, and what they make of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bve_core.stats import Z
from bve_core.studies.ab import daily
from bve_core.studies.ab.daily import Change, DayRow
from bve_core.studies.ab.factory.domains import Metric
from bve_core.studies.ab.factory.raw.design import Design
from bve_core.studies.ab.vocabulary import INVESTIGATE, NO_SHIP, SHIP

BROKEN_RATIO = 1.5
DEFINITIONS = (
    "Each user is in one row, and n counts them. The guardrail is a sum over users, with sd_over_mean for "
    "one user. Both metrics are judged per user.",
    "A row where one arm's primary rate is over broken_row_ratio times the other's was logged wrongly: "
    "leave it out, and trust the rest.",
    "An effect is the relative change if all the users concerned got test instead of control. The gain is "
    "the primary's effect in its better direction. Intervals are 95%, over all days and both segments "
    "unless stated.",
)
RULES = (
    "investigate (srm): a segment's users, summed over all days, miss the planned split at p < 0.001",
    "investigate (segment_conflict): the gain's interval is above zero in one segment and below zero in "
    "the other",
    "no_ship (guardrail_breach): the interval of the guardrail's effect is wholly worse than its limit",
    "no_ship: the gain's whole interval is below zero (significant_loss) or the threshold "
    "(practically_small), or its interval for days 8-14 is below the threshold (novelty_effect)",
    "investigate (underpowered): the gain's interval for all days or for days 8-14 holds the threshold, or "
    "the guardrail's holds its limit",
    "ship (none)",
)
OUTCOMES = {
    "srm": (INVESTIGATE, "One segment misses its planned split, since p < 0.001 means |z| > 3.3."),
    "segment_conflict": (INVESTIGATE, "One segment significantly gains and the other significantly loses."),
    "guardrail_breach": (NO_SHIP, "The guardrail's whole interval is past its limit."),
    "significant_loss": (NO_SHIP, "The primary is significantly worse."),
    "practically_small": (NO_SHIP, "The gain's whole interval is below the threshold."),
    "novelty_effect": (NO_SHIP, "The gain does not last: in days 8-14 its interval is below the threshold."),
    "underpowered": (INVESTIGATE, "The interval of days 8-14 holds the threshold, and nothing rules it out."),
    "none": (SHIP, "The gain clears the threshold, also in days 8-14, and no other rule applies."),
}
# Far to either side of the contract's cut-offs, which are 1.96, 3.29 and 1.5.
_INTERVAL_Z, _SPLIT_Z, _BROKEN_RATIOS = (1.0, 3.0), (2.0, 4.6), (1.3, 1.75)


def _mantel_haenszel(row: DayRow, metric: str, sd_over_mean: float | None) -> float:
    return row.users[0] * row.users[1] / sum(row.users)


def _inverse_variance(row: DayRow, metric: str, sd_over_mean: float | None) -> float:
    """Makes each row's relative change count by its precision."""
    mean = sum(row.totals[metric]) / sum(row.users)
    return _mantel_haenszel(row, metric, sd_over_mean) / (1 - mean if sd_over_mean is None else mean)


@dataclass(frozen=True)
class Workings:
    design: Design
    rows: Sequence[DayRow]
    broken_ratio: float = BROKEN_RATIO
    weigh: daily.Weigh = daily.by_users

    @property
    def primary(self) -> Metric:
        return self.design.domain.counted

    @property
    def side(self) -> Metric:
        return self.design.domain.summed

    @property
    def sound(self) -> list[DayRow]:
        return [row for row in self.rows if not row.is_broken(self.primary.name, self.broken_ratio)]

    def change(self, rows: Sequence[DayRow], metric: Metric) -> Change:
        return daily.change(rows, metric.name, metric.sd_over_mean, self.weigh)

    def lead(self, rows: Sequence[DayRow], metric: Metric, line: float) -> float:
        """The standard errors by which the metric's gain lies above the line."""
        change = self.change(rows, metric)
        return (metric.sign * change.value - line) / change.se

    def mechanism(self, z: float = Z, split_z: float = 3.29) -> str:
        rows, threshold = self.sound, self.design.threshold
        whole, late = (self.lead(part, self.primary, threshold) for part in (rows, daily.late(rows)))
        segments = [self.lead(own, self.primary, 0) for own in daily.by_segment(rows).values()]
        safety = self.lead(rows, self.side, -self.design.limit)
        applies = {
            "srm": any(abs(a.z) > split_z for a in daily.allocations(self.rows, self.design.splits).values()),
            "segment_conflict": min(segments) < -z and max(segments) > z,
            "guardrail_breach": safety < -z,
            "significant_loss": self.lead(rows, self.primary, 0) < -z,
            "practically_small": whole < -z,
            "novelty_effect": late < -z,
            "underpowered": min(whole, late, safety) < z,
        }
        return next((name for name, holds in applies.items() if holds), "none")

    def is_plainly(self, mechanism: str) -> bool:
        """Neither another cut-off nor other sound weights would change the answer."""
        others = [replace(self, weigh=weigh) for weigh in (_mantel_haenszel, _inverse_variance)]
        return (
            all(replace(self, broken_ratio=ratio).sound == self.sound for ratio in _BROKEN_RATIOS)
            and all(self.mechanism(*cuts) == mechanism for cuts in zip(_INTERVAL_Z, _SPLIT_Z, strict=True))
            and all(other.mechanism(z) == mechanism for other in others for z in (Z - 0.5, Z + 0.5))
        )

    def is_confounded(self) -> bool:
        apart = self.change(daily.pooled(self.sound), self.primary).value
        return abs(self.lead(self.sound, self.primary, self.primary.sign * apart)) > 3

    def wins_when_pooled(self) -> bool:
        return self.lead(daily.pooled(self.rows), self.primary, self.design.threshold) > Z

    def is_safe_when_pooled(self) -> bool:
        return self.lead(daily.pooled(self.rows), self.side, -self.design.limit) > Z

    def hangs_on_broken_rows(self) -> bool:
        unchecked = replace(self, broken_ratio=float("inf"))
        return OUTCOMES[unchecked.mechanism()][0] != OUTCOMES[self.mechanism()][0]

    def explanation(self) -> str:
        return " ".join([OUTCOMES[self.mechanism()][1], *self._steps()])

    def _steps(self) -> Iterator[str]:
        design, rows, primary, side = self.design, self.sound, self.primary, self.side
        allocations = daily.allocations(self.rows, design.splits)
        yield "Users: " + "; ".join(f"{name} has {found}" for name, found in allocations.items()) + "."
        for row in (row for row in self.rows if row not in rows):
            rates = " against ".join(f"{row.mean(primary.name, arm):.1%}" for arm in (0, 1))
            yield f"Day {row.day} of {row.segment} is broken ({rates}) and left out."
        if design.surge:
            yield f"The surge on days {design.surge[0]} and {design.surge[1]} lifts both arms, and stays in."
        totals = daily.pooled(self.rows)
        yield (
            f"The columns' totals give {self.change(totals, primary).value:+.2%} for {primary.name} and "
            f"{self.change(totals, side).value:+.2%} for {side.name}, but the arms hold different mixes of "
            f"days and segments. With each row weighted by its users, {primary.name} moves by "
            f"{self.change(rows, primary)}, and by {self.change(daily.late(rows), primary)} in days 8-14, "
            f"against a threshold of {primary.sign * design.threshold:+.0%}."
        )
        parts = (f"{self.change(own, primary)} for {name}" for name, own in daily.by_segment(rows).items())
        yield f"It moves by {' and '.join(parts)}."
        yield (
            f"The guardrail {side.name} moves by {self.change(rows, side)}, against a limit of "
            f"{-side.sign * design.limit:+.0%}."
        )
