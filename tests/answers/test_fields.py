import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bve_core.records import Case, CorpusInfo, Exchange, Reply, Request, Settings
from bve_core.studies.ab import vocabulary as ab
from bve_core.studies.ab.study import STUDY
from support.corpus import AB_MODES
from support.server import answer

FREE, SGR = AB_MODES
SHOWN = {"contract": {"primary_metric": {"name": "revenue"}}, "table": "segment,variant\nall,test\n"}
CASE = Case.of("c", SHOWN, expected="no_ship", truth={"mechanism": "guardrail_breach"})
CHECKS = dict.fromkeys(ab.CHECKS, "Looked.")


def read(text, mode=FREE, **reply):
    given = Reply(text=text, **{"stop_reason": "stop"} | reply)
    exchange = Exchange(role="subject", request=Request.of("Decide."), reply=given)
    return STUDY.score(
        CASE, CorpusInfo(name="shop", study="verdicts", labels=ab.LABELS), mode, Settings(), [exchange]
    )


@pytest.mark.parametrize("ending", [{"finish": "truncated"}, {"stop_reason": None}])
@pytest.mark.parametrize(
    "text",
    [
        '<think>maybe {"verdict": "ship"}',
        '{"verdict": "ship", "rationale": "The gain',
        'So: {"checks": {"practical": "Yes"}, "verdict": "ship", "rationale": "A',
        'Sure. <think>maybe {"verdict": "ship"}',
    ],
)
def test_a_cut_off_reply_has_no_verdict(text, ending):
    score = read(text, **ending)
    assert (score.status, score.verdict, score.correct) == ("truncated", None, False)


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_a_draft_in_the_thinking_is_kept_but_is_not_the_answer(opening):
    score = read(f"{opening}Perhaps {answer('ship')}</think>\n" + '{"verdict": "no_ship"}')
    assert score.verdict == "no_ship"
    assert score.detail["thinking"] == f"Perhaps {answer('ship')}"


def test_a_closing_tag_inside_the_rationale_is_only_text():
    assert read(answer(rationale="It printed </think> twice.")).verdict == "no_ship"


@pytest.mark.parametrize(
    "spelling", ["no_ship", "No-Ship", "do not ship", "NO SHIP.", "Don't ship", "**no_ship**"]
)
def test_spellings_of_no_ship(spelling):
    assert read(answer(spelling)).verdict == "no_ship"


@pytest.mark.parametrize(
    "spelling", ["ship later", "ship | no_ship", "never ship it", "", None, True, ["ship", "no_ship"]]
)
def test_ship_is_never_read_by_substring(spelling):
    assert read(answer(spelling)).status == "malformed"


@pytest.mark.parametrize(
    "wrapping", ["{}", "```json\n{}\n```", "Given {{a}} and a }} I say {} as {{above}}."]
)
def test_braces_in_the_rationale(wrapping):
    rationale = "the set {a, b} and a stray }"
    assert read(wrapping.format(answer(rationale=rationale))).detail["rationale"] == rationale


@pytest.mark.parametrize(
    "text",
    [
        '{"verdict": "no_ship", "extra": [1, 2,],}',
        "{'verdict': 'no_ship', 'confidence': 0.8}",
        '{"verdict": "no_ship", "rationale": "A "quoted" word."}',
        '{"answer": {"Verdict": "no_ship"}}',
        "**Verdict:** no_ship\nRationale: too small.",
        "no_ship",
        "Verdict: no_ship (the guardrail is breached)",
        'Format: {"verdict": "<ship | no_ship>"}\nVerdict: no_ship',
        answer("ship") + ' Wait. {"verdict": "no_ship", "confidence": 0.9}',
        answer("no_ship") + ' Had it held: {"verdict": "ship"}',
    ],
)
def test_one_valid_verdict_is_an_answer(text):
    assert read(text).verdict == "no_ship"


def test_the_last_verdict_line_counts_and_may_take_the_verdict_back():
    assert read("Verdict: ship\nVerdict: no_ship").verdict == "no_ship"
    assert read("Verdict: ship\nFinal verdict: on reflection, hold it").status == "malformed"


def test_refused_and_empty_replies():
    assert [read("No.", finish="refused").status, read("").status] == ["refused", "malformed"]


def test_a_verdict_before_the_checks_is_scored_and_marked():
    late = read(json.dumps({"verdict": "no_ship", "checks": CHECKS}), SGR)
    assert late.correct and "out_of_order" in late.tags
    assert "out_of_order" not in read(answer(checks=CHECKS), SGR).tags


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (85, 0.85),
        ("85%", 0.85),
        ("0.85", 0.85),
        (1, 1),
        (0, 0),
        (None, None),
        ("high", None),
        (850, None),
        (True, None),
    ],
)
def test_confidence(written, meant):
    assert read(answer(confidence=written)).confidence == meant


def test_the_public_name_of_a_mechanism_counts():
    assert read(answer(mechanism="guardrail_violation")).mechanism_correct
    assert "wrong_mechanism" in read(answer(mechanism="srm")).tags


@given(st.text(), st.sampled_from(ab.LABELS.names))
def test_no_rationale_can_change_the_verdict(rationale, verdict):
    assert read(answer(verdict, rationale=rationale)).verdict == verdict
