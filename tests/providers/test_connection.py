import threading

import pytest

from bve_core.runner.retries import ATTEMPTS
from bve_core.store.database import Database
from support.server import Scripted, answer, sent_as

pytestmark = pytest.mark.slow

both = pytest.mark.parametrize("provider", ["anthropic", "openai"])


def limits(server):
    return [request.body.get("max_tokens") for request in server.requests]


def refusing(message, above):
    return lambda r: Scripted(message, status=400) if r.body.get("max_tokens", 0) > above else answer()


@both
@pytest.mark.parametrize("slow", [Scripted(answer(), delay=5), Scripted(answer(), trickle=5)])
def test_the_deadline_is_for_the_whole_call(run, server, counts, provider, slow):
    server.script = lambda request: slow
    assert "timed out" in run("--limit", 1, "--timeout", 0.1, provider=provider, code=1).err
    assert counts() == {"failed": 1}
    assert len(Database().rows("SELECT * FROM calls")) == ATTEMPTS


def test_a_long_time_out_is_not_sat_through_five_times(run, server, monkeypatch):
    monkeypatch.setattr("bve_core.runner.retries.LONGEST_SILENCE", 0.15)
    server.script = lambda request: Scripted(answer(), delay=5)
    run("--limit", 1, "--timeout", 0.1, code=1)
    assert len(Database().rows("SELECT * FROM calls")) == 2


def test_the_terminal_says_that_calls_are_waiting(run, server, monkeypatch):
    monkeypatch.setattr("bve_core.runner.retries.NOTICED_SILENCE", 0.2)
    told, said = threading.Event(), []

    def show(text):
        said.append(text)
        if "without a reply" in text:
            told.set()

    monkeypatch.setattr("bve_core.terminal.console.console.print", show)
    server.script = lambda request: told.wait(30) and answer()
    run("--limit", 1)
    assert any(text.startswith("1 call without a reply for ") for text in said)


@both
def test_a_new_run_has_room_to_think_and_is_a_row_of_its_own(run, server, bve, provider):
    run("--limit", 1, "--model", "rule/threshold", provider=provider)
    run("--limit", 1, "--model", "rule/threshold", "--max-tokens", 4096, provider=provider)
    assert limits(server) == [32000, 4096]
    rows = bve("report", "--json").json()
    assert [(row["settings"], row["planned"]) for row in rows] == [
        ({}, 1),
        ({"max_tokens": 32000}, 1),
        ({}, 2),
    ]


@both
def test_a_model_that_writes_less_is_asked_for_its_most(run, server, counts, provider):
    server.script = refusing("max_tokens is too large: 32000. The valid range is [1, 8192].", above=8192)
    assert "asked for 8,192" in run("--concurrency", 1, provider=provider).err
    assert (counts(), limits(server)) == ({"answered": 4}, [32000, *[8192] * 4])


def test_an_errors_code_is_not_its_limit(run, server):
    error = {"code": "1210", "message": "max_tokens is out of range: at most 16,384"}
    server.script = lambda r: sent_as({"error": error}, 400) if r.body["max_tokens"] > 16384 else answer()
    assert "asked for 16,384" in run("--concurrency", 1, provider="openai").err
    assert limits(server) == [32000, *[16384] * 4]


@both
def test_a_small_context_is_filled(run, server, counts, provider):
    message = "The maximum context length is 6000 tokens and your request has 1000 input tokens."
    server.script = refusing(message, above=5000)
    run("--limit", 1, "--repeats", 2, "--concurrency", 1, provider=provider)
    assert (counts(), limits(server)) == ({"answered": 2}, [32000, 5000] * 2)


@both
def test_a_prompt_that_is_too_long_shortens_no_other_reply(run, server, counts, provider):
    too_long = Scripted("The maximum context length is 40000 tokens.", status=400)
    server.script = lambda request: too_long if "Layout 0." in request.prompt else answer()
    run("--concurrency", 1, provider=provider, code=1)
    assert (counts(), limits(server)[-3:]) == ({"answered": 3, "failed": 1}, [32000] * 3)


@pytest.mark.parametrize(("model", "requests"), [("o3-mini", 4), ("openai/gpt-5", 4), ("our-alias", 5)])
def test_a_proxy_gets_the_limit_under_the_name_that_its_model_takes(bve, corpus, server, model, requests):
    message = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
    server.script = refusing(message, above=0)
    where = ["--model", f"openai/{model}", "--base-url", server.url("openai"), "--concurrency", 1]
    bve("run", "--cases", corpus, "--mode", "free", *where)
    assert (len(server.requests), server.requests[-1].body["max_completion_tokens"]) == (requests, 32000)
