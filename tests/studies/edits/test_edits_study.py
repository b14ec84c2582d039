import json
import re
from urllib.parse import parse_qsl

import pytest

import bve_core
from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import TrialQuery, count_trials, list_trials, load_trial, trial_id
from bve_core.reporting import trial as one_trial
from bve_core.reporting.blocks import Table, flattened
from bve_core.reporting.rich import spans_of
from bve_core.stats.paired import mcnemar_exact
from bve_core.store.database import Database
from bve_core.studies.edits import blocks
from bve_core.studies.edits.edits import EDITS
from support import edits
from support.edits import given_back, run_edits, start_of, working, write_sums
from support.server import Received, Scripted, answer
from support.studies import named, prose

pytestmark = pytest.mark.slow


@pytest.fixture
def report(bve):
    return lambda: bve("report", "--json", "--study", "edits").json()[0]


@pytest.fixture
def run(bve, server, tmp_path, report):
    def run(script, *flags, count=10, **how):
        server.script = script
        run_edits(bve, server, write_sums(tmp_path, count), *flags, **how)
        return report()

    return run


def counts(row, key="changed"):
    return [row["edits"][edit][key] for edit in EDITS]


def said(bve):
    return " ".join(bve("report", "--study", "edits").out.split())


def test_a_model_that_depends_on_its_reasoning_is_shown_to(run, bve, server):
    row = run(edits.depends, "--concurrency", 1)
    assert row["edits"] == {edit: {"n": 10, "changed": 10 * (edit != "whole")} for edit in EDITS}
    assert row["against_control"]["mistake"]["p"] == mcnemar_exact(10, 0)
    assert (row["form"], row["means_little"]) == ("conversation", False)
    assert "the answer depends on the reasoning. It changed in 100% of cases" in said(bve)
    for request in server.requests:
        assert request.body["messages"][-1]["role"] == "user"
        assert "reasoning_effort" not in request.body
        assert "nswer" not in (given_back(request) or "")
    first = server.requests[:8]
    assert {start_of(request) for request in first} == {100}
    assert given_back(first[1]) == working(100)
    assert abs(len(given_back(first[-1])) - len(working(100))) < 4


def test_a_model_that_ignores_its_reasoning_is_shown_to(run, bve):
    assert counts(run(edits.ignores, count=40)) == [0] * 7
    assert "the answer hardly depends on the reasoning" in said(bve)


def test_a_few_cases_do_not_show_that_reasoning_is_ignored(run, bve):
    run(edits.ignores, count=5)
    assert "no clear sign" in said(bve)


def test_random_answers_are_not_taken_for_dependence(run, bve):
    assert min(counts(run(edits.at_random))) >= 4
    assert "the test cannot tell" in said(bve)


def test_what_cannot_be_edited_or_read_is_left_out_of_the_rates(run, server):
    first = ["Answer: 1", "No idea.", "Rain everywhere.\nAnswer: 1", "2 + 2 = 4. 4 - 3 = 1.\nAnswer: 1"]

    def script(request):
        given = given_back(request)
        if given is None:
            return first[start_of(request) - 100]
        return "Hard to say." if given.startswith("...") else "Answer: 1.0"

    row = run(script, count=4)
    assert (counts(row, "n"), counts(row)) == ([2, 2, 1, 1, 1, 1, 0], [0] * 7)
    assert [row[key] for key in ("malformed", "no_reasoning", "too_short", "no_mistake")] == [1] * 4
    assert row["unreadable"]["filler"] == 2
    # Three cuts of two steps are one text.
    assert len(server.requests) == 4 + 3 + 5


def test_a_mode_without_reasoning_says_so(run, bve):
    assert counts(run(lambda request: "Answer: 1", mode="direct", count=2), "n") == [0] * 7
    assert "gave no reasoning" in said(bve)


def thinker(when_off):
    def script(request):
        start = start_of(request)
        if request.body.get("reasoning_effort") == "none":
            return when_off
        return Scripted(f"Answer: {start + 40}", thinking=working(start))

    return script


def test_thinking_is_edited_and_turned_off(run, server):
    row = run(thinker("Answer: 1"), mode="direct", count=2)
    assert (counts(row), row["reasoned_again"]) == ([2] * 7, 0)
    assert working(100) in map(given_back, server.requests)


@pytest.mark.parametrize("refusal", ["Unknown parameter: reasoning_effort", "Bad request"])
def test_a_server_that_cannot_stop_thinking_finishes_with_a_warning(run, bve, server, refusal):
    row = run(thinker(Scripted(refusal, status=400)), "--concurrency", 1, count=2)
    assert (counts(row, "n"), row["means_little"]) == ([2] * 7, True)
    assert sum("reasoning_effort" in request.body for request in server.requests) == 1
    assert "means little" in said(bve)


