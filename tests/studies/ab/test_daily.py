"""What reads an A/B table copes with one that holds only counts and sums."""

import math

import pytest

from bve_core.records import Case
from bve_core.studies.ab.audit.guardrails import guardrails_without_data
from bve_core.studies.ab.audit.sample_ratio import sample_ratio_mismatches
from bve_core.studies.ab.effects import overall, read_case
from bve_core.studies.ab.effects_chart import effects_chart
from bve_core.studies.ab.reader.numbers import number_flags

CONTRACT = {
    "primary_metric": {"name": "buyers", "kind": "count of users"},
    "guardrails": [{"name": "refunds", "direction": "down", "max_drop_relative": 0.03, "sd_over_mean": 2}],
    "population": {"planned_split": [{"segment": "new", "test_percent_by_day": [20, 80, 50]}]},
}
TABLE = """day,segment,n_control,n_test,buyers_control,buyers_test,refunds_control,refunds_test
1,new,8000,2000,800,180,8000,2000
2,new,2000,8000,600,2160,6000,24000
3,new,5000,5000,400,1000,5000,5000
"""


def shown(table=TABLE):
    return {"contract": CONTRACT, "table": table}


def test_the_headline_is_pooled_and_the_weighted_effect_compares_within_rows():
    _, effects = read_case(shown(TABLE.partition("3,new")[0]))
    assert overall(effects, "buyers").change == pytest.approx(2340 / 1400 - 1)
    buyers, refunds = (
        next(e for e in effects if (e.metric, e.variant) == (name, "weighted"))
        for name in ("buyers", "refunds")
    )
    control = (0.1 * 0.9 / 8000 + 0.3 * 0.7 / 2000) / 0.4**2
    test = (0.09 * 0.91 / 2000 + 0.27 * 0.73 / 8000) / 0.36**2
    assert (buyers.change, refunds.change) == pytest.approx((-0.1, 0))
    assert buyers.high - buyers.change == pytest.approx(1.959964 * 0.9 * math.sqrt(control + test))
    assert "only counts and sums" in effects_chart(shown()).note


@pytest.mark.parametrize(
    "edit",
    [("800,", "many,"), ("800,", ","), ("1,new,8000", "1,new,0"), ("buyers", "b")],
)
def test_a_damaged_table_gives_no_effects(edit):
    assert read_case(shown(TABLE.replace(*edit)))[1] == []


def test_the_audit_follows_a_split_that_changes_by_day():
    sound, skewed = (
        Case.of(name, shown(table), truth={}, expected="ship")
        for name, table in (("sound", TABLE), ("skewed", TABLE.replace("5000,5000,400", "4500,5500,400")))
    )
    found = sample_ratio_mismatches([sound, skewed])
    assert (found.checked, [fault.case_id for fault in found.faults]) == (2, ["skewed"])
    assert guardrails_without_data([sound]).cases == 0


def test_a_worked_figure_is_not_called_absent_but_a_false_comparison_is_flagged():
    assert number_flags({"rationale": "Buyers fell by -7.31% in the second week."}, shown()) == []
    assert number_flags({"rationale": "The gain of 2.1% is above the 4% threshold."}, shown())
