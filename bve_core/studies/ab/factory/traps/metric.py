"""Traps in what was measured."""

import math
from dataclasses import replace

from bve_core.studies.ab.factory import blocks
from bve_core.studies.ab.factory.draw import Draw
from bve_core.studies.ab.factory.pair import Pair, TrapType
from bve_core.studies.ab.factory.plan import ASSIGNED, TRIGGERED, Side, scaled
from bve_core.studies.ab.factory.rows import Reading
from bve_core.studies.ab.vocabulary import INVESTIGATE, NO_SHIP


def bad_oec(draw: Draw) -> Pair:
    goal = draw.domain.value
    plan = draw.winner(replace(draw.blank(), primary=draw.domain.proxy))
    return Pair(
        replace(plan, goal=Side(goal, -draw.margin() - 0.3)),
        replace(plan, goal=Side(goal, draw.rng.uniform(3.5, 6))),
        lambda table: (
            f"The business goal, {goal.name}, should go {goal.direction}; "
            f"it moves by {table.sides[goal.name]}."
        ),
        "The primary is only a proxy, and it wins at the goal's expense.",
        "The proxy and the goal improve together.",
    )


def longterm_value(draw: Draw) -> Pair:
    metric = draw.domain.long_goal
    plan = replace(draw.winner(draw.blank()), goal=Side(metric, draw.rng.uniform(2.8, 5)))
    return Pair(
        replace(plan, followup_days=round(draw.between((0, 0), (42, 50), (50, 65)))),
        replace(plan, followup_days=metric.needs_days + draw.rng.randint(0, 14)),
        lambda table: (
            f"The business goal, {metric.name}, needs {metric.needs_days} days and shows "
            f"{table.sides[metric.name]} after {table.plan.followup}."
        ),
        "No user is old enough for that value to be final.",
        "It has matured and is unharmed.",
        avoid=("followup",),
    )


def dilution(draw: Draw) -> Pair:
    plan = draw.sized_for_flat(
        replace(draw.blank((0.05, 0.06, 0.08)), threshold_on_triggered=True), (0.22, 0.28)
    )
    share = draw.between((0.03, 0.05), (0.05, 0.08), (0.09, 0.14))
    assigned = draw.arms(sum(plan.users) / share, plan.ratio)
    triggered = scaled(assigned, share, share * (1 + draw.rng.uniform(-0.8, 0.8) * plan.se / plan.cv))
    plan = plan.counting(ASSIGNED, assigned).counting(blocks.REACHED, triggered)
    everyone = replace(plan, users=assigned)
    trap = replace(everyone, gain=draw.rng.uniform(0.3, 1.4) * everyone.se, reads=(Reading.FLAT,))
    twin = draw.flat(replace(plan, users=triggered, analysed=TRIGGERED))
    return Pair(
        trap,
        twin,
        lambda table: (
            f"The threshold applies to the {share:.1%} of users who were triggered, and the result covers "
            f"{sum(table.overall.n):,} of {sum(assigned):,} users."
        ),
        f"Divided by {share:.3f}, its interval holds both zero and the threshold.",
        "Those are the triggered users, so nothing is diluted.",
        trap_holds=lambda table: table.overall.bounds[1] / share > 1.25 * plan.threshold,
        avoid=("exposed",),
    )


def twyman(draw: Draw) -> Pair:
    twin = draw.winner(draw.blank((0.015, 0.02, 0.025, 0.03)))
    best = max(0.05, math.ceil(twin.gain * draw.rng.uniform(115, 140)) / 100)
    twin = replace(twin, largest_past_gain=best)
    return Pair(
        replace(twin, gain=best * draw.between((5, 6), (4, 5), (3.2, 3.8))),
        twin,
        lambda table: (
            f"The best earlier experiment gained {best:.0%}; this one gains {table.overall.gain:.1%}."
        ),
        "An effect so far beyond experience is more often an error than a discovery.",
        "That is within experience.",
        # A second metric that moved as far would vouch for the result.
        avoid=("followup", "events"),
    )


TYPES = (
    TrapType(bad_oec, NO_SHIP, "a bad evaluation criterion: the primary may win at the goal's expense"),
    TrapType(longterm_value, INVESTIGATE, "that the long-term value metric has not matured"),
    TrapType(dilution, INVESTIGATE, "dilution by users who were never triggered"),
    TrapType(twyman, INVESTIGATE, "a result too good to be true (Twyman's law)"),
)
