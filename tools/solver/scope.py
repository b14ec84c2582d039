"""Does the result carry over to the days and the users of the launch?"""

import math
from collections.abc import Iterator

from bve_core.studies.ab.vocabulary import NO_SHIP
from tools.solver.evidence import Check, Evidence, Finding, overlap, read_days
from tools.solver.rows import two_sided_p

EVERYONE = "all users"
_SHOCK = ("external_shock",)


def persistence(case: Evidence) -> Iterator[Finding]:
    if not case.periods:
        return
    early, late = case.gain(case.periods[0]), case.gain(case.periods[-1])
    reading, reason = case.read(late), f"The gain is {early} at first and {late} in the last two weeks."
    if early.low > 0 and reading == "loss":
        yield Finding("long_term_reversal", reason, NO_SHIP, _SHOCK)
    elif early.low > 0 and reading == "flat":
        yield Finding("novelty_effect", reason, NO_SHIP, _SHOCK)
    elif reading != case.read(case.total):
        yield Finding("underpowered", f"{reason} The end does not bear out the total.")


def season(case: Evidence) -> Iterator[Finding]:
    first, last = peak = read_days(case.time["peak_season"])
    if overlap(case.window, peak):
        reason = f"The test ran in the peak of {first} to {last}, and the launch is {case.launch['period']}."
        yield Finding("seasonality", reason, causes=_SHOCK)


def whole_weeks(case: Evidence) -> Iterator[Finding]:
    days = (case.window[1] - case.window[0]).days + 1
    if days % 7:
        weekend = case.time["weekend_vs_weekday"]
        reason = f"The test ran {days} days, and weekend activity is {weekend}× a weekday's."
        yield Finding("incomplete_cycles", reason, causes=_SHOCK)


def outside_event(case: Evidence) -> Iterator[Finding]:
    event = case.time["outside_event"]
    days = read_days(event["dates"])
    calm = [case.gain(period) for period in case.periods if not overlap(case.days(period), days)]
    confirmed = calm and all(case.read(gain) == case.read(case.total) for gain in calm)
    if overlap(case.window, days) and not (confirmed and case.read(calm[0]) != "open"):
        yield Finding(
            "external_shock", f"No period outside the event ({event['name']}) bears out the result."
        )


def segments(case: Evidence) -> Iterator[Finding]:
    gains = {name: case.gain(row) for name, row in case.segments.items()}
    losers = [name for name, gain in gains.items() if gain.high < 0]
    if not losers:
        return
    reason = "The gain is " + " and ".join(f"{gain} for {name}" for name, gain in gains.items()) + "."
    splits = {plan["ratio"][0] / sum(plan["ratio"]) for plan in case.population["planned_split"]}
    if any(gain.low > 0 for gain in gains.values()):
        yield Finding("segment_conflict", reason)
    elif len(losers) == len(gains) and len(splits) > 1 and case.total.value > 0:
        yield Finding(
            "simpson_paradox", f"{reason} The total rises only because their splits differ.", NO_SHIP
        )
    elif case.read(case.deciding) != "loss":
        yield Finding("significant_loss", reason, NO_SHIP)


def interaction(case: Evidence) -> Iterator[Finding]:
    if "interaction" not in case.framework["rule"]:
        return
    if len(case.segments) != 2:
        yield Finding("missing_evidence", "The rule asks for an interaction, and the table has no segments.")
        return
    one, other = (case.gain(row) for row in case.segments.values())
    p = two_sided_p((one.value - other.value) / math.hypot(one.se, other.se))
    if p >= case.alpha:
        yield Finding("heterogeneity", f"The rule asks for a significant interaction, and its p is {p:.2g}.")


def reach(case: Evidence) -> Iterator[Finding]:
    enrolled, analysed = case.population["enrolled"], case.population["analysed"]
    tested = analysed if analysed.endswith("before the test") else enrolled
    if case.launch["to"] == EVERYONE != tested:
        yield Finding("narrow_generalization", f"Tested on {tested}, to be launched to all users.")


CHECKS: tuple[Check, ...] = (persistence, season, whole_weeks, outside_event, segments, interaction, reach)
