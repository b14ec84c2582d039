import pytest

from bve_core.studies.ab.reader.numbers import number_flags

CONTRACT = {
    "primary_metric": {"name": "revenue"},
    "guardrails": [{"name": "ctr", "max_drop_relative": 0.03}],
    "stats": {"alpha": 0.05},
    "decision_framework": {"practical_threshold_relative": 0.01},
}
WIDE = """\
segment,variant,n_users,revenue,revenue_effect_relative,revenue_p_value,ctr_effect_relative,ctr_p_value
all,control,1000,5000,,,,
all,test,1072,5405,0.0084,0.0123,-0.0561,0.3
"""
LONG = """segment,metric,n_control,n_test,mean_control,mean_test,effect_relative,ci_low,ci_high,p_value
all,revenue,1000,1072,5,5.042,0.0084,0.0018,0.015,0.0123
all,ctr,1000,1072,0.05,0.0472,-0.0561,-0.162,0.05,0.3
"""
tables = pytest.mark.parametrize("table", [WIDE, LONG], ids=["wide", "long"])


@tables
@pytest.mark.parametrize(
    "text",
    [
        "Revenue rose 0.84% (p=0.0123), below the 1% threshold.",
        "Revenue is +0.8% with p=0.01, and CTR fell about 6%.",
        "Выручка +0,84%, p=0,012.",
        "The test arm has +7.2% users.",
        "Revenue is 0.16% short of the threshold.",
        "CTR -5.61% exceeds the 3% limit.",
        "0.84% does not exceed the 1% bar.",
        "A correction would give p=0.049.",
        "Revenue is up (p=0.0123), far above the 0.5% of last year.",
    ],
)
def test_rounded_and_derived_figures_pass(table, text):
    assert number_flags({"rationale": text}, {"contract": CONTRACT, "table": table}) == []


@tables
@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Revenue rose 8.9%.", "8.9%"),
        ("Revenue moved +5.61%.", "sign"),
        ("The threshold is 2.4%.", "2.4%"),
        ("The lift has p=0.0004.", "0.0004"),
        ("0.8% is above the 1% threshold.", "below 1%"),
        ("CTR -5.61% is within the 3% limit.", "above 3%"),
        ("p=0.3 is below 0.05.", "above 0.05"),
        ("The p-value of 0.0123 is not significant.", "is significant"),
    ],
)
def test_what_the_case_does_not_bear_out_is_flagged(table, text, named):
    (flag,) = number_flags({"practical": f"Seen. {text}"}, {"contract": CONTRACT, "table": table})
    assert (flag.kind, flag.field, flag.quote) == ("number", "practical", text)
    assert named in flag.note
