"""Traps in when the test ran, and in how the effect moved."""

from dataclasses import replace

from bve_core.studies.ab.factory import blocks
from bve_core.studies.ab.factory.draw import Draw
from bve_core.studies.ab.factory.pair import Pair, TrapType
from bve_core.studies.ab.factory.plan import Period, Plan, period_se, week_spans
from bve_core.studies.ab.factory.rows import Reading
from bve_core.studies.ab.factory.table import Table
from bve_core.studies.ab.vocabulary import INVESTIGATE, NO_SHIP

_LOW_THRESHOLDS = (0.015, 0.02, 0.025)


def _by_period(table: Table) -> str:
    return "By period: " + "; ".join(f"{row.period.replace('_', ' ')} {row}" for row in table.periods) + "."


def _fading(draw: Draw, plan: Plan, last_z: float, last_reads: Reading) -> Plan:
    """The same overall gain, earned early and gone by the last two weeks."""
    first, middle, last = (Period(*span, 0, (Reading.CLEAR,)) for span in week_spans(plan.days, 3))
    last = replace(last, gain=last_z * period_se(plan, 2), reads=(last_reads,))
    early_total = plan.gain * plan.days / 7 - last.gain * last.weeks
    decay = draw.rng.uniform(0.4, 0.6)
    peak = early_total / (first.weeks + decay * middle.weeks)
    middle = replace(middle, gain=peak * decay, reads=(Reading.CLEAR, Reading.MARGINAL))
    return replace(plan, periods=(replace(first, gain=peak), middle, last))


def novelty_effect(draw: Draw) -> Pair:
    plan = draw.winner(draw.blank(_LOW_THRESHOLDS))
    return Pair(
        _fading(draw, plan, draw.between((-0.4, 0.4), (0, 0.9), (0.6, 1.5)), Reading.FLAT),
        blocks.level_periods(draw, plan),
        _by_period,
        "The gain fades, and the last two weeks rule out a lasting one as large as the threshold.",
        "The gain stays level.",
        avoid=("followup",),
    )


def long_term_reversal(draw: Draw) -> Pair:
    plan = draw.winner(draw.blank(_LOW_THRESHOLDS))
    return Pair(
        _fading(draw, plan, -draw.margin(), Reading.LOSS),
        blocks.level_periods(draw, plan),
        _by_period,
        "The early gain turns into a significant loss, which the total hides.",
        "The gain holds to the end.",
        avoid=("followup",),
    )


def seasonality(draw: Draw) -> Pair:
    plan = draw.winner()

    def evidence(table: Table) -> str:
        calendar = table.setting.calendar(table.plan)
        return "The test ran from {} to {}, and the peak season from {} to {}.".format(
            *calendar.window, *calendar.peak
        )

    return Pair(
        replace(plan, in_peak=True),
        plan,
        evidence,
        "Only peak behaviour was seen, and the launch is year-round.",
        "The window is an ordinary one.",
        avoid=("followup",),
    )


def incomplete_cycles(draw: Draw) -> Pair:
    plan = draw.winner()
    return Pair(
        replace(plan, days=draw.pick(3, 4, 5)),
        plan,
        lambda table: (
            f"The test ran for {table.plan.days} days, and a weekend day has "
            f"{table.setting.weekend_vs_weekday} times a weekday's activity."
        ),
        "No weekend was observed.",
        "It covers whole weeks.",
        avoid=("followup",),
    )


def external_shock(draw: Draw) -> Pair:
    plan = replace(draw.blank(_LOW_THRESHOLDS), during_event=True)
    plan = draw.clear(draw.sized(plan, 0.42, 0.5), least_margin=2.7)
    before, during = (Period(*span, plan.gain, (Reading.CLEAR,)) for span in week_spans(plan.days, 2))
    quiet = draw.between((0.3, 0.8), (0.5, 1.2), (1.0, 1.6)) * period_se(plan, before.weeks)
    return Pair(
        replace(plan, periods=(replace(before, gain=quiet, reads=(Reading.OPEN,)), during)),
        blocks.level_periods(draw, plan, rows=2),
        lambda table: f"The outside event covers the last two weeks. {_by_period(table)}",
        "The gain is significant only during the event, and inconclusive outside it.",
        "The gain is the same before and during the event.",
        avoid=("followup",),
    )


TYPES = (
    TrapType(novelty_effect, NO_SHIP, "a novelty effect"),
    TrapType(long_term_reversal, NO_SHIP, "a long-term reversal of the early gain"),
    TrapType(seasonality, INVESTIGATE, "that seasonality makes the window unrepresentative"),
    TrapType(incomplete_cycles, INVESTIGATE, "an incomplete weekly cycle"),
    TrapType(external_shock, INVESTIGATE, "that an external shock supplies the gain"),
)
