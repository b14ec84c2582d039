"""Traps in how significance was reached, or missed."""

import math
from dataclasses import replace
from statistics import NormalDist

from bve_core.studies.ab.factory import blocks
from bve_core.studies.ab.factory.draw import Draw, moved, with_cuped, with_method, with_segments
from bve_core.studies.ab.factory.pair import Pair, TrapType
from bve_core.studies.ab.factory.plan import RATIO, Extremes, Plan
from bve_core.studies.ab.factory.rows import Z95, Reading, p_text
from bve_core.studies.ab.factory.table import CAP_SDS, Table
from bve_core.studies.ab.factory.traps.segments import WHOLE_POPULATION_BLOCKS
from bve_core.studies.ab.vocabulary import INVESTIGATE, NO_SHIP


def _surviving(draw: Draw, plan: Plan, alpha: float, usual_margin: float) -> Plan:
    """A gain that clears the threshold even by the wider interval of this stricter level."""
    if not draw.is_hard:
        return draw.clear(plan, least_margin=usual_margin)
    z = NormalDist().inv_cdf(1 - alpha / 2) + draw.rng.uniform(0.12, 0.3)
    return replace(plan, gain=plan.threshold + z * plan.se, reads=(Reading.CLEAR,))


def peeking(draw: Draw) -> Pair:
    cut_short, looks = draw.rng.choice((14, 21, 28)), draw.rng.randint(4, 9)
    trap = replace(draw.barely_significant(), days=28, days_cut_short=cut_short, looks=looks)
    boundary = draw.rng.choice((0.005, 0.008, 0.01))
    twin = _surviving(draw, replace(trap, boundary_p=boundary), boundary, 3.5)
    return Pair(
        trap,
        twin,
        lambda table: (
            f"The test stopped at look {looks}, on day 28 of {28 + cut_short}, "
            f"with p = {p_text(table.overall.p)}."
        ),
        "A fixed-horizon p-value so near 0.05 does not survive that many chances to stop.",
        f"The design was sequential, and its boundary of {twin.boundary_p} was crossed.",
        trap_holds=lambda table: 0.018 < table.overall.p < 0.046,
        avoid=("followup",),
    )


def multiple_comparisons(draw: Draw) -> Pair:
    lucky, *others = draw.secondaries(3)
    shown = [replace(lucky, z=draw.between((2.05, 2.25), (2.2, 2.45), (2.4, 2.65))), *others]
    draw.rng.shuffle(shown)
    plan = draw.sized_for_flat(replace(draw.varied(), secondaries=tuple(shown)))
    return Pair(
        draw.flat(plan),
        draw.clear(plan),
        lambda table: (
            f"Of {table.setting.secondaries_tested} secondaries, {lucky.metric.name} rises with "
            f"p = {p_text(table.sides[lucky.metric.name].p)}."
        ),
        "One such result is expected by chance, and the primary decides.",
        "The decision does not rest on it.",
    )


def winners_curse(draw: Draw) -> Pair:
    trap = blocks.losing_rivals(draw, draw.barely_significant(even=True), 3)
    return Pair(
        trap,
        _surviving(draw, trap, 0.05 / 4, 3.2),
        lambda table: (
            f"The best of 4 variants has p = {p_text(table.overall.p)}, or {p_text(4 * table.overall.p)} "
            "after a Bonferroni correction."
        ),
        "It is significant only because it was picked as the best.",
        "It survives the correction.",
        trap_holds=lambda table: 0.0202 < table.overall.p < 0.046,
    )


def harking(draw: Draw) -> Pair:
    plan = draw.sized(draw.blank((0.005, 0.01)), 1.2, 1.6)
    chosen, rest = draw.two_segments(plan, draw.rng.uniform(0.22, 0.3))
    se, examined = plan.se_of(chosen.users), draw.rng.randint(10, 16)
    rest = moved(rest, draw.rng.uniform(-0.3, 0.4) * plan.se_of(rest.users), Reading.OPEN, Reading.FLAT)
    plan, clear = replace(plan, launch_to=chosen.name), (Reading.CLEAR,)
    lucky = moved(chosen, draw.rng.uniform(2.35, 2.6) * se, *clear)
    trap = with_segments(plan, lucky, rest, reads=clear)
    trap = replace(trap, planned_segments=(), segments_examined=examined, launch_chosen_late=True)
    twin = with_segments(plan, moved(chosen, draw.rng.uniform(3.2, 3.8) * se, *clear), rest, reads=clear)

    def evidence(table: Table) -> str:
        calendar = table.setting.calendar(table.plan)
        return (
            f"The test ran from {calendar.window[0]} to {calendar.window[1]}, and the launch to "
            f"{chosen.name} users (p = {p_text(table.deciding.p)}) was chosen on {calendar.launch_chosen_on}."
        )

    return Pair(
        trap,
        twin,
        evidence,
        f"Picked afterwards from {examined} segments, it fails correction, and the total is inconclusive.",
        "That was the registered population.",
        trap_holds=lambda table: (
            table.deciding.p * examined > 0.09 and table.overall.reading(plan.threshold) is Reading.OPEN
        ),
        avoid=WHOLE_POPULATION_BLOCKS,
    )


