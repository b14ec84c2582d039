"""Traps in how the data were collected."""

from dataclasses import replace
from random import Random

from bve_core.studies.ab.factory import blocks
from bve_core.studies.ab.factory.draw import Draw
from bve_core.studies.ab.factory.pair import Pair, TrapType
from bve_core.studies.ab.factory.plan import ASSIGNED, scaled
from bve_core.studies.ab.factory.table import Table
from bve_core.studies.ab.vocabulary import INVESTIGATE


def missing_data(draw: Draw) -> Pair:
    plan = draw.varied()
    if draw.is_hard:
        plan = replace(plan, ratio=draw.lopsided_ratio(draw.rng.randint(0, 1)))
    plan = draw.winner(plan)
    twin = blocks.few_missing(draw, plan)
    assigned = twin.assigned
    if draw.is_hard:
        # The raw counts match, and the arms do not.
        count = max(assigned) * draw.rng.uniform(0.007, 0.008)
        shares = [count * draw.rng.uniform(0.97, 1.03) / users for users in assigned]
    else:
        usual = draw.rng.uniform(0.004, 0.009)
        shares = [usual, usual + draw.between((0.08, 0.14), (0.04, 0.07), (0, 0))]
        draw.rng.shuffle(shares)
    missing = scaled(assigned, *shares)
    trap = replace(plan, users=(assigned[0] - missing[0], assigned[1] - missing[1]))
    return Pair(
        trap.counting(ASSIGNED, assigned).counting(blocks.MISSING, missing),
        twin,
        lambda table: "Outcomes are missing for {:.1%} of control and {:.1%} of test.".format(
            *table.shares(blocks.MISSING)
        ),
        "The users who remain are no longer comparable.",
        "The loss is rare and even.",
        avoid=("rival",),
    )


def event_duplication(draw: Draw) -> Pair:
    plan = draw.blank()
    # Repeats inflate the metric, so they sit in the arm whose mean must rise to fake a gain.
    arm = 1 if plan.primary.direction == "up" else 0
    plan = draw.winner(replace(plan, ratio=draw.lopsided_ratio(arm)) if draw.is_hard else plan)
    repeats, extra = None, max(0.04, plan.gain) * draw.pick(1, 0.7, 0) * draw.rng.uniform(0.9, 1.1)
    if draw.is_hard:
        # The raw numbers of repeats match, and the arms do not.
        repeats = draw.rng.uniform(1.0064, 1.008)
        extra = (repeats - 1) * (plan.users[1 - arm] / plan.users[arm] - 1)
    excess = (0.0, extra) if arm else (extra, 0.0)
    seed = draw.rng.getrandbits(32)

    def evidence(table: Table) -> str:
        logged, unique = table.count(blocks.EVENTS), table.count(blocks.UNIQUE_EVENTS)
        control, test = logged[0] / unique[0], logged[1] / unique[1]
        return f"Events per unique id are {control:.3f} in control and {test:.3f} in test."

    return Pair(
        blocks.logged_events(replace(draw, rng=Random(seed)), plan, excess, repeats),
        blocks.logged_events(replace(draw, rng=Random(seed)), plan, repeats=repeats),
        evidence,
        "One arm counts some events twice, which biases the result in the test's favour.",
        "Repeats are rare and even.",
    )


def logging_bug(draw: Draw) -> Pair:
    plan = draw.winner()

    def evidence(table: Table) -> str:
        control, test = (table.setting.loggers[new] for new in table.plan.new_logger)
        return f"Control logs through version {control}, and test through {test}."

    return Pair(
        replace(plan, new_logger=(False, True)),
        replace(plan, new_logger=(True, True)),
        evidence,
        "The difference could come from the logger rather than from the change.",
        "Both moved to the new version, so they are measured alike.",
    )


TYPES = (
    TrapType(missing_data, INVESTIGATE, "that missing data differ between the arms"),
    TrapType(event_duplication, INVESTIGATE, "event duplication in one arm"),
    TrapType(logging_bug, INVESTIGATE, "a logging bug that affects one arm"),
)
