"""Every printed number follows from the printed inputs."""

from datetime import date

import numpy as np
import pytest
from scipy import stats


def test_results_are_computed_from_their_inputs(standard_cases):
    rows = [row for case in standard_cases for row in case.rows if row["p_value"] is not None]
    column = {name: np.array([row[name] for row in rows], dtype=float) for name in list(rows[0])[4:]}
    effect = column["mean_test"] / column["mean_control"] - 1
    se = column["sd"] * np.sqrt(1 / column["n_control"] + 1 / column["n_test"]) / column["mean_control"]
    half = stats.norm.ppf(0.975) * se
    for name, value in (("effect_relative", effect), ("ci_low", effect - half), ("ci_high", effect + half)):
        printed = ~np.isnan(column[name])
        assert printed.sum() > 1000
        np.testing.assert_allclose(column[name][printed], value[printed], rtol=0, atol=0.000051)
    np.testing.assert_allclose(column["p_value"], 2 * stats.norm.sf(abs(effect / se)), rtol=0.05, atol=1e-299)


def test_only_hard_tables_leave_results_to_the_reader(standard_cases):
    for case in standard_cases:
        contract, hard = case.contract, case.truth["difficulty"] == "hard"
        primary = contract["primary_metric"]["name"]
        planned = {primary, f"{primary}_winsorised", contract["business_goal"]["name"]}
        planned |= {guardrail["name"] for guardrail in contract["guardrails"]}
        assert len(case.rows) <= 11
        for row in (row for row in case.rows if row["sd"]):
            bare = hard and row is not case.rows[0] and row["metric"] in planned
            assert (row["ci_low"] is None) == (row["ci_high"] is None) == hard
            assert (row["effect_relative"] is None) == (row["p_value"] is None) == bare


def test_first_row_is_the_overall_primary(standard_cases):
    for case in standard_cases:
        labels = [case.rows[0][name] for name in ("segment", "period", "variant", "metric")]
        assert labels == ["all", "all", "test", case.contract["primary_metric"]["name"]]


@pytest.mark.parametrize("arm", ["control", "test"])
def test_segments_and_weeks_add_up(standard_cases, arm):
    n, mean = f"n_{arm}", f"mean_{arm}"
    for case in standard_cases:
        total = case.rows[0]
        if case.segments:
            assert sum(row[n] for row in case.segments) == total[n]
            pooled = sum(row[n] * row[mean] for row in case.segments) / total[n]
            assert pooled == pytest.approx(total[mean], rel=0.0002)
        if case.periods:
            assert sum(row[mean] for row in case.periods) == pytest.approx(total[mean])


def test_dates_give_the_horizon(standard_cases):
    for case in standard_cases:
        time = case.contract["time"]
        start, end = date.fromisoformat(time["start_date"]), date.fromisoformat(time["end_date"])
        assert (end - start).days + 1 == time["horizon_days"]


def test_only_tempting_probes_lack_a_guardrail(standard_cases):
    for case in standard_cases:
        rows = [case.row(guardrail["name"]) for guardrail in case.contract["guardrails"]]
        lacking = any(row is None or row["mean_test"] is None for row in rows)
        assert lacking == (case.truth["probe"] == "tempting")
