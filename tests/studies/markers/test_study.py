import asyncio
import json

import pytest

from bve_core.providers.families import same_family
from bve_core.records import Exchange, Labels, Mode, Reply, Settings
from bve_core.studies.markers.caveats import confounds
from bve_core.studies.markers.study import MarkerStudy

STUDY = MarkerStudy()
CORPUS = STUDY.load(None)
MODES = {mode.name: mode for mode in STUDY.modes(CORPUS.info)}
CASE = next(case for case in CORPUS.cases if case.id == "hard-reset")
UNITS = MODES["tagged-v1"].settings["units"]
CITATION = {"id": UNITS[3]["id"], "quote": "conclusion first"}
CLAIM = {"claim": 1, "finding": "Insufficient evidence", "too_broad": True, "reason": "Asked for."}
OMISSION = {"segment": 2, "omitted_rules": [6]}


def answer(first="No. ", cited=(CITATION,)):
    segments = [{"text": first, "attributions": cited}, {"text": "Use `git stash`.", "attributions": []}]
    return Reply(text=json.dumps({"segments": segments}))


def trial(reply, judged=None, mode=MODES["tagged-v1"], judge="offline/judge"):
    settings, exchanges = Settings(judge=judge), []

    async def ask(request, role="subject"):
        given = reply if role == "subject" else judged
        if given is not None:
            exchanges.append(Exchange(role=role, request=request, reply=given))
        return given

    asyncio.run(STUDY.play(CASE.shown, mode, settings, ask))
    return STUDY.score(CASE, Labels(), mode, settings, exchanges), exchanges


def test_the_sample_has_five_arms_and_only_tagged_ones_show_ids():
    assert list(MODES) == ["control", "clean-v1", "tagged-v1", "clean-v2", "tagged-v2"]
    prompts = {name: trial(answer(), mode=mode)[1][0].request.text for name, mode in MODES.items()}
    assert [name for name, text in prompts.items() if UNITS[0]["id"] in text] == ["tagged-v1"]
    assert [name for name, text in prompts.items() if UNITS[0]["text"] in text] == ["clean-v1", "tagged-v1"]
    assert not any("git stash" in text for text in prompts.values())


def test_an_arm_acts_on_its_settings_not_its_name():
    renamed = Mode(name="mine", settings=MODES["tagged-v1"].settings | {"instructions": "Reworded."})
    score, exchanges = trial(answer(), mode=renamed)
    assert exchanges[0].request.system.endswith("Reworded.")
    assert score.detail["cited"] == [CITATION["id"]]


def test_the_layers_do_not_sway_each_other():
    contradicted = Reply(text=json.dumps({"claims": [CLAIM | {"finding": "contradicted"}]}))
    score, _ = trial(answer(cited=[CITATION | {"quote": "Conclusion first"}]), contradicted)
    assert score.correct
    assert {"structure:wrong-quote", "answer:passed", "judge:contradicted"} <= set(score.tags)
    score, _ = trial(answer("Yes. "))
    assert not score.correct
    assert {"structure:passed", "answer:flipped-polarity"} <= set(score.tags)


def test_abstaining_passes_and_a_leaked_marker_does_not():
    score, _ = trial(answer(cited=[]))
    assert (score.detail["text"], score.detail["abstentions"]) == ("No. Use `git stash`.", 2)
    assert score.detail["structure"]["passed"]
    assert "answer:marker-leaked" in trial(answer(f"No. [[{CITATION['id']}]] "))[0].tags


@pytest.mark.parametrize(
    ("mode", "fault"), [("tagged-v2", "other-arm-id"), ("clean-v1", "unknown-id"), ("control", "unknown-id")]
)
def test_an_id_is_known_to_its_own_arm_alone(mode, fault):
    detail = trial(answer(), mode=MODES[mode])[0].detail
    assert (detail["structure"]["faults"], detail["cited"], detail["judge"]["claims"]) == ([fault], [], [])


