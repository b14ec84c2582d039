"""Traps in who ended up in which arm."""

from dataclasses import replace

from bve_core.studies.ab.factory import blocks
from bve_core.studies.ab.factory.draw import Draw, with_method
from bve_core.studies.ab.factory.pair import Pair, TrapType
from bve_core.studies.ab.factory.plan import ASSIGNED, PER_EVENT, Arm, scaled
from bve_core.studies.ab.factory.rows import Z95, Reading, p_text, split_p
from bve_core.studies.ab.factory.table import Table
from bve_core.studies.ab.vocabulary import INVESTIGATE

PLAUSIBLE_USER_CORR = 0.15


def srm(draw: Draw) -> Pair:
    twin = draw.winner(replace(draw.varied(), ratio=draw.uneven_ratio()))
    if draw.difficulty == "easy":
        trap = replace(twin, ratio=(50, 50))
    else:
        z = draw.rng.choice((-1, 1)) * draw.between((0, 0), (7, 11), (3.55, 4.2))
        trap = replace(twin, users=draw.arms(sum(twin.users), twin.ratio, z))

    def evidence(table: Table) -> str:
        arms, ratio = table.plan.assigned, table.plan.ratio
        return (
            f"Control has {arms[0]:,} users and test {arms[1]:,}, against a planned {ratio[0]}:{ratio[1]} "
            f"(χ² p {_bounded(split_p(arms, ratio))})."
        )

    return Pair(
        trap,
        twin,
        evidence,
        "Chance does not miss the split by so much, so the arms may not be comparable.",
        "The uneven split was planned.",
        trap_holds=lambda table: split_p(table.plan.assigned, table.plan.ratio) < 0.0005,
        skews_split=True,
    )


def unit_randomization(draw: Draw) -> Pair:
    events = draw.rng.uniform(28, 45)
    plan = replace(draw.blank((0.005, 0.01)), primary=draw.domain.per_event, kind=PER_EVENT)
    trap = draw.sized(with_method(replace(plan, events_per_user=events), "z_test_by_event"), 0.9, 1.1)
    trap = replace(trap, gain=draw.rng.uniform(3.15, 3.6) * trap.se).counting(ASSIGNED, trap.users)
    per_user = (draw.rng.uniform(2.5, 3.5) / events) ** 0.5
    twin = draw.clear(with_method(replace(trap, events_per_user=1, sd_factor=per_user), "clustered_by_user"))

    def evidence(table: Table) -> str:
        return (
            f"{sum(table.plan.users):,} users were randomised, and the test's n is {sum(table.overall.n):,}."
        )

    inflation = (1 + (events - 1) * PLAUSIBLE_USER_CORR) ** 0.5
    return Pair(
        trap,
        twin,
        evidence,
        f"It treats each user's {events:.0f} events as independent. A within-user correlation of "
        f"{PLAUSIBLE_USER_CORR} would widen the interval {inflation:.1f} times, past zero.",
        "Errors are clustered by user, the unit that was randomised.",
        trap_holds=lambda table: table.overall.gain < 1.8 * inflation * table.overall.se,
        avoid=("segments", "followup", "holdout", "rival", "events"),
    )


def posttreatment_selection(draw: Draw) -> Pair:
    plan, share = draw.winner(draw.blank()), draw.rng.uniform(0.35, 0.6)
    assigned = draw.arms(sum(plan.users) / share, plan.ratio)
    plan = plan.counting(ASSIGNED, assigned)
    pull = 1 + draw.rng.choice((-1, 1)) * draw.between((0.12, 0.2), (0.06, 0.1), (0.035, 0.05))
    group = f"users who {draw.domain.action}"
    trap = replace(plan, analysed=f"{group} during the test", users=scaled(assigned, share, share * pull))
    before = f"{group} before the test"
    alike = share * (1 + draw.rng.uniform(-0.5, 0.5) * plan.se / plan.cv)
    twin = replace(plan, analysed=before, launch_to=before, users=scaled(assigned, share, alike))

    def evidence(table: Table) -> str:
        users = table.plan.users
        return (
            f"The analysis keeps {table.plan.analysed}: {users[0] / assigned[0]:.1%} of control "
            f"and {users[1] / assigned[1]:.1%} of test."
        )

    return Pair(
        trap,
        twin,
        evidence,
        "The treatment changes who passes that filter, so unlike groups are compared.",
        "The treatment cannot have changed that trait, and the launch is to the same group.",
        trap_holds=lambda table: split_p(table.plan.users, plan.ratio) < 0.001,
        twin_holds=lambda table: split_p(table.plan.users, plan.ratio) > 0.08,
        avoid=("rival", "holdout"),
    )


