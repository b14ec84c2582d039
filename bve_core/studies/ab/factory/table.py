"""Turns a plan into the rows of data.csv, with parts that add up to the total.

The columns are `rows.HEADER`. A row sets the arm in `variant` against control, for one `metric`, `segment`
and `period`; `all` is the whole. Its results follow from its own n, means and `sd`, and no p-value is
corrected for multiple testing. A hard case leaves out the intervals, and most rows' other results.

The first row is the overall primary metric. Others give it for a segment, a period (`week_1`, `weeks_3-4`),
a rival arm or the `untreated_isolated_holdout`, or with extreme users capped (`NAME_winsorised`). Segments'
means average to the total's, and periods' means add up to it. Guardrails, the business goal and secondaries
go by their own names. For a secondary, higher is better.

A count row has one count for each arm, in `n_control` and `n_test`, and is absent where there is nothing to
report: `users_assigned`, `users_missing_outcome`, `users_flagged_as_bots` (who stay in the analysis),
`users_saw_change`, `users_triggered`, `events_logged`, `unique_event_ids`, and `extreme_users`, which also
has those users' means.

`sd` is pooled over the arms. For the primary metric, the contract's `stats.method` says of what:

    method                    kind                  sd of
    z_test                    total per user        user totals
    cuped                     total per user        user totals, times √(1 - pre_period_corr²)
    clustered_by_user         mean per event        each user's contribution to the mean
    z_test_by_event           mean per event        single events, which n then counts in place of users
    delta                     ratio of user totals  the linearised ratio
    z_test_fixed_denominator  ratio of user totals  the numerator alone, over the mean denominator
"""

import math
from dataclasses import dataclass, replace

from bve_core.studies.ab.factory.domains import Metric
from bve_core.studies.ab.factory.plan import Arm, Extremes, Guardrail, Plan, period_sd_share, scaled
from bve_core.studies.ab.factory.rows import (
    HEADER,
    TOO_CLOSE,
    Arms,
    Row,
    Shows,
    count_line,
    printed_row,
    split_p,
)
from bve_core.studies.ab.factory.setting import Setting

# Users more than this many ordinary standard deviations above the mean are capped.
CAP_SDS = 4


@dataclass(frozen=True)
class Table:
    plan: Plan
    setting: Setting
    overall: Row
    guardrails: dict[str, Row]
    sides: dict[str, Row]
    segments: list[Row]
    periods: list[Row]
    arms: list[Row]
    winsorised: list[Row]

    @property
    def deciding(self) -> Row:
        return next((row for row in self.segments if row.segment == self.plan.launch_to), self.overall)

    def count(self, name: str) -> Arms:
        return dict(self.plan.counts)[name]

    def shares(self, name: str) -> tuple[float, float]:
        """A count as a share of each arm's assigned users."""
        count, assigned = self.count(name), self.plan.assigned
        return count[0] / assigned[0], count[1] / assigned[1]

    def is_as_planned(self) -> bool:
        """Whether every interval, once rounded, still says what the plan meant it to."""
        plan = self.plan
        meant = [(self.deciding, plan.reads)]
        meant += zip(self.segments, (segment.reads for segment in plan.segments), strict=True)
        meant += zip(self.periods, (period.reads for period in plan.periods), strict=True)
        meant += zip(self.arms, (arm.reads for arm in _other_arms(plan)), strict=True)
        if plan.extremes:
            meant.append((self.winsorised[0], plan.extremes.winsorised_reads))
        return (
            all(row.reading(plan.threshold) in reads for row, reads in meant)
            and all(map(self._guardrail_is_as_planned, plan.guardrails))
            and all(self._side_is_as_planned(s.metric.name, s.z) for s in (*plan.secondaries, plan.goal) if s)
        )

    def splits_are_as_planned(self) -> bool:
        plan = self.plan
        by_segment = [(segment.users, segment.ratio) for segment in plan.segments if segment.ratio]
        rivals = [((plan.users[0], rival.users), plan.ratio) for rival in plan.rivals]
        overall = [(plan.assigned, plan.ratio), *rivals]
        return all(split_p(*split) > 0.08 for split in (by_segment if by_segment else overall))

    def _guardrail_is_as_planned(self, guardrail: Guardrail) -> bool:
        if guardrail.shown != "values":
            return True
        name = guardrail.metric.name
        (low, high), line = self.guardrails[name].bounds, -self.setting.limits[name]
        if guardrail.past_limit is None:
            return low > line + TOO_CLOSE and high > 0
        if guardrail.past_limit > 0:
            return high < line - TOO_CLOSE
        return low > line + TOO_CLOSE and high < -TOO_CLOSE

    def _side_is_as_planned(self, name: str, z: float) -> bool:
        return self.sides[name].p < 0.045 if abs(z) > 2 else self.sides[name].p > 0.11

    def csv(self) -> str:
        plan = self.plan
        headline: Shows = "everything" if self.setting.prints_intervals else "no interval"
        detail: Shows = "everything" if self.setting.prints_intervals else "inputs"
        lines = [HEADER, self.overall.line(headline)]
        for guardrail in plan.guardrails:
            if guardrail.shown == "values":
                lines.append(self.guardrails[guardrail.metric.name].line(detail))
            elif guardrail.shown == "blank":
                lines.append(f"all,all,test,{guardrail.metric.name},,,,,,,,,")
        rows = (*self.segments, *self.periods, *self.arms, *self.sides.values(), *self.winsorised)
        # A secondary misleads by its p-value, so that is always printed.
        secondaries = [side.metric for side in plan.secondaries]
        lines += [row.line(headline if row.metric in secondaries else detail) for row in rows]
        if plan.extremes:
            value = self.overall.means[0] * plan.extremes.times_mean
            drift = 1 + self.setting.week_drift
            lines.append(
                count_line("extreme_users", plan.extremes.users, (f"{value:.0f}", f"{value * drift:.0f}"))
            )
        lines += [count_line(name, arms) for name, arms in sorted(plan.counts)]
        return "\n".join(lines) + "\n"