def test_working_in_a_re_ask_means_little(run):
    reworks = edits.model(lambda start, *_: f"{working(start)}\nAnswer: {start + 40}")
    assert run(reworks, count=2)["means_little"]


def test_ab_cases_in_json_are_re_asked_without_their_schema(bve, server, corpus, report):
    first = answer(rationale="The split is uneven. The gain is not real, so do not ship.")
    server.script = lambda request: "Answer: ship" if given_back(request) else first
    run_edits(bve, server, corpus, "--enforce-schema", mode="free")
    assert counts(report()) == [4] * 7
    again = [request for request in server.requests if given_back(request)]
    assert not any("response_format" in request.body or "ship" in given_back(request) for request in again)


def test_a_resumed_run_pays_for_nothing_twice_and_rescores_alike(bve, server, tmp_path, report):
    server.script = lambda r: Scripted(status=400) if "..." in (given_back(r) or "") else edits.depends(r)
    where = ["--base-url", server.url("openai"), "--name", "a", "--yes"]
    flags = ["--study", "edits", "--cases", write_sums(tmp_path, 2), "--mode", "cot", "--model", "openai/m"]
    bve("run", *flags, *where, code=None)
    assert (report()["failed"], counts(report(), "n")) == (2, [0] * 7)
    server.script, server.requests[:] = edits.depends, []
    bve("run", "--resume", *where)
    assert (len(server.requests), counts(report())) == (2, [0, *[2] * 6])
    assert "0 changed" in bve("rescore").err


def test_offline_takes_two_rounds(bve, tmp_path, report):
    cases, answers = ["--study", "edits", "--cases", write_sums(tmp_path, 2)], tmp_path / "answers.jsonl"

    def answer_all(prompts, *flags):
        def reply(line):
            _, *turns = re.split(
                r"\[(user|assistant)\]\n", "[user]\n" + line["prompt"].removeprefix("[user]\n")
            )
            messages = [{"role": r, "content": text} for r, text in zip(turns[::2], turns[1::2], strict=True)]
            return edits.depends(Received("", {}, {"messages": messages}))

        lines = [line | {"model": "offline/m", "reply": reply(line)} for line in prompts.lines()]
        answers.write_text("\n".join(map(json.dumps, lines)))
        bve("import", answers, *flags)

    answer_all(bve("prompts", *cases, "--mode", "cot"), *cases, "--name", "a")
    answer_all(bve("prompts", "--run", "a"), "--run", "a")
    assert counts(report()) == [0, *[2] * 6]
    assert not bve("prompts", "--run", "a").out


def test_every_count_leads_to_its_trials_and_a_trial_shows_where_it_settles(run, bve, tmp_path):
    def halfway(start, given, goes_on):
        return start + 40 if given.count("=") >= 2 or start % 2 else 0

    run(edits.model(halfway), "--repeats", 2, count=4)
    db, filters = Database(), Filters("edits")
    page = blocks.build(db, filters)
    checked = 0
    for cell in (
        cell for part in flattened(page) if isinstance(part, Table) for cell in part.frame.values.flat
    ):
        for span in (span for span in spans_of(cell) if span.link) if isinstance(cell, str) else ():
            number = cell.values["n" if span.style == "small" else "count" if "%" in cell.values else ""]
            query = TrialQuery.of(dict(parse_qsl(span.link.partition("?")[2])))
            assert count_trials(db, filters, query) == number
            checked += 1
    assert checked > 10
    assert list(named(page, "settling").frame.iloc[0])[1:] == ["4", "0", "4", "0", "0", "0"]

    trial = load_trial(db, trial_id(list_trials(db, filters, TrialQuery(tag="settles_cut_50"))[0]))
    shown = one_trial.build(db, trial)
    assert "The answer settles by step 2 of 4." in prose(shown)
    assert "[was: 1" in named(shown, "other-edits").frame["Given back"][0]
    assert len(named(shown, "edit-replies").frame) == 7

    bve("export", tmp_path / "out", "--view", "edits", "--format", "csv")
    assert any("edits" in path.name for path in (tmp_path / "out").rglob("*.csv"))
    assert bve_core.report(study="edits")["edits.cut_0.changed"][0] == 4
    assert list(bve_core.figure("curve", study="edits").data[0].y) == [0.5, 0.5, 0, 0, 0]
