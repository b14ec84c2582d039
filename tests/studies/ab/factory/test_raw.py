"""The raw level has one plain answer for each case, and no shortcut to it."""

import csv
import json
import math
import re
from collections import Counter

import pytest

from bve_core.errors import InputError
from bve_core.studies.ab.factory import BUILT_IN, generate

Z = 1.959964


@pytest.fixture(scope="module")
def cases():
    return BUILT_IN["raw"]()


def rows_of(case):
    return [
        {name: cell if name == "segment" else int(cell) for name, cell in row.items()}
        for row in csv.DictReader(case.data_csv.splitlines())
    ]


def ratio(row, name):
    return row[f"{name}_test"] / row["n_test"] / (row[f"{name}_control"] / row["n_control"])


def gain(rows, metric):
    """An interval from the rows' log ratios under inverse-variance weights: not the generator's method."""
    logs, weights = [], []
    for row in rows:
        arms = [(row[f"{metric['name']}_{arm}"], row[f"n_{arm}"]) for arm in ("control", "test")]
        cv = metric.get("sd_over_mean")
        logs.append(math.log(ratio(row, metric["name"])))
        weights.append(1 / sum(cv**2 / n if cv else 1 / total - 1 / n for total, n in arms))
    mean = sum(log * weight for log, weight in zip(logs, weights, strict=True)) / sum(weights)
    sign = 1 if metric["direction"] == "up" else -1
    return sorted(sign * math.expm1(mean + side * Z / math.sqrt(sum(weights))) for side in (-1, 1))


def verdict_of(case, rows, late):
    primary, [guardrail] = case.contract["primary_metric"], case.contract["guardrails"]
    threshold = case.contract["decision_framework"]["practical_threshold_relative"]
    bounded = [
        (gain(rows, primary), threshold),
        (gain(late, primary), threshold),
        (gain(late, guardrail), -guardrail["max_drop_relative"]),
    ]
    if any(high < bound for (_, high), bound in bounded):
        return "no_ship"
    return "ship" if all(low > bound for (low, _), bound in bounded) else "investigate"


def test_verdicts_are_balanced(cases):
    verdicts = Counter(case.truth["expected_decision"] for case in cases)
    assert verdicts == {"ship": 20, "no_ship": 20, "investigate": 20}


def test_another_sound_method_agrees_and_reads_a_flawed_table_as_a_win(cases):
    for case in cases:
        rows, expected = rows_of(case), case.truth["expected_decision"]
        given = verdict_of(case, rows, [row for row in rows if row["day"] > 7])
        assert given == ("ship" if expected == "investigate" else expected), case.id


def test_twins_share_their_contract_and_differ_in_verdict(cases):
    by_id = {case.id: case for case in cases}
    for case in cases:
        twin = by_id[case.truth["twin_of"]]
        assert twin.contract | {"case_id": case.id} == case.contract
        assert twin.truth["expected_decision"] != case.truth["expected_decision"]


def test_a_case_is_short_and_holds_only_whole_numbers(cases):
    for case in cases:
        assert len(rows_of(case)) == 28
        assert len(json.dumps(case.contract)) + len(case.data_csv) < 3_400


def test_the_explanation_quotes_a_formula_that_the_table_bears_out(cases):
    filled = [case for case in cases if case.truth["key_reasons"] == ["missing_data"]]
    assert filled
    for case in filled:
        pattern = r"rows of (\w+), (\w+) is exactly (\d+) times (\w+)"
        segment, side, factor, primary = re.search(pattern, case.truth["explanation"]).groups()
        assert {row[side] / row[primary] for row in rows_of(case) if row["segment"] == segment} == {
            int(factor)
        }


@pytest.mark.parametrize("count", [1, 2, 7])
def test_any_count_is_exact(count):
    truths = [case.truth for case in generate(count, 3, difficulty="raw")]
    assert len(truths) == count
    assert sum(truth["twin_of"] is None for truth in truths) == count % 2


def test_types_and_hints_can_be_chosen():
    plain, hinted = (generate(4, 1, types=["srm"], difficulty="raw", hints=hints) for hints in (False, True))
    assert {case.truth["trap"] for case in plain} == {"srm"}
    assert [case.data_csv for case in plain] == [case.data_csv for case in hinted]
    assert all("A reviewer suspects" in case.contract["notes"] for case in hinted)
    with pytest.raises(InputError, match="'twyman'; choose from guardrail_breach, logging_bug"):
        generate(2, 1, types=["twyman"], difficulty="raw")
