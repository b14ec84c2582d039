import random

import pytest

from bve_core.records import Case, Corpus, CorpusInfo, Labels
from bve_core.registry import load_corpus
from bve_core.studies.ab.audit import audit_corpus
from bve_core.studies.ab.audit.leaks import find_leaks
from bve_core.studies.ab.audit.summary import summarise
from bve_core.studies.ab.folder_corpus import ab_corpus

pytestmark = pytest.mark.slow

LONG = (
    "segment,period,variant,metric,n_control,n_test,mean_control,mean_test,sd,"
    "effect_relative,ci_low,ci_high,p_value\n"
)
WIDE = "segment,variant,n_users,ctr,ctr_effect_relative,ctr_p_value\n"


def ab_case(table, name="a", expected="ship", scoring=None, **contract):
    shown = {"contract": {"primary_metric": {"name": "spend"}, **contract}, "table": table}
    return Case.of(name, shown, expected=expected, **(scoring or {}))


def audit_of(*cases):
    return audit_corpus(ab_corpus("mine", list(cases)))


def spend(p="0.0339", n="10000,10000", sd="10.0", interval="0.0023,0.0577"):
    return f"{LONG}all,all,test,spend,{n},10.00,10.30,{sd},0.0300,{interval},{p}\n"


def leak(leaks, feature, target="verdict"):
    return next(found for found in leaks if (found.feature, found.target) == (feature, target))


def test_the_public_corpus_is_exposed(shared):
    basic, traps = (
        audit_corpus(load_corpus("verdicts", str(shared / "corpus" / name))) for name in ("basic", "traps")
    )
    assert leak(traps.leaks, "title").accuracy.value == pytest.approx(0.986, abs=0.01)
    assert all(leak(traps.leaks, f, t).leaks for f in ("title", "notes") for t in ("verdict", "category"))
    never = next(score.anti_ship for score in traps.rules if score.constant == "no_ship")
    assert (never.successes, never.n) == (584, 594)
    assert basic.guardrails_without_data.cases + traps.guardrails_without_data.cases == 172
    assert traps.p_values.recomputed == 0
    assert traps.p_values.cases > 100
    assert traps.sample_ratio_mismatch.cases == 14


def test_standard_cannot_be_gamed():
    corpus = load_corpus("verdicts", "standard")
    audit = audit_corpus(corpus)
    assert len(audit.rules) == 4
    for score in audit.rules:
        assert score.strict.value < (0.52 if score.constant else 0.65), score.rule
    # Probes make one large category, which could hide a leak about the 33 small ones.
    typed = find_leaks([case for case in corpus.cases if case.category != "missing_evidence"])
    for leaks in (audit.leaks, typed):
        for feature in ("title", "notes", "id"):
            assert max(leak(leaks, feature, target).margin for target in ("verdict", "category")) < 0.05
    assert audit.p_values.recomputed == audit.p_values.printed > 1000
    assert audit.p_values.faults == audit.guardrails_without_data.faults == ()
    assert audit.sample_ratio_mismatch.faults == audit.duplicates.groups == ()


def test_twins_are_kept_together():
    rng = random.Random(0)
    cases = []
    for pair in range(100):
        title, verdict = f"title {pair}", rng.choice(["ship", "no_ship"])
        cases += [ab_case(spend(), f"{pair}{x}", verdict, {"cluster": str(pair)}, title=title) for x in "ab"]
    assert not leak(find_leaks(cases), "title").leaks
    assert leak(find_leaks([case.model_copy(update={"cluster": case.id}) for case in cases]), "title").leaks


def test_ids_in_blocks_and_length_leak():
    verdicts = ["ship"] * 50 + ["no_ship"] * 50
    leaks = find_leaks([ab_case(spend(), f"c{i:03}", v, domain="x" * len(v)) for i, v in enumerate(verdicts)])
    assert [found.feature for found in leaks if found.leaks] == ["id", "length"]