def interference(draw: Draw) -> Pair:
    twin = blocks.matching_holdout(draw, draw.clear(draw.sized(draw.blank(), 0.35, 0.42)))
    assert twin.holdout
    holdout_users = twin.holdout.users
    gain = twin.gain * draw.rng.uniform(0.78, 0.86)
    trap = replace(twin, holdout=Arm(blocks.HOLDOUT, holdout_users, gain, (Reading.CLEAR, Reading.MARGINAL)))

    def explains_without_settling(table: Table) -> bool:
        """If the test against the holdout ruled out the threshold, `no_ship` would be as good an answer."""
        overall, holdout = table.overall, table.arms[-1]
        error = twin.se_of((holdout_users, twin.users[1]))
        left = overall.gain - holdout.gain
        is_open = left < 1.8 * error and left + 1.96 * error > 1.1 * twin.threshold
        return holdout.gain > 0.77 * overall.gain and is_open

    return Pair(
        trap,
        twin,
        lambda table: (
            f"The arms share {draw.domain.supply}. Untreated users with their own supply differ from control "
            f"by {table.arms[-1]}."
        ),
        "Control's fall explains most of the gain, and the rest cannot be told from zero or the threshold.",
        "Control matches them, so the gain was not taken from it.",
        trap_holds=explains_without_settling,
    )


def contamination(draw: Draw) -> Pair:
    plan = draw.flat(draw.sized_for_flat(draw.varied(), (0.25, 0.32)))
    share = draw.between((0.55, 0.7), (0.42, 0.55), (0.26, 0.32))
    trap = plan.counting(blocks.EXPOSED, scaled(plan.users, share, 1))
    twin = plan.counting(blocks.EXPOSED, (0, plan.users[1]))
    return Pair(
        trap,
        twin,
        lambda table: f"{table.shares(blocks.EXPOSED)[0]:.0%} of control saw the change.",
        f"That shrinks the measured gap: divided by {1 - share:.2f}, the interval holds the threshold too.",
        "Nothing hides a larger effect.",
        trap_holds=lambda table: (
            (table.overall.gain + Z95 * table.overall.se) / (1 - share) > 1.15 * plan.threshold
        ),
    )


def bots(draw: Draw) -> Pair:
    plan = draw.blank()
    # Bots add nothing to the metric, so they sit in the arm whose mean must fall to fake a gain.
    arm = 0 if plan.primary.direction == "up" else 1
    plan = draw.winner(replace(plan, ratio=draw.lopsided_ratio(arm)) if draw.is_hard else plan)
    twin = blocks.few_bots(draw, plan)
    found, users = list(dict(twin.counts)[blocks.BOTS]), list(plan.users)
    if draw.is_hard:
        # The raw counts match, and the arms do not.
        found[arm] = round(found[1 - arm] * draw.rng.uniform(0.97, 1.05))
    else:
        extra = round(users[arm] * max(0.03, plan.gain) * draw.pick(1, 0.7, 0) * draw.rng.uniform(0.9, 1.1))
        found[arm] += extra
        users[arm] += extra
    trap = replace(plan, users=(users[0], users[1])).counting(blocks.BOTS, (found[0], found[1]))
    return Pair(
        trap,
        twin,
        lambda table: "Bots are {:.1%} of control and {:.1%} of test.".format(*table.shares(blocks.BOTS)),
        "They are in the analysis, and that gap biases the result in the test's favour.",
        "They are few and evenly spread.",
        trap_holds=lambda table: (
            max(table.shares(blocks.BOTS)) > max(0.018, 3.1 * min(table.shares(blocks.BOTS)))
        ),
        skews_split=not draw.is_hard,
        avoid=("rival", "holdout"),
    )


TYPES = (
    TrapType(srm, INVESTIGATE, "a sample ratio mismatch"),
    TrapType(unit_randomization, INVESTIGATE, "that the unit of analysis is not the unit of randomisation"),
    TrapType(posttreatment_selection, INVESTIGATE, "post-treatment selection of the analysed users"),
    TrapType(interference, INVESTIGATE, "interference between the arms through shared supply"),
    TrapType(contamination, INVESTIGATE, "contamination of the control arm"),
    TrapType(bots, INVESTIGATE, "bots concentrated in one arm"),
)


def _bounded(p: float) -> str:
    return f"= {p_text(p)}" if p > 1e-12 else "< 1e-12"
