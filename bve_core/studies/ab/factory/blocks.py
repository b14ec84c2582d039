"""Optional rows in their innocent form. Twins use them as evidence, and other types as padding."""

import math
from dataclasses import replace

from bve_core.studies.ab.factory.draw import Draw, moved, with_segments
from bve_core.studies.ab.factory.plan import (
    ASSIGNED,
    PER_USER,
    Arm,
    Extremes,
    Period,
    Plan,
    Readings,
    Segment,
    scaled,
    week_spans,
)
from bve_core.studies.ab.factory.rows import Reading

BOTS = "users_flagged_as_bots"
MISSING = "users_missing_outcome"
EXPOSED = "users_saw_change"
REACHED = "users_triggered"
EVENTS = "events_logged"
UNIQUE_EVENTS = "unique_event_ids"
HOLDOUT = "untreated_isolated_holdout"
NO_WIN = (Reading.FLAT, Reading.OPEN)


def _part_readings(plan: Plan) -> Readings:
    """What a segment or early period may read as without telling another story than the total."""
    if plan.is_plain_win:
        return Reading.CLEAR, Reading.MARGINAL
    return {
        Reading.FLAT: NO_WIN,
        Reading.OPEN: (Reading.OPEN,),
        Reading.SMALL: (Reading.SMALL, Reading.MARGINAL),
        Reading.LOSS: (Reading.LOSS, Reading.FLAT),
    }.get(plan.reads[0], (Reading.CLEAR, Reading.MARGINAL, Reading.OPEN))


def level_periods(draw: Draw, plan: Plan, rows: int = 3) -> Plan:
    *early, last = week_spans(plan.days, rows)
    parts = _part_readings(plan)
    early_reads = (Reading.CLEAR,) if plan.during_event else parts
    # Early noise leans low, so that a level effect never looks like a fading one.
    periods = [
        Period(*span, plan.gain + draw.rng.uniform(-0.6, 0.25) * plan.se, early_reads) for span in early
    ]
    return replace(plan, periods=(*periods, Period(*last, plan.gain, plan.reads)))


def agreeing_segments(draw: Draw, plan: Plan) -> Plan:
    share = draw.rng.uniform(0.38, 0.62)
    first, second = draw.two_segments(plan, share)
    gap, reads = draw.rng.uniform(-1.4, 1.4) * plan.se, _part_readings(plan)
    first = moved(first, plan.gain + gap * (1 - share), *reads)
    return with_segments(plan, first, moved(second, plan.gain - gap * share, *reads), reads=plan.reads)


def lagging_segment(draw: Draw, plan: Plan) -> Plan:
    """The smaller segment points the wrong way, by well under what chance gives."""
    share = draw.rng.uniform(0.72, 0.8)
    large, small = draw.two_segments(plan, share)
    small = moved(small, -draw.rng.uniform(0.4, 1.1) * plan.se_of(small.users), *NO_WIN)
    return with_segments(plan, making_up(large, small, plan.gain), small, reads=plan.reads)


def making_up(winner: Segment, other: Segment, total_gain: float) -> Segment:
    """The winner, with the gain that brings both segments to this total."""
    weight, other_weight = (sum(part.users) * part.level for part in (winner, other))
    return moved(winner, total_gain + (total_gain - other.gain) * other_weight / weight, Reading.CLEAR)


def losing_rivals(draw: Draw, plan: Plan, count: int) -> Plan:
    size = sum(plan.users) / 2
    rivals = tuple(
        Arm(
            f"test_{letter}",
            round(size + draw.rng.uniform(-0.6, 0.6) * math.sqrt(size)),
            draw.rng.uniform(-0.8, 1.4) * plan.se,
            NO_WIN,
        )
        for letter in "bcd"[:count]
    )
    return replace(plan, rivals=rivals, ratio=(1,) * (count + 2))


def matching_holdout(draw: Draw, plan: Plan) -> Plan:
    users = round(plan.users[0] * draw.rng.uniform(0.7, 0.95))
    return replace(plan, holdout=Arm(HOLDOUT, users, draw.rng.uniform(-0.7, 0.15) * plan.se, (Reading.FLAT,)))


def balanced_extremes(draw: Draw, plan: Plan) -> Plan:
    share = draw.rng.uniform(14, 22) / sum(plan.users)
    users = scaled(plan.users, share, share * draw.rng.uniform(0.88, 1.12))
    # They make up a tenth of the variance at most.
    times_mean = 1 + plan.cv * min(math.sqrt(0.1 / share), draw.rng.uniform(20, 35))
    return replace(plan, extremes=Extremes(users, times_mean, (Reading.CLEAR,)))


def few_bots(draw: Draw, plan: Plan) -> Plan:
    return plan.counting(BOTS, draw.near_equal(plan.assigned, draw.rng.uniform(0.003, 0.008)))


def few_missing(draw: Draw, plan: Plan) -> Plan:
    missing = draw.near_equal(plan.users, draw.rng.uniform(0.003, 0.008))
    assigned = (plan.users[0] + missing[0], plan.users[1] + missing[1])
    return plan.counting(ASSIGNED, assigned).counting(MISSING, missing)


def unexposed_control(draw: Draw, plan: Plan) -> Plan:
    return plan.counting(EXPOSED, scaled(plan.assigned, draw.rng.choice((0, 0.0004, 0.001)), 1))


def nearly_all_triggered(draw: Draw, plan: Plan) -> Plan:
    share = draw.rng.uniform(0.985, 0.997)
    return plan.counting(REACHED, scaled(plan.assigned, share, share + draw.rng.uniform(-0.0002, 0.0002)))


def logged_events(
    draw: Draw, plan: Plan, excess: tuple[float, float] = (0, 0), repeats: float | None = None
) -> Plan:
    """Both arms repeat a few events; `excess` is added to each arm's events per unique id."""
    per_user, repeats = draw.rng.uniform(3, 9), repeats or draw.rng.uniform(1.001, 1.015)
    # Real events follow the part of the effect that repeats do not explain.
    effect = plan.primary.sign * plan.gain if plan.kind == PER_USER else 0
    change = (1 + effect) * (1 + excess[0]) / (1 + excess[1])
    unique = scaled(plan.users, per_user, per_user * change)
    logged = scaled(unique, repeats + excess[0], repeats + excess[1] + draw.rng.uniform(-0.0005, 0.0005))
    return plan.counting(EVENTS, logged).counting(UNIQUE_EVENTS, unique)
