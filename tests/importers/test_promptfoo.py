import json
from pathlib import Path

import pytest

from bve_core.errors import InputError
from bve_core.records import READ_OTHERWISE, Usage

LOGS = Path(__file__).parents[1] / "fixtures" / "promptfoo"


@pytest.fixture
def edited(tmp_path):
    def write(name, change):
        output = json.loads((LOGS / name).read_text())
        for result in output["results"]["results"]:
            change(result, output)
        (path := tmp_path / name).write_text(json.dumps(output, indent=2))
        return path

    return write


@pytest.mark.parametrize("name", ["bare.json", "bare.jsonl", "grid.json", "checks.json"])
def test_each_accuracy_is_the_tools_pass_rate(imported, name):
    stored = imported(LOGS / name)
    columns = json.loads((LOGS / name).with_suffix(".json").read_text())["results"]["prompts"]
    theirs = [
        (c["provider"], m["testPassCount"] / (m["testPassCount"] + m["testFailCount"] + m["testErrorCount"]))
        for c in columns
        for m in [c["metrics"]]
    ]
    assert sorted((model, stored.accuracy(n)) for n, (model, _) in enumerate(stored.arms)) == sorted(theirs)


def test_providers_are_models_and_prompts_are_modes_of_the_same_cases(imported):
    bare, grid = imported(LOGS / "bare.json"), imported(LOGS / "grid.json")
    assert bare.arms == [("openai:chat:scripted", "bare")]
    assert {mode for _, mode in grid.arms} == {"steps", "capital-of-country-in-a-word"}
    assert (bare.cases[0].shown, bare.cases[0].expected) == ({"input": {"country": "France"}}, "Paris")
    assert {case.hash for case in bare.cases} == {case.hash for case in grid.cases}
    assert "Think step by step." in {prompt.system for prompt in grid.prompts}
    assert imported(LOGS / "checks.json").run.corpus.name != bare.run.corpus.name == grid.run.corpus.name


def test_repeats_and_errors(imported):
    stored = imported(LOGS / "bare.json")
    assert [trial.repeat for trial in stored.trials] == [0, 1] * 4
    assert [score.status for score in stored.scores] == ["answered"] * 6 + ["malformed"] * 2
    assert "scripted outage" in stored.calls[-1].reply.stop_details
    assert "2 of 8 results are errors" in stored.news
    assert imported(LOGS / "bare.json") is None


def test_an_answer_that_only_contains_the_expected_one_is_listed(imported):
    stored = imported(LOGS / "grid.json")
    differing = {(stored.scores[n].verdict, stored.scores[n].correct) for n in stored.tagged(READ_OTHERWISE)}
    assert {("Sydney", True), ("lima", False)} <= differing


def test_tests_that_name_no_answer(imported):
    stored = imported(LOGS / "checks.json")
    assert [case.expected for case in stored.cases] == [None, None, None, None, "yes", None, None]
    assert [score.correct for score in stored.scores] == [True, False, True, False, True, False, False]
    assert len({case.id for case in stored.cases}) == 7
    assert stored.cases[2].category == "form"
    assert "llm-rubric Is polite" in stored.cases[0].truth["explanation"]
    assert stored.tagged(READ_OTHERWISE) == []


def test_an_error_is_unanswered_even_where_no_answer_is_expected(imported, edited):
    def err(result, _):
        result |= {"success": False, "failureReason": 2, "error": "Boom\n    at f (x.js:1)", "response": None}

    stored = imported(edited("checks.json", err))
    assert {(score.status, score.correct) for score in stored.scores} == {("malformed", False)}
    assert stored.calls[0].reply.stop_details == "Boom"


def test_the_order_in_which_results_ended_changes_no_case(imported, tmp_path):
    results = json.loads((LOGS / "checks.json").read_text())["results"]["results"]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, reversed(results))))
    assert imported(tmp_path / "a.jsonl", mode="b").cases[::-1] == imported(LOGS / "checks.json").cases


def test_tokens_cost_and_latency_of_what_was_really_called(imported, edited):
    def price(result, _):
        result["latencyMs"], result["cost"] = 250, 0.002 * (result["testIdx"] == 0)
        if result["testIdx"] == 0:
            result["response"]["tokenUsage"]["completionDetails"] = {"cacheReadInputTokens": 8}
            result["response"]["output"] = "Thinking: Hm.\n\nSo.\nSignature: abc=\n\nParis"
        if result["testIdx"] == 1:
            result["response"]["cached"] = True

    first, cached, *_ = imported(edited("bare.json", price)).calls
    assert (first.reply.usage, first.cost, first.latency) == (
        Usage(input=12, output=5, cache_read=8),
        0.002,
        0.25,
    )
    assert (first.reply.text, first.reply.thinking) == ("Paris", "Hm.\n\nSo.")
    assert (cached.reply.usage, cached.cost, cached.latency) == (None, None, None)


def test_one_provider_listed_twice_is_two_models(imported, edited):
    stored = imported(edited("grid.json", lambda result, _: result.update(provider={"id": "p"})))
    assert len(stored.arms) == 4
    assert {model for model, _ in stored.arms} == {"p", "p-2"}


def test_vars_that_every_test_is_given_belong_to_the_prompt(imported, edited):
    def brief(result, output):
        output["config"]["defaultTest"]["vars"] = {"tone": "brief"}
        result["vars"]["tone"] = "brief"

    assert imported(LOGS / "bare.json").cases == imported(edited("bare.json", brief), mode="b").cases


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "check", [{"type": "regex", "value": "^A"}, {"type": "equals", "value": "Answer: %s"}]
)
def test_an_edited_prompt_with_other_assertions_is_another_mode_of_the_same_cases(
    imported, edited, check, order
):
    def reword(result, output):
        output["results"]["prompts"][0]["raw"] = "Which city rules {{country}}?"
        result["testCase"]["assert"] = [
            check | {"value": check["value"].replace("%s", result["vars"]["capital"])}
        ]
        del result["vars"]["capital"]

    first, second = map(imported, [LOGS / "bare.json", edited("bare.json", reword)][::order])
    assert first.cases == second.cases
    assert (second.arms, second.accuracy()) == ([("openai:chat:scripted", "bare-2")], 3 / 8)


def test_an_early_release_has_no_test_numbers(imported, edited):
    def early(result, output):
        output["results"].pop("prompts", None)
        for key in ("testCase", "testIdx", "promptIdx", "failureReason"):
            del result[key]

    stored = imported(edited("grid.json", early))
    assert sorted(map(stored.accuracy, range(4))) == [0.25, 0.25, 1, 1]
    assert {case.expected for case in stored.cases} == {"Paris", "Canberra", "Lima", "Nairobi"}


def test_bad_input_is_refused_with_its_place(imported, edited, tmp_path):
    with pytest.raises(InputError, match=r"bare.json, line \d+: success: "):
        imported(edited("bare.json", lambda result, _: result.pop("success")))
    (tmp_path / "cut.json").write_text((LOGS / "bare.json").read_text()[:9000])
    with pytest.raises(InputError, match=r"cut.json, line \d+: not valid JSON"):
        imported(tmp_path / "cut.json")
    with pytest.raises(InputError, match=r"several models .* which --model would merge"):
        imported(LOGS / "grid.json", model="one")
