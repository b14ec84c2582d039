"""Fills every table of a difficulty to the same length with harmless rows, and adds false alarms.

A trap and its twin get the same blocks from the same random numbers, so their shapes stay equal.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from bve_core.studies.ab.factory import blocks
from bve_core.studies.ab.factory.domains import LONG_GUARDRAIL, SECONDARIES
from bve_core.studies.ab.factory.draw import Draw
from bve_core.studies.ab.factory.pair import Pair
from bve_core.studies.ab.factory.plan import (
    ALL_ENROLLED,
    ASSIGNED,
    EVEN,
    EVERYONE,
    PER_USER,
    Guardrail,
    Plan,
    Side,
)


@dataclass(frozen=True)
class Block:
    name: str
    weight: float
    add: Callable[[Draw, Plan], Plan]
    fits: Callable[[Plan], bool]
    comparisons: int = 0
    counts: int = 0


def pad(draw: Draw, pair: Pair) -> list[Plan]:
    comparisons, counts = draw.pick((5, 2), (6, 2), (7, 4))
    plans = pair.plans
    choices = (*_ROWS, _LAGGING_SEGMENT) if draw.is_hard else _ROWS
    for block in sorted(choices, key=lambda block: draw.rng.expovariate(block.weight)):
        has_room = (
            plans[0].comparison_rows + block.comparisons <= comparisons
            and plans[0].count_rows + block.counts <= counts
        )
        if has_room:
            plans = _add(draw, block, plans, pair.avoid)
    while plans[0].comparison_rows < comparisons:
        plans = _add(draw, _SECONDARY, plans, ())
    for alarm in (*_FALSE_ALARMS, _FURTHER_DIP) if draw.is_hard else _FALSE_ALARMS:
        if draw.rng.random() < alarm.weight * draw.pick(0.2, 0.6, 1):
            plans = _add(draw, alarm, plans, pair.avoid)
    return plans if plans[0].count_rows == counts else []


def _add(draw: Draw, block: Block, plans: list[Plan], avoid: tuple[str, ...]) -> list[Plan]:
    if block.name in avoid or not all(map(block.fits, plans)):
        return plans
    seed = draw.rng.getrandbits(32)
    return [block.add(Draw(Random(seed), draw.domain, draw.difficulty), plan) for plan in plans]


def _lacks(*names: str) -> Callable[[Plan], bool]:
    return lambda plan: plan.analysed == ALL_ENROLLED and not any(name in names for name, _ in plan.counts)


def _has_weeks(plan: Plan) -> bool:
    return plan.kind == PER_USER and plan.days >= 28 and not plan.periods


def _secondary(draw: Draw, plan: Plan) -> Plan:
    shown = [side.metric for side in plan.secondaries]
    metric = draw.rng.choice([metric for metric in SECONDARIES if metric not in shown])
    return replace(plan, secondaries=(*plan.secondaries, Side(metric, draw.quiet_z())))


def _second_guardrail(draw: Draw, plan: Plan) -> Plan:
    declared = [guardrail.metric for guardrail in plan.guardrails]
    metric = next(metric for metric in plan.domain.guardrails if metric not in declared)
    return _with_guardrail(draw, plan, Guardrail(metric, draw.quiet_z()))


def _matured_guardrail(draw: Draw, plan: Plan) -> Plan:
    followup = max(plan.followup, LONG_GUARDRAIL.needs_days + draw.rng.randint(0, 14))
    return _with_guardrail(
        draw, replace(plan, followup_days=followup), Guardrail(LONG_GUARDRAIL, draw.quiet_z())
    )


def _with_guardrail(draw: Draw, plan: Plan, guardrail: Guardrail) -> Plan:
    guardrails = list(plan.guardrails)
    guardrails.insert(draw.rng.randint(0, len(guardrails)), guardrail)
    return replace(plan, guardrails=tuple(guardrails))


def _matured_goal(draw: Draw, plan: Plan) -> Plan:
    goal = Side(plan.domain.long_goal, plan.gain / plan.se * draw.rng.uniform(0.8, 1))
    return replace(plan, goal=goal, followup_days=goal.metric.needs_days + draw.rng.randint(0, 14))


def _guardrail_dip(draw: Draw, plan: Plan) -> Plan:
    """The first quiet guardrail worsens, and stays inside its limit."""
    quiet = next(filter(_can_dip, plan.guardrails))
    dip = replace(quiet, past_limit=-draw.rng.uniform(2.3, 3))
    return replace(plan, guardrails=tuple(dip if each is quiet else each for each in plan.guardrails))


def _can_dip(guardrail: Guardrail) -> bool:
    return guardrail.past_limit is None and guardrail.metric != LONG_GUARDRAIL


def _unlucky_secondary(draw: Draw, plan: Plan) -> Plan:
    """One dip among a dozen or more secondaries, no larger than chance gives."""
    *others, last = plan.secondaries
    return replace(plan, secondaries=(*others, replace(last, z=-draw.rng.uniform(2.05, 2.3))))


def _narrow_launch(draw: Draw, plan: Plan) -> Plan:
    return replace(plan, enrolled=plan.domain.narrow_group, launch_to=plan.domain.narrow_group)


_SECONDARY = Block("secondary", 0.7, _secondary, lambda plan: True, comparisons=1)
_LAGGING_SEGMENT = Block(
    "segments",
    3,
    blocks.lagging_segment,
    # In a noisier test, a segment's chance dip would be large enough to worry about.
    lambda plan: plan.is_plain_win and not plan.segments and plan.se < 0.31 * plan.threshold,
    comparisons=2,
)
_ROWS = (
    _SECONDARY,
    Block("periods", 4, blocks.level_periods, _has_weeks, comparisons=3),
    Block(
        "periods",
        0.7,
        lambda draw, plan: blocks.level_periods(draw, replace(plan, during_event=True), rows=2),
        lambda plan: _has_weeks(plan) and plan.is_plain_win,
        comparisons=2,
    ),
    Block("segments", 3, blocks.agreeing_segments, lambda plan: not plan.segments, comparisons=2),
    Block("guardrail", 1, _second_guardrail, lambda plan: True, comparisons=1),
    Block("followup", 0.8, _matured_guardrail, lambda plan: plan.days >= 28, comparisons=1),
    Block("followup", 0.5, _matured_goal, lambda plan: plan.is_plain_win and not plan.goal, comparisons=1),
    Block(
        "holdout",
        0.5,
        blocks.matching_holdout,
        lambda plan: plan.is_plain_win and not plan.holdout and plan.se < 0.35 * plan.threshold,
        comparisons=1,
    ),
    Block(
        "rival",
        0.5,
        lambda draw, plan: blocks.losing_rivals(draw, plan, 1),
        # The candidate still clears the threshold under a Bonferroni interval for two arms.
        lambda plan: plan.is_plain_win and plan.ratio == EVEN and plan.gain > plan.threshold + 2.5 * plan.se,
        comparisons=1,
    ),
    Block(
        "extremes",
        0.7,
        blocks.balanced_extremes,
        lambda plan: plan.is_plain_win and plan.method == "z_test" and not plan.extremes,
        comparisons=1,
        counts=1,
    ),
    Block(
        "assigned", 0.5, lambda draw, plan: plan.counting(ASSIGNED, plan.users), _lacks(ASSIGNED), counts=1
    ),
    Block(
        "missing",
        1,
        blocks.few_missing,
        # It changes the assigned count, which the other user counts are shares of.
        _lacks(ASSIGNED, blocks.EXPOSED, blocks.REACHED),
        counts=2,
    ),
    Block("bots", 1, blocks.few_bots, lambda plan: blocks.BOTS not in dict(plan.counts), counts=1),
    Block(
        "exposed", 1, blocks.unexposed_control, lambda plan: blocks.EXPOSED not in dict(plan.counts), counts=1
    ),
    Block("triggered", 0.5, blocks.nearly_all_triggered, _lacks(blocks.REACHED), counts=1),
    Block("events", 1, blocks.logged_events, lambda plan: blocks.EVENTS not in dict(plan.counts), counts=2),
)
# Here the weight is the chance at the hard level.
_FURTHER_DIP = Block("dip", 0.6, _guardrail_dip, lambda plan: any(map(_can_dip, plan.guardrails)))
_FALSE_ALARMS = (
    Block("secondary", 0.5, _unlucky_secondary, lambda plan: plan.is_plain_win and bool(plan.secondaries)),
    Block(
        "dip",
        0.4,
        _guardrail_dip,
        lambda plan: (
            all(guardrail.past_limit is None for guardrail in plan.guardrails)
            and _can_dip(plan.guardrails[0])
        ),
    ),
    Block(
        "looks",
        0.35,
        lambda draw, plan: replace(plan, looks=draw.rng.randint(2, 5)),
        lambda plan: plan.looks == 1 and plan.days >= 28 and plan.gain > 4 * plan.se,
    ),
    Block(
        "logger",
        0.4,
        lambda draw, plan: replace(plan, new_logger=(True, True)),
        lambda plan: not any(plan.new_logger),
    ),
    Block(
        "narrow",
        0.15,
        _narrow_launch,
        lambda plan: (
            plan.enrolled == plan.launch_to == EVERYONE
            and plan.analysed == ALL_ENROLLED
            and not plan.segments
        ),
    ),
)