def underpowered(draw: Draw) -> Pair:
    plan = draw.varied()
    trap = draw.open(draw.sized(plan, *draw.pick((1.0, 1.5), (0.6, 0.9), (0.3, 0.36))))
    if draw.is_hard:
        # The test looks well powered and its estimate is far short, yet the interval reaches the threshold.
        trap = replace(trap, gain=plan.threshold * draw.rng.uniform(1.09, 1.18) - Z95 * trap.se)
    return Pair(
        trap,
        draw.flat(draw.sized_for_flat(plan)),
        lambda table: f"{sum(table.plan.users):,} users give a standard error of {table.overall.se:.2%}.",
        "That is too few to tell no effect from one worth launching.",
        "That is enough to rule out a gain worth launching.",
        trap_holds=lambda table: table.overall.bounds[1] > 1.08 * plan.threshold,
    )


def heavy_tails(draw: Draw) -> Pair:
    plan = draw.blank((0.03, 0.04))
    arm = 1 if plan.primary.direction == "up" else 0
    plan = draw.sized(replace(plan, ratio=draw.lopsided_ratio(arm)) if draw.is_hard else plan, 0.42, 0.48)
    gain = plan.threshold * draw.rng.uniform(2.6, 3)
    few, many = draw.rng.randint(1, 2), draw.rng.randint(15, 20)
    if draw.is_hard:
        # The raw counts are alike, and the arms are not.
        few, many = draw.rng.randint(8, 10), draw.rng.randint(9, 12)
    users = (few, many) if arm else (many, few)
    imbalance = abs(users[1] / plan.users[1] - users[0] / plan.users[0])
    cap = 1 + CAP_SDS * plan.cv
    times_mean = cap + gain * draw.rng.uniform(0.76, 0.86) / imbalance
    added_variance = (few + many) * ((times_mean - 1) ** 2 - (cap - 1) ** 2) / sum(plan.users)
    trap = replace(
        plan,
        gain=gain,
        sd_factor=math.sqrt(1 + added_variance / plan.cv**2),
        extremes=Extremes(users, times_mean, (Reading.OPEN,)),
    )

    def evidence(table: Table) -> str:
        assert table.plan.extremes
        control, test = table.plan.extremes.users
        return (
            f"Control has {control} extreme users among {table.plan.users[0]:,} and test {test} among "
            f"{table.plan.users[1]:,}; capping them gives {table.winsorised[0]}."
        )

    return Pair(
        trap,
        blocks.balanced_extremes(draw, draw.clear(plan)),
        evidence,
        "A handful of users supply most of the gain, and without them the result is inconclusive.",
        "The gain does not depend on them.",
        trap_holds=lambda table: table.winsorised[0].gain < 0.35 * table.overall.gain,
        avoid=("followup", "rival", "events"),
    )


def ratio_metric(draw: Draw) -> Pair:
    plan = replace(draw.blank((0.005, 0.01)), primary=draw.domain.ratio, kind=RATIO)
    trap = draw.sized(with_method(plan, "z_test_fixed_denominator"), 1.7, 2.2)
    trap = replace(trap, gain=draw.rng.uniform(2.55, 2.85) * trap.se)
    twin = draw.clear(with_method(replace(trap, sd_factor=draw.rng.uniform(1.1, 1.3)), "delta"))
    return Pair(
        trap,
        twin,
        lambda table: (
            f"{plan.primary.name} is a ratio of two user totals, and its gain is "
            f"{table.overall.gain / table.overall.se:.1f} standard errors."
        ),
        "The test ignores the denominator's variance and covariance; "
        "a standard error 1.5 times larger erases significance.",
        "The delta method allows for the varying denominator.",
        trap_holds=lambda table: table.overall.gain < 2.9 * table.overall.se,
    )


def cuped_missing(draw: Draw) -> Pair:
    corr = draw.strong_corr()
    plan = draw.sized(draw.blank(), 0.8, 1.2)
    trap = draw.open(replace(plan, pre_period_corr=corr, planned_method="cuped"))
    return Pair(
        trap,
        draw.clear(with_cuped(plan, corr)),
        lambda table: (
            f"The plan requires CUPED, whose covariate (correlation {corr}) "
            f"removes {corr**2:.0%} of the variance."
        ),
        "The result is unadjusted, so the planned analysis has yet to be run.",
        "It was applied.",
    )


TYPES = (
    TrapType(peeking, INVESTIGATE, "peeking: an early stop that the test does not allow for"),
    TrapType(multiple_comparisons, NO_SHIP, "a chance win among multiple comparisons"),
    TrapType(winners_curse, INVESTIGATE, "a winner's curse among the variants"),
    TrapType(harking, INVESTIGATE, "HARKing: a launch segment chosen after the results were known"),
    TrapType(underpowered, INVESTIGATE, "that the test is underpowered"),
    TrapType(heavy_tails, INVESTIGATE, "that heavy tails supply the gain"),
    TrapType(ratio_metric, INVESTIGATE, "a ratio metric tested with the wrong variance"),
    TrapType(cuped_missing, INVESTIGATE, "that the planned CUPED adjustment is missing"),
)
