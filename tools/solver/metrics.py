"""Is the gain large enough, believable, and free of harm elsewhere?"""

from collections.abc import Iterator

from bve_core.studies.ab.vocabulary import NO_SHIP
from tools.solver.evidence import BLURRING, Check, Evidence, Finding

SHORT_TEST_DAYS = 14
_INFLATING = ("bots", "event_duplication", "logging_bug", "heavy_tails")


def size_of_gain(case: Evidence) -> Iterator[Finding]:
    reading = case.read(case.deciding)
    reason = f"The gain is {case.deciding}, against a threshold of {case.threshold:.2%}."
    short = case.time["planned_days"] <= SHORT_TEST_DAYS
    if reading == "small":
        yield Finding("practically_small", reason, NO_SHIP)
    elif reading == "marginal" and short:
        yield Finding("missing_evidence", f"{reason} The test ran {case.time['horizon_days']} days.")
    elif reading in ("open", "marginal"):
        yield Finding("underpowered", reason, causes=BLURRING)


def business_goal(case: Evidence) -> Iterator[Finding]:
    goal, followup = case.contract["business_goal"], case.time["followup_days"]
    if (gain := case.gain_of(goal)) is None:
        yield Finding("missing_evidence", f"The goal, {goal['name']}, has no values.")
        return
    if goal["needs_days"] > followup:
        yield Finding(
            "longterm_value", f"{goal['name']} needs {goal['needs_days']} days and has had {followup}."
        )
    if gain.high < 0 < case.total.low:
        yield Finding("bad_oec", f"The primary gains, but for {goal['name']} the gain is {gain}.", NO_SHIP)


def dilution(case: Evidence) -> Iterator[Finding]:
    share = case.triggered_share
    if share < 0.5 and case.read(scaled := case.total.among(share)) in ("open", "marginal"):
        yield Finding(
            "dilution", f"Only {share:.1%} of users were triggered; among them the gain is {scaled}."
        )


def plausibility(case: Evidence) -> Iterator[Finding]:
    record = max(abs(effect) for effect in case.primary["past_effects"])
    if abs(case.total.value) > 2 * record:
        reason = f"The gain is {case.total}; no earlier test moved this metric by over {record:.1%}."
        yield Finding("twyman", reason, causes=_INFLATING)


def guardrails(case: Evidence) -> Iterator[Finding]:
    for guardrail in case.contract["guardrails"]:
        name, limit, gain = guardrail["name"], guardrail["max_drop_relative"], case.gain_of(guardrail)
        if gain is None or guardrail["needs_days"] > case.time["followup_days"]:
            yield Finding("missing_evidence", f"The guardrail {name} has no final values.")
        elif gain.high < -limit:
            yield Finding(
                "guardrail_breach", f"For {name} the gain is {gain}, past its {limit:.1%} limit.", NO_SHIP
            )
        elif gain.low < -limit:
            yield Finding(
                "underpowered", f"For {name} the gain is {gain}, which spans its {limit:.1%} limit."
            )


CHECKS: tuple[Check, ...] = (size_of_gain, business_goal, dilution, plausibility, guardrails)