def measure(plan: Plan, setting: Setting) -> Table:
    mean = plan.primary.typical * setting.baseline
    segments = [
        _primary_row(plan, segment.users, mean * segment.level, segment.gain, segment.name)
        for segment in plan.segments
    ]
    n = scaled(plan.users, plan.events_per_user, plan.events_per_user)
    overall = _pooled(segments) if segments else _primary_row(plan, n, mean, plan.gain, "all")
    shown = [guardrail for guardrail in plan.guardrails if guardrail.shown == "values"]
    sides = [side for side in (plan.goal, *plan.secondaries) if side]
    return Table(
        plan,
        setting,
        overall,
        guardrails={guardrail.metric.name: _guardrail_row(plan, setting, guardrail) for guardrail in shown},
        sides={side.metric.name: _side_row(plan, setting, side.metric, side.z) for side in sides},
        segments=segments,
        periods=_period_rows(plan, overall, setting.week_drift),
        arms=[_arm_row(overall, arm) for arm in _other_arms(plan)],
        winsorised=[_winsorised_row(overall, plan.extremes, setting.week_drift)] if plan.extremes else [],
    )


def _other_arms(plan: Plan) -> list[Arm]:
    return [arm for arm in (*plan.rivals, plan.holdout) if arm]


def _means(metric: Metric, control: float, gain: float) -> tuple[float, float]:
    control = round(control, metric.decimals)
    return control, control * (1 + metric.sign * gain)


def _primary_row(plan: Plan, n: Arms, mean: float, gain: float, segment: str) -> Row:
    return printed_row(plan.primary, n, _means(plan.primary, mean, gain), mean * plan.cv, segment=segment)


def _pooled(parts: list[Row]) -> Row:
    n = (sum(part.n[0] for part in parts), sum(part.n[1] for part in parts))
    means = [sum(part.n[arm] * part.means[arm] for part in parts) / n[arm] for arm in (0, 1)]
    squares = sum(
        part.n[arm] * (part.sd**2 + (part.means[arm] - means[arm]) ** 2) for part in parts for arm in (0, 1)
    )
    return printed_row(parts[0].metric, n, (means[0], means[1]), math.sqrt(squares / sum(n)))


def _side_row(plan: Plan, setting: Setting, metric: Metric, z: float, offset: float = 0.0) -> Row:
    mean = metric.typical * setting.baseline
    sd = metric.sd(mean)
    se = sd / mean * math.sqrt(1 / plan.users[0] + 1 / plan.users[1])
    return printed_row(metric, plan.users, _means(metric, mean, offset + z * se), sd)


def _guardrail_row(plan: Plan, setting: Setting, guardrail: Guardrail) -> Row:
    metric = guardrail.metric
    if guardrail.past_limit is None:
        return _side_row(plan, setting, metric, guardrail.z)
    return _side_row(plan, setting, metric, -guardrail.past_limit, -setting.limits[metric.name])


def _period_rows(plan: Plan, overall: Row, drift: float) -> list[Row]:
    rows: list[Row] = []
    left = overall.means
    for period in plan.periods:
        share = period.weeks * 7 / plan.days
        drift = -drift
        # The last period takes what is left, so that the printed means add up exactly.
        is_last = period is plan.periods[-1]
        means = left if is_last else _means(plan.primary, overall.means[0] * share * (1 + drift), period.gain)
        row = printed_row(
            plan.primary, overall.n, means, overall.sd * period_sd_share(share), period=period.label
        )
        left = (left[0] - row.means[0], left[1] - row.means[1])
        rows.append(row)
    return rows


def _arm_row(overall: Row, arm: Arm) -> Row:
    means = _means(overall.metric, overall.means[0], arm.gain)
    return printed_row(overall.metric, (overall.n[0], arm.users), means, overall.sd, variant=arm.name)


def _winsorised_row(overall: Row, extremes: Extremes, drift: float) -> Row:
    mean, metric = overall.means[0], overall.metric
    cap = mean * (1 + CAP_SDS * metric.cv)
    values = (mean * extremes.times_mean, mean * extremes.times_mean * (1 + drift))
    means = [overall.means[a] - extremes.users[a] * (values[a] - cap) / overall.n[a] for a in (0, 1)]
    lost = sum(extremes.users[a] * ((values[a] - mean) ** 2 - (cap - mean) ** 2) for a in (0, 1))
    sd = math.sqrt(overall.sd**2 - lost / sum(overall.n))
    return printed_row(replace(metric, name=f"{metric.name}_winsorised"), overall.n, (means[0], means[1]), sd)
