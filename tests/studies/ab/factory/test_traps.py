"""Each flaw is visible in its own cases and in no others, and no verdict rests on a doubtful interval."""

from datetime import date

import pytest
from scipy import stats


def arms(row):
    return row["n_control"], row["n_test"]


def assigned(case):
    return arms(case.row("users_assigned") or case.rows[0])


def shares(case, metric):
    row = case.row(metric)
    return (row["n_control"] / assigned(case)[0], row["n_test"] / assigned(case)[1]) if row else (0, 0)


def gap(pair):
    return abs(pair[0] - pair[1])


def split_p(case):
    lowest = 1
    for split in case.contract["population"]["planned_split"]:
        segment = next((row for row in case.segments if row["segment"] == split["segment"]), None)
        counts, ratio = arms(segment) if segment else assigned(case), split["ratio"][:2]
        expected = [sum(counts) * part / sum(ratio) for part in ratio]
        chi2 = sum((seen - due) ** 2 / due for seen, due in zip(counts, expected, strict=True))
        lowest = min(lowest, stats.chi2.sf(chi2, 1))
    return lowest


def repeats(case):
    logged, unique = case.row("events_logged"), case.row("unique_event_ids")
    return [a / b for a, b in zip(arms(logged), arms(unique), strict=True)] if logged else (1, 1)


def in_peak(case):
    time = case.contract["time"]
    return time["start_date"] <= time["peak_season"][1] and time["peak_season"][0] <= time["end_date"]


def misses_weekend(case):
    time = case.contract["time"]
    return date.fromisoformat(time["start_date"]).weekday() + time["horizon_days"] <= 5


def beyond_experience(case):
    low, high = case.contract["primary_metric"]["past_effects"]
    return not low <= case.rows[0]["effect_relative"] <= high


def rival_p(case):
    return case.rows[0]["p_value"] * (len(case.contract["variants"]) - 1)


EVIDENCE = {
    "bots": lambda case: gap(shares(case, "users_flagged_as_bots")) > 0.002,
    "missing_data": lambda case: gap(shares(case, "users_missing_outcome")) > 0.002,
    "contamination": lambda case: shares(case, "users_saw_change")[0] > 0.005,
    "event_duplication": lambda case: gap(repeats(case)) > 0.002,
    "logging_bug": lambda case: (
        len({case.contract["logger_version"][arm] for arm in ("control", "test")}) > 1
    ),
    "seasonality": in_peak,
    "incomplete_cycles": misses_weekend,
    "twyman": beyond_experience,
    "winners_curse": lambda case: len(case.contract["variants"]) > 2 and rival_p(case) > 0.025,
    "harking": lambda case: case.contract["launch"]["chosen_on"] >= case.contract["time"]["start_date"],
    "longterm_value": lambda case: (
        case.contract["business_goal"]["needs_days"] > case.contract["time"]["followup_days"]
    ),
    "interference": lambda case: any(
        row["variant"] == "untreated_isolated_holdout" and case.gain(row)[0] > 0 for row in case.rows
    ),
}


@pytest.mark.parametrize("mechanism", EVIDENCE)
def test_evidence_marks_exactly_its_own_type(standard_cases, mechanism):
    marked = {case.id for case in standard_cases if EVIDENCE[mechanism](case)}
    assert marked == {case.id for case in standard_cases if case.mechanism == mechanism}
    assert marked


def test_only_srm_and_its_causes_miss_the_split(standard_cases):
    for case in standard_cases:
        if case.mechanism == "srm":
            assert split_p(case) < 0.0005
        elif case.mechanism != "bots":
            assert split_p(case) > 0.05


@pytest.mark.parametrize(
    ("kind", "metric"), [("bots", "users_flagged_as_bots"), ("missing_data", "users_missing_outcome")]
)
def test_raw_counts_mislead_both_ways_at_the_hard_level(standard_pairs, kind, metric):
    pairs = [p for p in standard_pairs if (p[0].mechanism, p[0].truth["difficulty"]) == (kind, "hard")]
    assert len(pairs) == 4
    for trap, twin in pairs:
        guilty, innocent = (sorted(arms(case.row(metric))) for case in (trap, twin))
        assert guilty[1] < 1.1 * guilty[0]
        assert gap(shares(trap, metric)) > 0.012
        assert innocent[1] > 2.5 * innocent[0]


def test_ship_cases_are_beyond_argument(standard_cases):
    for case in (case for case in standard_cases if case.verdict == "ship"):
        launched = [row for row in case.segments if row["segment"] == case.contract["launch"]["to"]]
        for row in launched or [case.rows[0], *case.periods[-1:]]:
            assert case.gain(row)[0] > case.threshold
        assert all(case.gain(row)[1] > 0 for row in case.segments)
        for guardrail in case.contract["guardrails"]:
            assert case.gain(case.row(guardrail["name"]), guardrail)[0] > -guardrail["max_drop_relative"]
        assert case.contract["time"]["horizon_days"] in (28, 35, 42)


def test_no_ship_cases_show_harm_or_rule_out_the_gain(standard_cases):
    for case in (case for case in standard_cases if case.verdict == "no_ship"):
        goal = case.contract["business_goal"]
        if case.mechanism == "guardrail_breach":
            guardrails = case.contract["guardrails"]
            assert any(case.gain(case.row(g["name"]), g)[1] < -g["max_drop_relative"] for g in guardrails)
        elif case.mechanism == "bad_oec":
            assert case.gain(case.row(goal["name"]), goal)[1] < 0
        elif case.mechanism == "simpson_paradox":
            assert [case.gain(row)[1] < 0 for row in case.segments] == [True, True]
        else:
            assert case.gain((case.periods or case.rows[:1])[-1])[1] < case.threshold


def test_soft_probes_are_short_and_marginal_where_underpowered_holds_zero(standard_cases):
    for case in standard_cases:
        low, high = case.gain(case.rows[0])
        if case.truth["probe"] == "soft":
            assert 0 < low < case.threshold < high
            assert case.contract["time"]["horizon_days"] in (7, 14)
        elif case.mechanism == "underpowered":
            assert low < 0 and high > case.threshold


def test_twins_share_their_surface_and_differ_in_verdict(standard_pairs):
    for trap, twin in standard_pairs:
        for field in ("domain", "title", "notes"):
            assert trap.contract[field] == twin.contract[field]
        assert trap.truth["trap"] == twin.truth["trap"]
        assert trap.verdict != twin.verdict
        assert len(trap.rows) == len(twin.rows)
        if trap.truth["role"] == "trap":
            shapes = [
                [(r["segment"], r["period"], r["variant"], r["metric"]) for r in c.rows] for c in (trap, twin)
            ]
            assert shapes[0] == shapes[1]


def test_explanations_quote_the_cases_own_result(standard_cases):
    for case in standard_cases:
        effects = [f"{sum(case.gain(row)) / 2:+.2%}" for row in (case.rows[0], *case.segments)]
        assert any(effect.lstrip("+-") in case.truth["explanation"] for effect in effects)
