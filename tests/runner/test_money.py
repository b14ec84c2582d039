import re

import pytest
from pytest import approx

import bve_core
from bve_core.errors import InputError
from bve_core.runner.estimate import estimate_rest
from bve_core.store.database import Database
from bve_core.store.results import Results
from support.server import Scripted, answer, message, sent_as

pytestmark = pytest.mark.slow


def spent():
    return Database().rows("SELECT coalesce(sum(cost), 0) AS cost FROM calls")[0]["cost"]


def writing(tokens):
    """Wants to write so many tokens, and stops at the request's limit."""

    def script(request):
        wanted, limit = tokens(), request.body["max_tokens"]
        return Scripted(
            answer(), "truncated" if wanted > limit else "complete", output_tokens=min(wanted, limit)
        )

    return script


@pytest.mark.parametrize("budget", [0.1, 0.5, 1.3])
def test_a_budget_is_a_ceiling_when_replies_grow(run, server, counts, budget):
    server.script = writing(lambda: 50 if len(server.requests) < 12 else 30_000)
    assert "Stopped at the budget" in run("--repeats", 10, "--concurrency", 16, "--budget", budget).err
    assert budget - 0.16 < spent() <= budget
    assert counts().keys() == {"answered", "pending"}, "a reply that the budget cut is not the model's fault"


def test_a_budget_below_one_full_reply_is_used_and_the_rest_can_be_resumed(run, server, counts):
    server.script = lambda request: Scripted(answer(), input_tokens=1000, output_tokens=1800)
    run("--repeats", 10, "--budget", 0.1, "--name", "a")
    assert (counts(), spent()) == ({"answered": 8, "pending": 32}, approx(0.08))
    run("--repeats", 10, "--name", "a", "--resume", "--budget", 1)
    assert (counts(), len(server.requests)) == ({"answered": 40}, 40)


def test_a_budget_still_holds_when_failures_are_resumed(run, server):
    server.script = lambda request: Scripted(status=400)
    run("--budget", 0.2, "--name", "a", code=1)
    server.script = writing(lambda: 30_000)
    assert "Stopped at the budget" in run("--name", "a", "--resume", code=1).err
    assert 0 < spent() <= 0.2


def test_a_call_that_timed_out_keeps_its_share_of_the_budget(run, server):
    server.script = lambda request: Scripted(answer(), delay=5)
    flags = ("--budget", 0.33, "--timeout", 0.1, "--name", "a")
    said = run(*flags, code=1).err
    assert "may have cost" in said and "2 timed out" in said and "2 failed" in said
    run(*flags, "--resume", code=1)
    assert len(Database().rows("SELECT * FROM calls")) == 2


def test_resuming_quotes_the_trials_that_are_left(run, server):
    def script(request):
        is_failing = "opus" in request.body["model"] and "Layout 0." not in request.prompt
        return Scripted(status=400) if is_failing else Scripted(answer(), output_tokens=9000)

    server.script = script
    flags = ("--model", "anthropic/claude-opus-5-6", "--name", "a")
    run(*flags, code=1)
    before, quoted = spent(), estimate_rest(Results.default().get("a"))
    server.script = lambda request: Scripted(answer(), output_tokens=9000)
    run(*flags, "--resume")
    assert (quoted.calls, quoted.dollars) == (3, approx(spent() - before, rel=0.01))


@pytest.mark.parametrize(("model", "reply_dollars"), [("opus-4-8", 500 * 25e-6), ("opus-5", 2500 * 25e-6)])
def test_the_estimate_allows_for_thinking(bve, corpus, server, model, reply_dollars):
    where = ["--model", f"anthropic/claude-{model}", "--base-url", server.url()]
    said = bve("run", "--cases", corpus, "--mode", "free", "--repeats", 25, *where, code=2).err
    assert float(re.search(r"about \$([\d.]+\d)", said)[1]) - 100 * reply_dollars == approx(0.3, abs=0.2)


def test_a_limit_over_the_token_rate_is_lowered_and_the_budget_holds(run, server, configure):
    def script(request):
        limit = request.body.get("max_tokens")
        if limit and limit > 30_000:
            return Scripted("Request too large for m on tokens per min (TPM): Limit 30000.", status=429)
        return Scripted(answer(), output_tokens=limit or 90_000)

    configure('[prices."openai/scripted"]\ninput = 1\noutput = 10\n')
    server.script = script
    run("--limit", 1, "--budget", 0.5, provider="openai")
    assert [request.body.get("max_tokens") for request in server.requests] == [32000, 16000]
    assert spent() == approx(0.16, abs=0.01)


