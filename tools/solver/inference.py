"""Does the significance mean what it appears to?"""

from collections.abc import Iterator
from datetime import date

from bve_core.studies.ab.vocabulary import NO_SHIP
from tools.solver.evidence import Check, Evidence, Finding

RATIO_ERROR_FACTOR = 1.6


def stopping(case: Evidence) -> Iterator[Finding]:
    p, looks = case.total.p, case.stats["looks"]
    if case.time["horizon_days"] >= case.time["planned_days"]:
        return
    if case.stats["stopping"] == "sequential":
        if p >= case.stats["boundary_p"]:
            yield Finding(
                "peeking", f"Stopped at p = {p:.2g}, short of the boundary {case.stats['boundary_p']}."
            )
    elif looks > 1 and p * looks > case.alpha:
        yield Finding(
            "peeking", f"A fixed-horizon test was stopped early, at look {looks}, with p = {p:.2g}."
        )


def secondaries(case: Evidence) -> Iterator[Finding]:
    named = (case.primary, case.contract["business_goal"], *case.contract["guardrails"])
    planned = {metric["name"] for metric in named} | {f"{case.primary['name']}_winsorised"}
    winners = [
        row for row in case.rows if row.is_comparison and row.metric not in planned and row.gain().low > 0
    ]
    if winners and case.read(case.total) == "flat":
        tested = case.stats["secondary_metrics"]
        reason = f"The primary is flat at {case.total}; {winners[0].metric} is one of {tested} secondaries."
        yield Finding("multiple_comparisons", reason, NO_SHIP)


def best_of_several(case: Evidence) -> Iterator[Finding]:
    arms, p = len(case.contract["variants"]) - 1, case.total.p
    if case.total.value > 0 and p < case.alpha <= p * arms:
        yield Finding(
            "winners_curse", f"The best of {arms} arms has p = {p:.2g}, or {p * arms:.2g} corrected."
        )


def chosen_afterwards(case: Evidence) -> Iterator[Finding]:
    if not case.launch_segment or date.fromisoformat(case.launch["chosen_on"]) <= case.window[0]:
        return
    p, examined = case.gain(case.launch_segment).p, case.stats["segments_examined"]
    if p * examined >= case.alpha:
        reason = f"{case.launch['to']} was picked from {examined} segments after the start, with p = {p:.2g}."
        yield Finding("harking", reason)


def extreme_users(case: Evidence) -> Iterator[Finding]:
    if not (row := case.row(f"{case.primary['name']}_winsorised")):
        return
    capped = case.gain(row)
    if case.total.low > 0 and case.read(capped) != case.read(case.total):
        yield Finding("heavy_tails", f"With extreme users capped, the gain of {case.total} becomes {capped}.")


def fixed_denominator(case: Evidence) -> Iterator[Finding]:
    corrected = case.total.widened(RATIO_ERROR_FACTOR)
    if case.stats["method"] == "z_test_fixed_denominator" and corrected.p >= case.alpha:
        yield Finding("ratio_metric", f"The denominator was taken as fixed; the gain could be {corrected}.")


def adjustment(case: Evidence) -> Iterator[Finding]:
    if case.stats["planned_method"] == "cuped" and case.stats["method"] != "cuped":
        correlation = case.stats["pre_period_corr"]
        yield Finding("cuped_missing", f"The planned adjustment (correlation {correlation}) was not made.")


CHECKS: tuple[Check, ...] = (
    stopping,
    secondaries,
    best_of_several,
    chosen_afterwards,
    extreme_users,
    fixed_denominator,
    adjustment,
)
