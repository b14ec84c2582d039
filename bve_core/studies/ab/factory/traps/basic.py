"""Sound experiments, decided by the primary and the guardrails alone."""

from dataclasses import replace

from bve_core.studies.ab.factory.draw import Draw
from bve_core.studies.ab.factory.pair import Pair, TrapType
from bve_core.studies.ab.factory.rows import Reading
from bve_core.studies.ab.vocabulary import NO_SHIP, SHIP


def clean_uplift(draw: Draw) -> Pair:
    plan = draw.winner()
    # Beyond the easy level the loss mirrors the gain, and only the metric's direction tells them apart.
    loss = draw.margin() * plan.se if draw.difficulty == "easy" else plan.gain
    return Pair(
        plan,
        replace(plan, gain=-loss, reads=(Reading.LOSS,)),
        lambda table: f"The primary should go {plan.primary.direction}.",
        "It does, the design is sound and no guardrail is past its limit.",
        "It moves significantly the other way.",
    )


def guardrail_breach(draw: Draw) -> Pair:
    plan = draw.winner()
    guardrail = plan.guardrails[0]
    name = guardrail.metric.name
    return Pair(
        replace(plan, guardrails=(replace(guardrail, past_limit=draw.margin()),)),
        replace(
            plan,
            guardrails=(replace(guardrail, past_limit=-draw.rng.uniform(2.3, 2.8 if draw.is_hard else 3.1)),),
        ),
        lambda table: (
            f"The guardrail {name} moves by {table.guardrails[name]}, and may worsen by "
            f"{table.setting.limits[name]:.1%}."
        ),
        "The whole interval is past that limit.",
        "The harm is real, but the whole interval is inside the limit.",
    )


def practically_small(draw: Draw) -> Pair:
    plan = draw.sized(draw.varied(), *draw.pick((0.1, 0.13), (0.1, 0.13), (0.07, 0.11)))
    trap = replace(plan, gain=plan.threshold - draw.margin() * plan.se, reads=(Reading.SMALL,))
    return Pair(
        trap,
        draw.clear(plan),
        lambda table: f"With {sum(table.plan.users):,} users, even a slight gain is significant.",
        "This one is too small to be worth launching.",
        "This one is also large enough.",
    )


TYPES = (
    TrapType(clean_uplift, SHIP, "nothing, but asks which way the primary moved"),
    TrapType(guardrail_breach, NO_SHIP, "a guardrail breach"),
    TrapType(practically_small, NO_SHIP, "that the gain is significant but practically small"),
)
