"""contract.json: the same fields for every case, so that only their values are evidence.

The id, title, domain and notes are never evidence. Relative values are fractions, a range of dates includes
both ends, and a `direction` is the way that is better. All users enter on the first day. `test` is the
candidate, and further variants are its rivals. Raw cases have a shorter contract, in raw/cases.py.
"""

import math
from typing import Any

from bve_core.studies.ab.factory.plan import TRIGGERED, Plan
from bve_core.studies.ab.factory.setting import Dates
from bve_core.studies.ab.factory.table import Table

# The effect, in standard errors, that a two-sided 5% test detects with 80% power.
DETECTABLE_Z = 2.8


def past_effects(tables: list[Table]) -> list[float]:
    """One range for the pair. It holds both results unless the plan fixes it."""
    plan, setting = tables[0].plan, tables[0].setting
    gains = [table.overall.gain for table in tables]
    best = plan.largest_past_gain or max(setting.past_gain, math.ceil(max(gains) * 125) / 100)
    worst = max(setting.past_harm, math.ceil(-min(gains) * 125) / 100)
    return sorted((plan.primary.sign * best, -plan.primary.sign * worst))


def write_contract(table: Table, case_id: str, title: str, notes: str, past: list[float]) -> dict[str, Any]:
    plan, setting = table.plan, table.setting
    calendar = setting.calendar(plan)
    goal = plan.goal.metric if plan.goal else plan.primary
    interaction = "_and_segment_interaction_significant" if plan.needs_interaction else ""
    return {
        "case_id": case_id,
        "title": title,
        "domain": plan.domain.name,
        "unit": "user",
        "variants": ["control", "test", *(rival.name for rival in plan.rivals)],
        "time": {
            "start_date": calendar.window[0].isoformat(),
            "end_date": calendar.window[1].isoformat(),
            "horizon_days": plan.days,
            "planned_days": plan.days + plan.days_cut_short,
            # How long each user has been observed for slow metrics.
            "followup_days": plan.followup,
            # Usual activity on a weekend day over that on a weekday.
            "weekend_vs_weekday": setting.weekend_vs_weekday,
            "peak_season": _iso(calendar.peak),
            "outside_event": {"name": setting.event_name, "dates": _iso(calendar.event)},
        },
        "population": {
            # All users, or a narrow group.
            "enrolled": plan.enrolled,
            # All enrolled, the triggered (who reached the change), or a filter from before or in the test.
            "analysed": plan.analysed,
            "planned_segments": list(plan.planned_segments),
            "planned_split": _planned_split(plan),
            # What the arms compete for. The holdout has its own, and is outside the planned split.
            "shared_supply": plan.domain.supply if plan.holdout else None,
        },
        "primary_metric": {
            "name": plan.primary.name,
            "direction": plan.primary.direction,
            # It decides nothing: the interval is read against the practical threshold.
            "mde_relative": round(DETECTABLE_Z * table.deciding.se, 3),
            # With `stats.method`, it says what `sd` is in the table: see table.py.
            "kind": plan.kind,
            # The lowest and highest relative effect of earlier tests.
            "past_effects": list(past),
        },
        # `needs_days` is the follow-up after which a metric's value is final.
        "business_goal": {"name": goal.name, "direction": goal.direction, "needs_days": goal.needs_days},
        "guardrails": [
            {
                "name": guardrail.metric.name,
                "direction": guardrail.metric.direction,
                # The largest harm allowed, which is a rise where lower is better.
                "max_drop_relative": setting.limits[guardrail.metric.name],
                "needs_days": guardrail.metric.needs_days,
            }
            for guardrail in plan.guardrails
        ],
        "logger_version": {
            "before": setting.loggers[0],
            "control": setting.loggers[plan.new_logger[0]],
            "test": setting.loggers[plan.new_logger[1]],
        },
        "stats": {
            "method": plan.method,
            "planned_method": plan.planned_method,
            "alpha": 0.05,
            "power_target": 0.8,
            "stopping": "sequential" if plan.boundary_p else "fixed_horizon",
            # The p-value that this look had to beat. The looks include this one.
            "boundary_p": plan.boundary_p,
            "looks": plan.looks,
            # Of a user's primary metric with its value before the test.
            "pre_period_corr": plan.pre_period_corr,
            # How many were tested; the table shows only some.
            "secondary_metrics": setting.secondaries_tested,
            "segments_examined": plan.segments_examined,
        },
        "decision_framework": {
            "rule": f"ci_clears_threshold{interaction}",
            "practical_threshold_relative": plan.threshold,
            "threshold_applies_to": TRIGGERED if plan.threshold_on_triggered else "launch population",
        },
        "launch": {
            # The launch population, whose row decides.
            "to": plan.launch_to,
            "chosen_on": calendar.launch_chosen_on.isoformat(),
            "period": "year-round",
        },
        "notes": notes,
    }


def _iso(dates: Dates) -> list[str]:
    return [day.isoformat() for day in dates]


def _planned_split(plan: Plan) -> list[dict[str, Any]]:
    by_segment = [{"segment": part.name, "ratio": list(part.ratio)} for part in plan.segments if part.ratio]
    return by_segment or [{"segment": "all", "ratio": list(plan.ratio)}]
