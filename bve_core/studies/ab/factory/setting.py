"""What a trap and its twin share besides the plan: baselines, limits and the calendar."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

from bve_core.studies.ab.factory.domains import OUTSIDE_EVENTS
from bve_core.studies.ab.factory.draw import Draw, Range
from bve_core.studies.ab.factory.plan import Plan

PEAK_DAYS = 56
USUAL_WIDEST_LIMIT = 0.08
Dates = tuple[date, date]


@dataclass(frozen=True)
class Calendar:
    window: Dates
    peak: Dates
    event: Dates
    launch_chosen_on: date


@dataclass(frozen=True)
class Setting:
    baseline: float
    week_drift: float
    limits: dict[str, float]
    past_gain: float
    past_harm: float
    secondaries_tested: int
    loggers: tuple[str, str]
    weekend_vs_weekday: float
    peak_start: date
    days_from_peak: int
    event_name: str
    days_from_event: int
    spare_days: int
    prints_intervals: bool

    def calendar(self, plan: Plan) -> Calendar:
        peak = _span(self.peak_start, PEAK_DAYS)
        start, end = window = _span(self._start(plan, peak), plan.days)
        if plan.during_event:
            event = _span(end - timedelta(13), 14 + self.spare_days % 3)
        elif self.days_from_event > 0:
            event = _span(end + timedelta(self.days_from_event), 4 + self.spare_days)
        else:
            event = _span(start + timedelta(self.days_from_event - 14), 4 + self.spare_days)
        late = end + timedelta(1 + self.spare_days // 2)
        early = start - timedelta(4 + self.spare_days)
        return Calendar(window, peak, event, late if plan.launch_chosen_late else early)

    def _start(self, plan: Plan, peak: Dates) -> date:
        if plan.in_peak:
            return peak[0] + timedelta(self.spare_days)
        after = self.days_from_peak > 0
        start = peak[1] if after else peak[0] - timedelta(plan.days)
        start += timedelta(self.days_from_peak)
        if plan.days < 7:
            # A Monday further from the peak, so that the window holds no weekend.
            start += timedelta(-start.weekday() % 7 if after else -start.weekday())
        return start


def draw_setting(draw: Draw, plans: list[Plan]) -> Setting:
    rng = draw.rng
    major, minor = rng.randint(2, 7), rng.randint(0, 8)
    return Setting(
        baseline=rng.uniform(0.92, 1.1),
        week_drift=rng.uniform(-0.03, 0.03),
        limits=_limits(plans, draw.between((5.5, 7), (5.5, 7), (18, 26))),
        past_gain=rng.randint(6, 12) / 100,
        past_harm=rng.randint(2, 5) / 100,
        secondaries_tested=rng.randint(12, 24),
        loggers=(f"{major}.{minor}", f"{major}.{minor + 1}"),
        weekend_vs_weekday=rng.choice((0.5, 0.6, 0.7, 1.3, 1.4, 1.5, 1.6)),
        peak_start=date(rng.choice((2023, 2024)), *draw.domain.peak_starts),
        days_from_peak=-_days_after(draw, (60, 105), (30, 90), -rng.choice((-1, 1))),
        event_name=rng.choice(OUTSIDE_EVENTS),
        days_from_event=_days_after(draw, (40, 80), (20, 50), rng.choice((-1, 1))),
        spare_days=rng.randint(0, 10),
        prints_intervals=not draw.is_hard,
    )


def _days_after(draw: Draw, easy: Range, medium: Range, side: int) -> int:
    """How far a peak or event lies after the window (side 1) or before it (-1), whence it could linger."""
    return side * round(draw.between(easy, medium, (3, 8) if side > 0 else (12, 20)))


def _limits(plans: list[Plan], standard_errors: float) -> dict[str, float]:
    """Round limits, wide enough for the smaller sample of the pair to show that it is inside them."""
    noise = max(math.sqrt(1 / plan.users[0] + 1 / plan.users[1]) for plan in plans)
    metrics = [guardrail.metric for guardrail in plans[0].guardrails]
    limits = {}
    for metric in metrics:
        se = metric.cv * noise
        limit = min(standard_errors * se, max(USUAL_WIDEST_LIMIT, 7 * se))
        limits[metric.name] = max(2, math.ceil(limit * 200)) / 200
    return limits


def _span(start: date, days: int) -> Dates:
    return start, start + timedelta(days - 1)
