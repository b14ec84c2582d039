"""What a raw contract defines, and what the verdicts' meanings then make of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bve_core.stats import Z
from bve_core.studies.ab import daily
from bve_core.studies.ab.daily import Change, DayRow
from bve_core.studies.ab.factory.domains import Metric
from bve_core.studies.ab.factory.raw.design import WEEK, Design
from bve_core.studies.ab.vocabulary import INVESTIGATE, NO_SHIP, SHIP

SKEWED, REPEATED, FILLED_IN = "srm", "logging_bug", "missing_data"
DEFINITIONS = (
    "Each user is in one row, assigned at random by that day's planned split, and n counts them. The "
    "guardrail is a measured sum over users, with sd_over_mean for one user. Both metrics are judged "
    "per user.",
    "The launch would be permanent and for both segments. Days 8-14 stand for what lasts, in every metric. "
    "Intervals are 95%. Traffic and baselines vary by day, as they do all year.",
)
OUTCOMES = {
    SKEWED: (INVESTIGATE, "One segment misses its planned split in each week, in opposite directions."),
    REPEATED: (INVESTIGATE, "One segment's test arm in days 8-14 is a copy, so what lasts was not measured."),
    FILLED_IN: (
        INVESTIGATE,
        "One segment's guardrail was filled in by formula in the test arm, not measured.",
    ),
    "guardrail_breach": (NO_SHIP, "In days 8-14, the guardrail's whole interval is past its limit."),
    "practically_small": (NO_SHIP, "The gain's whole interval is below the threshold."),
    "novelty_effect": (NO_SHIP, "The gain does not last: in days 8-14 its interval is below the threshold."),
    "none": (SHIP, "The data are sound, the gain clears the threshold and lasts, and the guardrail holds."),
}
# Far to either side of the usual cut-offs, which are 1.96 and 3.29.
_INTERVAL_Z, _SPLIT_Z = (1.0, 3.0), (2.0, 4.6)
_ODD_ROW_Z = 2.8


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
    weigh: daily.Weigh = daily.by_users

    @property
    def primary(self) -> Metric:
        return self.design.domain.counted

    @property
    def side(self) -> Metric:
        return self.design.domain.summed

    def change(self, rows: Sequence[DayRow], metric: Metric) -> Change:
        return daily.change(rows, metric.name, metric.sd_over_mean, self.weigh)

    def lead(self, rows: Sequence[DayRow], metric: Metric, line: float) -> float:
        """The standard errors by which the metric's gain lies above the line."""
        change = self.change(rows, metric)
        return (metric.sign * change.value - line) / change.se

    def flaws(self, split_z: float = 3.29) -> Iterator[tuple[str, str]]:
        """Each reason to distrust the table, with its evidence."""
        for name, own in daily.by_segment(self.rows).items():
            first, second = own[:WEEK], own[WEEK:]
            weeks = [daily.allocations(week, self.design.splits)[name] for week in (first, second)]
            if any(abs(week.z) > split_z for week in weeks):
                yield SKEWED, f"{name} has {weeks[0]} in days 1-7, and {weeks[1]} in days 8-14."
            arms = [(row.users[1], *(totals[1] for totals in row.totals.values())) for row in own]
            if arms[:WEEK] == arms[WEEK:]:
                yield REPEATED, f"In {name}, days 1 and 8 both read {arms[0]} in test, and so on to 7 and 14."
            multiples = {side / primary for _, primary, side in arms}
            if len(multiples) == 1:
                formula = (
                    f"{self.side.name}_test is exactly {multiples.pop():g} times {self.primary.name}_test"
                )
                yield FILLED_IN, f"In all {len(own)} rows of {name}, {formula}; control shows no such tie."

    def reading(self, z: float = Z) -> str | None:
        """What the figures say if they are trusted. None where they leave the verdict open."""
        parts = (self.rows, daily.late(self.rows))
        whole, late = (self.lead(part, self.primary, self.design.threshold) for part in parts)
        safety, late_safety = (self.lead(part, self.side, -self.design.limit) for part in parts)
        applies = {
            "guardrail_breach": late_safety < -z and late > z,
            "practically_small": max(whole, late) < -z and late_safety > z,
            "novelty_effect": late < -z and late_safety > z,
            "none": min(whole, late, safety, late_safety) > z,
        }
        return next((name for name, holds in applies.items() if holds), None)

    def mechanism(self) -> str:
        return next((name for name, _ in self.flaws()), self.reading() or "underpowered")

    def is_plainly(self, mechanism: str) -> bool:
        """No other cut-off or sound weights would change the answer, and chance has left no false alarm."""
        flaws = [mechanism] if OUTCOMES[mechanism][0] == INVESTIGATE else []
        reading = "none" if flaws else mechanism
        others = [replace(self, weigh=weigh) for weigh in (_mantel_haenszel, _inverse_variance)]
        return (
            all([name for name, _ in self.flaws(cut)] == flaws for cut in _SPLIT_Z)
            and all(self.reading(z) == reading for z in _INTERVAL_Z)
            and all(other.reading(z) == reading for other in others for z in (Z - 0.5, Z + 0.5))
            and all(self.lead(own, self.primary, 0) > -1 for own in self._segments_late())
            and (bool(flaws) or not self._has_odd_split())
        )

    def _segments_late(self) -> list[list[DayRow]]:
        return list(daily.by_segment(daily.late(self.rows)).values())

    def _has_odd_split(self) -> bool:
        splits = self.design.splits
        rows = (abs(daily.allocations([row], splits)[row.segment].z) for row in self.rows)
        segments = (abs(found.z) for found in daily.allocations(self.rows, splits).values())
        return max(rows) > _ODD_ROW_Z or max(segments) > _SPLIT_Z[0]

    def explanation(self) -> str:
        evidence = (text for _, text in self.flaws())
        return " ".join([OUTCOMES[self.mechanism()][1], *evidence, *self._steps()])

    def _steps(self) -> Iterator[str]:
        design, rows = self.design, self.rows
        allocations = daily.allocations(rows, design.splits)
        yield (
            "Over all days, " + "; ".join(f"{name} has {found}" for name, found in allocations.items()) + "."
        )
        first, last = design.surge
        yield f"The surge in {design.smaller} on days {first} and {last} lifts both arms, and is harmless."
        for metric, kind, line in (
            (self.primary, "threshold", design.threshold),
            (self.side, "limit", -design.limit),
        ):
            yield (
                f"With each row weighted by its users, {metric.name} moves by {self.change(rows, metric)}, "
                f"and by {self.change(daily.late(rows), metric)} in days 8-14, against a {kind} of "
                f"{metric.sign * line:+.0%}."
            )
