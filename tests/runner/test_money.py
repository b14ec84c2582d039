import re

import pytest
from pytest import approx

from bve_core.runner.estimate import estimate_rest
from bve_core.store.database import Database
from bve_core.store.results import Results
from support.server import Scripted, answer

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
    run("--repeats", 10, "--name", "a", "--resume")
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


def test_a_resume_says_that_it_lifts_the_budget_before_it_asks(run, bve, server):
    run("--budget", 0.001, "--name", "a")
    resume = ("run", "--name", "a", "--resume", "--base-url", server.url())
    assert "lifts the budget of $0.0010" in bve(*resume, code=2).err
    assert "lifts" not in bve(*resume, "--budget", 5, code=2).err
    assert not server.requests
    assert "lifts the budget of $0.0010" in bve(*resume, "--yes").err
    assert len(server.requests) == 4
