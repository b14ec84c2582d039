import pytest
from pytest import approx

from bve_core.studies.ab import vocabulary as ab
from bve_core.studies.ab.baselines import threshold
from bve_core.studies.ab.effects import overall, read_effects

HEADER = "segment,variant,metric,n_control,n_test,mean_control,mean_test,sd,effect_relative,p_value\n"


def test_results_that_a_row_leaves_out_are_computed_from_its_means():
    [effect] = read_effects(
        HEADER + "all,test,revenue,200,200,10,11,5,,\nall,test,users_assigned,200,200,,,,,\n"
    )
    assert effect.computed
    assert (effect.change, effect.low, effect.high, effect.p_value) == approx(
        (0.1, 0.002, 0.198, 0.0455), abs=1e-4
    )


@pytest.mark.parametrize(
    ("direction", "primary", "latency", "verdict"),
    [
        ("up", "0.01,0.049", "0.03", "ship"),
        ("up", "0.01,0.05", "0", "no_ship"),
        ("up", "0.0099,0.001", "0", "no_ship"),
        ("up", "0.02,0.001", "0.031", "no_ship"),
        ("up", "0.02,0.001", "-0.2", "ship"),
        ("up", "0.02,0.001", "", "ship"),
        ("down", "-0.02,0.001", "0", "ship"),
        ("down", "0.02,0.001", "0", "no_ship"),
    ],
)
def test_the_threshold_rule_at_its_edges(direction, primary, latency, verdict):
    contract = {
        "primary_metric": {"name": "goal", "direction": direction},
        "guardrails": [{"name": "latency", "direction": "down", "max_drop_relative": 0.03}],
        "decision_framework": {"practical_threshold_relative": 0.01},
    }
    table = f"{HEADER}new,test,goal,,,,,,-0.5,0.9\nall,test,goal,,,,,,{primary}\n"
    table += f"all,test,latency,,,,,,{latency},\n"
    assert threshold({"contract": contract, "table": table}, ab.LABELS) == verdict


@pytest.mark.parametrize(
    ("name", "is_whole"), [("overall", True), ("All users", True), ("TOTAL", True), ("all_new", False)]
)
def test_the_usual_names_for_the_whole_population_are_one(name, is_whole):
    effects = read_effects(f"segment,metric,effect_relative\n{name},revenue,0.02\nios,revenue,0\n")
    assert (overall(effects, "revenue") is not None) == is_whole