def test_a_budget_that_stopped_a_run_holds_until_another_is_given(run, bve, server, corpus):
    server.script = lambda request: Scripted(answer(), input_tokens=1000, output_tokens=1800)
    assert "--budget DOLLARS" in run("--repeats", 10, "--budget", 0.1, "--name", "a").err
    resume = ("run", "--name", "a", "--resume", "--base-url", server.url())
    assert "spent $0.0800 of $0.10" in bve(*resume, code=2).err
    assert "Stopped at the budget" in bve(*resume, "--yes").err
    plan = {"model": "anthropic/claude-haiku-4-5", "mode": "free", "repeats": 10, "base_url": server.url()}
    with pytest.warns(UserWarning):
        bve_core.run(corpus, name="a", resume=True, yes=True, **plan)
    assert len(server.requests) == 8
    bve(*resume, "--yes", "--budget", 0.2)
    bve(*resume, "--yes")
    assert spent() == approx(0.18)
    assert "budget" not in bve(*resume, "--yes", "--budget", "inf").err
    assert len(server.requests) == 40


def test_a_run_has_its_budget_from_the_moment_that_it_exists(run, server, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("bve_core.runner.launch.Launch._execute", interrupt)
        run("--budget", 0.001, "--name", "a", code=130)
    run("--name", "a", "--resume")
    assert not server.requests


@pytest.mark.parametrize("budget", [float("nan"), -1])
def test_a_budget_must_be_an_amount(corpus, budget):
    with pytest.raises(InputError, match="number of dollars"):
        bve_core.run(corpus, model="rule/threshold", mode="free", budget=budget)


def test_a_first_budget_counts_earlier_time_outs(run, server):
    server.script = lambda request: Scripted(answer(), delay=5)
    flags = ("--limit", 1, "--timeout", 0.1, "--name", "a")
    run(*flags, code=1)
    server.script = lambda request: answer()
    assert "5 timed out" in run(*flags, "--resume", "--budget", 0.8, code=1).err


def test_a_budget_counts_calls_made_before_the_model_had_a_price(run, server, configure):
    server.script = lambda r: (
        Scripted("Too long.", status=400)
        if "Layout 0." in r.prompt
        else Scripted(answer(), output_tokens=20_000)
    )
    run("--name", "a", provider="openai", code=1)
    configure('[prices."openai/scripted"]\ninput = 0\noutput = 10\n')
    assert (
        "spent $0.60 of $0.50"
        in run("--name", "a", "--resume", "--budget", 0.5, provider="openai", code=1).err
    )
    assert len(server.requests) == 4


@pytest.mark.parametrize("usage", [None, {"input_tokens": 0, "output_tokens": 0}])
def test_a_reply_without_counts_keeps_its_share_of_the_budget(run, server, usage):
    server.script = lambda request: sent_as(message(request, Scripted(answer())) | {"usage": usage})
    assert "no token counts" in run("--budget", 0.17, "--name", "a", code=2).err
    assert "Stopped at the budget" in run("--name", "a", "--resume").err
    assert len(server.requests) == 1


@pytest.mark.parametrize("trouble", [Scripted(status=504), sent_as({"content": [], "stop_reason": "abort"})])
def test_a_call_that_the_server_gave_up_on_keeps_its_share_of_the_budget(run, server, trouble):
    server.script = lambda request: trouble
    run("--budget", 0.33, code=1)
    assert len(server.requests) == 2


def test_a_charge_beyond_the_token_limit_is_remembered_on_resuming(run, server):
    server.script = lambda request: Scripted(answer(), output_tokens=60_000)
    run("--budget", 0.5, "--concurrency", 1, "--name", "a")
    run("--name", "a", "--resume")
    assert spent() == approx(0.3, abs=0.01)


def test_the_estimate_goes_by_the_most_similar_stored_replies(run, bve, corpus, server):
    def quote(mode, model="claude-haiku-4-5"):
        where = ["--model", f"anthropic/{model}", "--base-url", server.url()]
        said = bve("run", "--cases", corpus, "--mode", mode, "--repeats", 25, *where, code=2).err
        return float(re.search(r"about \$([\d.]+\d)", said)[1]), "4 stored replies" in said

    server.script = lambda request: Scripted(answer(), output_tokens=10_000)
    run()
    assert [quote("free"), quote("sgr")] == [(approx(5.1, abs=0.1), True)] * 2
    server.script = lambda request: Scripted(answer(), output_tokens=20_000)
    run("--mode", "sgr")
    assert quote("sgr") == (approx(10.1, abs=0.1), True)
    assert quote("free", "claude-opus-4-8") == (approx(1.5, abs=0.2), False)


def test_replies_that_were_cut_off_do_not_lower_the_estimate(run, server):
    server.script = writing(lambda: 400)
    run("--max-tokens", 10)
    assert float(re.search(r"about \$([\d.]+\d)", run().err)[1]) > 4 * 500 * 5e-6
