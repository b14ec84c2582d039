"""Are the two arms comparable, and was each counted in the same way?"""

import math
from collections.abc import Iterator

from tools.solver.evidence import ALL, Check, Evidence, Finding
from tools.solver.rows import two_sided_p

SRM_P = 0.001
WITHIN_USER_CORRELATION = 0.15


def sample_ratio(case: Evidence) -> Iterator[Finding]:
    variants = case.contract["variants"]
    for plan in case.population["planned_split"]:
        if plan["segment"] != ALL:
            observed = [("test", case.segments[plan["segment"]].counts)]
        else:
            observed = [("test", case.assigned)]
            if case.stats["method"] != "z_test_by_event":
                observed += [(name, row.counts) for name, row in case.arms.items() if name in variants]
        for variant, (control, test) in observed:
            planned = plan["ratio"][0] / (plan["ratio"][0] + plan["ratio"][variants.index(variant)])
            n = control + test
            p = two_sided_p((control - n * planned) / math.sqrt(n * planned * (1 - planned)))
            if p < SRM_P:
                reason = (
                    f"Control holds {control / n:.2%} of users where {planned:.2%} was planned (p = {p:.1g})."
                )
                yield Finding("srm", reason, causes=("bots", "missing_data", "posttreatment_selection"))
                return


def unit_of_analysis(case: Evidence) -> Iterator[Finding]:
    if case.stats["method"] != "z_test_by_event":
        return
    events = sum(case.first.counts) / sum(case.assigned)
    corrected = case.total.widened(math.sqrt(1 + (events - 1) * WITHIN_USER_CORRELATION))
    if corrected.p >= case.alpha:
        reason = f"Tested by event at {events:.0f} events a user; clustered, the gain could be {corrected}."
        yield Finding("unit_randomization", reason)


def selection(case: Evidence) -> Iterator[Finding]:
    if case.population["analysed"].endswith("during the test"):
        reason = f"The treatment can change who is analysed: {case.population['analysed']}."
        yield Finding("posttreatment_selection", reason)


def interference(case: Evidence) -> Iterator[Finding]:
    supply, row = case.population["shared_supply"], case.arms.get("untreated_isolated_holdout")
    if supply and row and (holdout := case.gain(row)).low > 0 and holdout.value > case.total.value / 2:
        yield Finding(
            "interference", f"The arms share {supply}, and an untreated holdout beats control by {holdout}."
        )


def contamination(case: Evidence) -> Iterator[Finding]:
    exposed, _ = case.shares("users_saw_change") or (0, 1)
    corrected = case.total.among(case.exposure_gap)
    if exposed > 0.05 and case.read(corrected) != case.read(case.total):
        yield Finding(
            "contamination", f"{exposed:.0%} of control saw the change; corrected, the gain is {corrected}."
        )


def bots(case: Evidence) -> Iterator[Finding]:
    control, test = case.shares("users_flagged_as_bots") or (0, 0)
    if abs(test - control) > 0.005:
        yield Finding("bots", f"Bots are {control:.1%} of control and {test:.1%} of test.")


def missing_outcomes(case: Evidence) -> Iterator[Finding]:
    control, test = case.shares("users_missing_outcome") or (0, 0)
    if abs(test - control) > 0.005:
        yield Finding(
            "missing_data", f"Outcomes are missing for {control:.1%} of control and {test:.1%} of test."
        )


def duplicated_events(case: Evidence) -> Iterator[Finding]:
    logged, unique = case.row("events_logged"), case.row("unique_event_ids")
    if logged and unique:
        control, test = (events / ids for events, ids in zip(logged.counts, unique.counts, strict=True))
        if abs(test - control) > 0.005:
            yield Finding(
                "event_duplication", f"Events per id are {control:.3f} in control and {test:.3f} in test."
            )


def logger(case: Evidence) -> Iterator[Finding]:
    control, test = (case.contract["logger_version"][arm] for arm in ("control", "test"))
    if control != test:
        yield Finding("logging_bug", f"Control logs through version {control} and test through {test}.")


CHECKS: tuple[Check, ...] = (
    sample_ratio,
    unit_of_analysis,
    selection,
    interference,
    contamination,
    bots,
    missing_outcomes,
    duplicated_events,
    logger,
)