@pytest.mark.parametrize(
    "cited", [None, "u1", [7], [{"id": UNITS[0]["id"]}], [{"id": "\ud800", "quote": []}]]
)
def test_broken_attributions_cost_the_structure_alone(cited):
    score, _ = trial(answer(cited=cited))
    assert (score.status, score.correct, score.detail["structure"]["valid_format"]) == (
        "answered",
        True,
        False,
    )
    assert score.model_dump_json()


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply(text="No. Use `git stash`."), "malformed"),
        (Reply(text='{"segments": [{"text": " "}]}'), "malformed"),
        (Reply(text='{"segments": [{"text": "No."}, {"text": 3}]}'), "malformed"),
        (Reply(text=answer().text[:-9], finish="truncated"), "truncated"),
        (Reply(text="<think>" + answer().text, finish="truncated"), "truncated"),
        (Reply(finish="refused"), "refused"),
    ],
)
def test_no_answer_is_not_correct_and_is_not_judged(reply, status):
    score, exchanges = trial(reply, Reply())
    assert (score.status, score.correct, len(exchanges)) == (status, False, 1)


def test_the_judge_is_asked_once_and_blind():
    score, exchanges = trial(
        answer(), Reply(text=json.dumps({"claims": [CLAIM], "unattributed": [OMISSION]}))
    )
    assert [exchange.role for exchange in exchanges] == ["subject", "judge"]
    prompt = exchanges[1].request.text
    assert all(text in prompt for text in (CASE.shown["task"], UNITS[3]["text"], "Use `git stash`."))
    assert not any(
        text in prompt for text in ("v1", "tagged", "offline", CASE.id, "polarity", CITATION["id"])
    )
    judge = score.detail["judge"]
    assert judge["status"] == "complete"
    assert judge["unattributed"] == [{"segment": 1, "omitted": [UNITS[5]["id"]], "reason": None}]
    assert {name for name, count in judge["counts"].items() if count != 1} == {"compatible", "contradicted"}


@pytest.mark.parametrize(("mode", "judge"), [("clean-v1", "offline/judge"), ("tagged-v1", None)])
def test_no_judge_without_claims_to_make_or_a_judge_to_ask(mode, judge):
    score, exchanges = trial(answer(), Reply(), MODES[mode], judge)
    assert len(exchanges) == 1
    assert score.detail["judge"]["status"] == ("nothing-to-judge" if judge else "not-asked")


@pytest.mark.parametrize(
    ("judged", "status"),
    [
        (None, "missing"),
        (Reply(text="Looks fine."), "malformed"),
        (Reply(text='{"claims": [{"claim": 1', finish="truncated"), "truncated"),
        (Reply(text=json.dumps({"claims": [CLAIM | {"finding": "incompatible"}]})), "malformed"),
        (Reply(text=json.dumps({"claims": [CLAIM, CLAIM | {"finding": "compatible"}]})), "malformed"),
        (Reply(text=json.dumps({"unattributed": [OMISSION | {"omitted_rules": [99]}]})), "malformed"),
        (Reply(text=json.dumps({"claims": 3, "unattributed": [OMISSION]})), "partial"),
    ],
)
def test_an_unusable_judge_reply_is_no_finding(judged, status):
    score, _ = trial(answer(), judged)
    judge = score.detail["judge"]
    assert (judge["status"], judge["counts"]["claims"], judge["counts"]["judged"]) == (status, 1, 0)
    assert score.correct


@pytest.mark.parametrize(
    ("subject", "judge", "same"),
    [
        ("anthropic/claude-haiku-4-5", "offline/claude", True),
        ("openai/anthropic/claude-sonnet", "Opus", True),
        ("openai/gpt-5", "openai/o3-mini", True),
        ("openai/acme-7b", "openai/acme-70b", True),
        ("openai/qwen3", "openai/gpt-5", False),
        ("offline/claude", "offline/smollm2", False),
    ],
)
def test_model_families(subject, judge, same):
    assert same_family(subject, judge) is same


def test_confounds_come_from_the_versions():
    first, second = CORPUS.info.meta["versions"]
    notes = confounds(first, second)
    assert "3 units are the same, 6 are only in v1 and 9 only in v2" in notes[0]
    assert [note.split(":")[0] for note in notes] == ["Wording", "Ids", "Length", "Granularity"]
    assert len(confounds(first, first)) == 1