@pytest.mark.parametrize(
    ("table", "disagree"),
    [
        (spend(), 0),
        (spend("0.03"), 0),
        (spend("<0.05"), 0),
        (spend("0.004"), 1),
        (spend("0.2"), 1),
        (spend("1.5"), 1),
        (spend("0.001", n="900000,900000"), 0),
        (spend("0.0004", n="900000,900000"), 1),
        (spend(sd=""), 0),
        (spend("0.2", sd="unknown"), 1),
        (spend("0.2", sd="", interval=","), 0),
        (f"{WIDE}all,control,500000,0.0700,,\nall,test,500000,0.0630,-0.1,0.03\n", 1),
        (f"{WIDE}all,control,12000,0.0700,,\nall,test,12000,0.0630,-0.1,0.03\n", 0),
        (
            f"{WIDE}all,control,900,,,\nall,test,900,,0.01,0.248\nios,control,300,,,\nios,test,300,,0.01,0.248\n",
            1,
        ),
    ],
)
def test_p_values(table, disagree):
    assert audit_of(ab_case(table)).p_values.disagree == disagree


def test_guardrails_without_data():
    table = spend() + "all,all,test,churn,10000,10000,,,,,,,\n"
    rails = {"guardrails": [{"name": "Churn"}, {"name": "spend"}]}
    audit = audit_of(ab_case(table, **rails), ab_case(table, "b", scoring={"probe": "tempting"}, **rails))
    found = audit.guardrails_without_data
    assert [(fault.case_id, fault.detail) for fault in found.faults] == [("a", "churn has no values")]
    assert found.intended == 1


@pytest.mark.parametrize(
    ("extra", "unplanned", "intended"),
    [
        ({}, 1, 0),
        ({"randomization": {"target_split": [0.6, 0.4]}}, 0, 0),
        ({"population": {"planned_split": [{"segment": "all", "ratio": [60, 40]}]}}, 0, 0),
        ({"population": "everyone", "randomization": {"target_split": "even"}}, 1, 0),
        ({"scoring": {"category": "srm"}}, 0, 1),
        ({"scoring": {"category": "srm", "truth": {"twin_of": "b", "mechanism": "none"}}}, 1, 0),
    ],
)
def test_sample_ratio_mismatch(extra, unplanned, intended):
    found = audit_of(ab_case(spend(n="6000,4000"), **extra)).sample_ratio_mismatch
    assert (found.cases, found.intended) == (unplanned, intended)


def test_duplicates_ignore_title_and_report_conflicts():
    found = audit_of(
        ab_case(spend(), "a", title="One"),
        ab_case(spend(), "b", "no_ship", title="Two"),
        ab_case(spend("0.03"), "c", domain="news"),
        ab_case(spend("0.03"), "d", domain="games"),
    ).duplicates
    assert (found.cases, found.groups, found.conflicting) == (1, (("a", "b"),), (("a", "b"),))
    assert found.shared_tables == (("c", "d"),)


def test_a_table_of_ones_own_gets_the_checks_that_apply():
    texts = [(f"{'срочно' if i % 4 else 'спасибо'} {i}", "escalate" if i % 4 else "close") for i in range(80)]
    texts.append(("  СРОЧНО 1", "escalate"))
    cases = [
        Case.of(f"r{i}", {"input": {"text": t, "blank": ""}}, expected=v) for i, (t, v) in enumerate(texts)
    ]
    info = CorpusInfo(
        name="tickets",
        study="verdicts",
        labels=Labels(names=("close", "escalate", "ask")),
        meta={"task": "Sort."},
    )
    audit = audit_corpus(Corpus(info=info, cases=tuple(cases)))
    assert audit.balance.verdicts == {"close": 20, "escalate": 61, "ask": 0}
    assert [(s.strict.successes, s.anti_ship) for s in audit.rules] == [(20, None), (61, None), (0, None)]
    assert leak(audit.leaks, "input.text").leaks
    assert not leak(audit.leaks, "input.blank").leaks
    assert audit.p_values is audit.guardrails_without_data is audit.sample_ratio_mismatch is None
    assert audit.duplicates.groups == (("r1", "r80"),)
    assert "ship" not in summarise(audit)


def test_a_lone_probe_has_undefined_scores():
    audit = audit_of(ab_case(spend(), scoring={"probe": "soft"}))
    assert {score.strict.value for score in audit.rules} == {None}
    assert "not measured" in summarise(audit)
