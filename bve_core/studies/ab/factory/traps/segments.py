"""Traps in whom the result holds for."""

import math
from dataclasses import replace

from bve_core.studies.ab.factory.blocks import making_up
from bve_core.studies.ab.factory.draw import Draw, moved, with_segments
from bve_core.studies.ab.factory.pair import Pair, TrapType
from bve_core.studies.ab.factory.rows import Reading, p_text, two_sided_p
from bve_core.studies.ab.factory.table import Table
from bve_core.studies.ab.vocabulary import INVESTIGATE, NO_SHIP

# These blocks describe the total, which is not what a case about segments turns on.
WHOLE_POPULATION_BLOCKS = ("periods", "holdout", "rival", "extremes", "followup", "events", "looks")
_CLEAR = (Reading.CLEAR,)


def _by_segment(table: Table) -> str:
    return "By segment: " + "; ".join(f"{row.segment} {row}" for row in table.segments) + "."


def _interaction_p(table: Table) -> float:
    first, second = table.segments
    return two_sided_p((first.effect - second.effect) / math.hypot(first.se, second.se))


def segment_conflict(draw: Draw) -> Pair:
    plan = draw.sized(draw.varied(), 0.15, 0.2)
    # Beyond the easy level the losing segment is the smaller, and a clear total hides it.
    parts = draw.two_segments(plan, draw.between((0.45, 0.55), (0.58, 0.68), (0.72, 0.8)))
    z = draw.between((6, 8), (3.2, 4.2), (2.3, 2.8))
    loser = moved(parts[1], -z * plan.se_of(parts[1].users), Reading.LOSS)
    # Any total but a flat or a clear one would be a second flaw.
    total = draw.flat(plan) if draw.difficulty == "easy" else draw.clear(plan)
    winner = making_up(parts[0], loser, total.gain)
    quiet = [moved(part, draw.rng.uniform(-0.8, 1) * plan.se_of(part.users), Reading.FLAT) for part in parts]
    return Pair(
        with_segments(plan, winner, loser, reads=total.reads),
        with_segments(plan, *quiet, reads=(Reading.FLAT,)),
        _by_segment,
        "One planned segment gains while the other is significantly harmed.",
        "Neither segment gains enough, and neither is harmed.",
        avoid=WHOLE_POPULATION_BLOCKS,
    )


def simpson_paradox(draw: Draw) -> Pair:
    plan = draw.sized(draw.blank((0.015, 0.02, 0.025)), 0.18, 0.24)
    major = draw.pick(80, 70, 65)
    ratios = ((major, 100 - major), (100 - major, major))
    first, second = (
        replace(part, ratio=ratio, users=draw.arms(sum(part.users), ratio))
        for part, ratio in zip(draw.two_segments(plan, 0.5), ratios, strict=True)
    )
    plan = replace(plan, users=(first.users[0] + second.users[0], first.users[1] + second.users[1]))
    se, sign, share = plan.se_of(first.users), plan.primary.sign, major / 100
    loss = (draw.margin() + 0.3) * se
    # The baseline gap at which the arms' different mixes turn that loss into a clear pooled gain.
    bias = (1 + sign * (plan.threshold + 4 * plan.se)) / (1 - sign * loss)
    gap = (share * bias - (1 - share)) / (share - (1 - share) * bias)
    parts = (replace(first, level=2 / (1 + gap)), replace(second, level=2 * gap / (1 + gap)))
    falling = [moved(part, -loss * draw.rng.uniform(0.95, 1.1), Reading.LOSS) for part in parts]
    rising = [moved(part, plan.threshold + draw.margin() * se, Reading.CLEAR) for part in parts]
    return Pair(
        with_segments(plan, *falling, reads=_CLEAR),
        with_segments(plan, *rising, reads=_CLEAR),
        lambda table: (
            f"The segments were split {major}:{100 - major} and {100 - major}:{major}. {_by_segment(table)}"
        ),
        "Both are harmed; the pooled gain comes from the arms' different mixes.",
        "The mix inflates the pooled figure, but each segment clears the threshold by itself.",
        avoid=(*WHOLE_POPULATION_BLOCKS, "missing"),
    )


def heterogeneity(draw: Draw) -> Pair:
    blank = replace(draw.blank(), needs_interaction=True)
    small, large = draw.sized(blank, 0.5, 0.7), draw.sized(blank, 0.16, 0.2)
    share = draw.rng.uniform(0.66, 0.76)
    chosen, other = draw.two_segments(small, share)
    chosen = moved(chosen, small.threshold + draw.rng.uniform(2.1, 2.5) * small.se_of(chosen.users), *_CLEAR)
    other = moved(
        other, draw.between((1.2, 1.8), (1.2, 1.8), (0.9, 1.3)) * small.se_of(other.users), Reading.OPEN
    )
    wins, flat = draw.two_segments(large, share)
    wins = replace(
        chosen,
        users=wins.users,
        gain=large.threshold + (draw.margin() + draw.pick(1, 1, 0)) * large.se_of(wins.users),
    )
    z = draw.between((-0.4, 0.6), (-0.4, 0.6), (0.6, 1.3))
    flat = moved(replace(other, users=flat.users), z * large.se_of(flat.users), Reading.FLAT)
    return Pair(
        with_segments(replace(small, launch_to=chosen.name), chosen, other, reads=_CLEAR),
        with_segments(replace(large, launch_to=chosen.name), wins, flat, reads=_CLEAR),
        lambda table: f"{_by_segment(table)} Their difference has p = {p_text(_interaction_p(table))}.",
        "The rule needs a significant interaction, and one segment being significant alone is not that.",
        "The interaction that the rule needs is there.",
        trap_holds=lambda table: _interaction_p(table) > 0.22,
        twin_holds=lambda table: _interaction_p(table) < 0.009,
        avoid=WHOLE_POPULATION_BLOCKS,
    )


def narrow_generalization(draw: Draw) -> Pair:
    group = draw.domain.narrow_group
    trap = replace(draw.winner(), enrolled=group)
    return Pair(
        trap,
        replace(trap, launch_to=group),
        lambda table: (
            f"The test enrolled {sum(table.plan.users):,} {group}, "
            f"and the launch is to {table.plan.launch_to}."
        ),
        "It says nothing about everyone else.",
        "The launch stays within the tested group.",
        # The usual segments make little sense inside a narrow group.
        avoid=("segments",),
    )


TYPES = (
    TrapType(segment_conflict, INVESTIGATE, "a conflict between the segments"),
    TrapType(simpson_paradox, NO_SHIP, "Simpson's paradox"),
    TrapType(heterogeneity, INVESTIGATE, "that the claimed heterogeneity between segments is unproven"),
    TrapType(narrow_generalization, INVESTIGATE, "a generalisation from too narrow a group"),
)
