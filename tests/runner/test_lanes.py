import shlex
import threading
import time

import pytest

import bve_core
from bve_core.errors import InputError
from support.server import Scripted, answer

pytestmark = pytest.mark.slow


@pytest.fixture
def ask(bve, corpus, monkeypatch):
    monkeypatch.setenv("DESK_KEY", "the-desk-key")
    return lambda *flags, code=0: (
        bve("run", "--cases", corpus, "--mode", "free", "--yes", *flags, code=code).err
    )


def on(server, model):
    return ["--model", model, "--base-url", server.url(model.partition("/")[0])]


def calls(server):
    return {(request.body["model"], request.headers["authorization"]) for request in server.requests}


def widths_at(server, pause=0.05):
    active, widths = [], []

    def script(request):
        active.append(request)
        widths.append(len(active))
        time.sleep(pause)
        active.pop()
        return answer()

    server.script = script
    return widths


def test_flags_pair_with_the_models_and_the_run_resumes_as_printed(ask, bve, server, other_server):
    other_server.script = lambda request: Scripted(status=400)
    keys = ["--key-env", "DESK_KEY", "--key-env", "-"]
    where = [*on(server, "openai/a"), "--model", "rule/threshold", *on(other_server, "openai/b")]
    said = ask(*where, *keys, "--name", "a", code=1)
    other_server.script = lambda request: answer()
    resume = ["run", "--name", "a", "--resume"]
    here, there = (["--base-url", each.url("openai")] for each in (server, other_server))
    assert "in that order" in bve(*resume, *there, *here, *keys, code=2).err
    assert "DESK_KEY" in bve(*resume, *here, *there, *keys[2:], *keys[:2], code=2).err
    bve(*shlex.split(said.partition("To go on: bve ")[2].splitlines()[0]))
    assert (calls(server), calls(other_server)) == ({("a", "Bearer the-desk-key")}, {("b", "Bearer none")})


@pytest.mark.parametrize(
    ("second", "flags", "said"),
    [
        ("openai/b", ["--model", "openai/c"], "given 2 times"),
        ("openai/b", ["--key-env", "DESK_KEY"], "One --key-env"),
        ("openai/a", [], "one run for each server"),
    ],
)
def test_flags_that_pair_with_no_one_model_are_refused(ask, server, other_server, second, flags, said):
    assert said in ask(*on(server, "openai/a"), *on(other_server, second), *flags, code=2)
    assert not server.requests + other_server.requests


def test_a_slow_server_does_not_hold_back_a_fast_one(ask, server, other_server):
    fast_is_done = threading.Event()
    server.script = lambda request: answer() if fast_is_done.wait(20) else Scripted(status=400)

    def fast(request):
        if len(other_server.requests) == 12:
            fast_is_done.set()
        return answer()

    other_server.script = fast
    said = ask(*on(server, "openai/a"), *on(other_server, "openai/b"), "--repeats", 3, "--concurrency", 1)
    assert "24 answered" in said


def test_a_servers_limit_holds_across_its_models(corpus, server, other_server, configure):
    endpoint = '[endpoints.{0}]\nbase_url = "{1}"\nmodels = ["{0}/a"]\nconcurrency = 2\n'
    configure("".join(endpoint.format(name, server.url(name)) for name in ("openai", "anthropic")))
    here, there = widths_at(server), widths_at(other_server)
    models, urls = ["openai/a", "anthropic/a", "openai/b"], {"openai/b": other_server.url("openai")}
    bve_core.run(corpus, model=models, mode="free", base_url=urls, concurrency={"openai/a": 9, "openai/b": 1})
    assert (max(here), max(there)) == (2, 1)
    with pytest.raises(InputError, match="openai/b, which the run does not call"):
        bve_core.run(corpus, model="openai/a", mode="free", base_url=urls)


def test_a_tight_budget_buys_the_same_cases_on_every_server(ask, server, other_server, configure):
    configure(
        '[prices]\n"openai/a" = { input = 0, output = 1000 }\n"openai/b" = { input = 0, output = 1000 }'
    )
    widths_at(server, pause=0.2)
    where = [*on(server, "openai/a"), *on(other_server, "openai/b")]
    assert "Stopped at the budget" in ask(
        *where, "--repeats", 9, "--max-tokens", 50, "--budget", 0.5, "--concurrency", 1
    )
    assert abs(len(server.requests) - len(other_server.requests)) <= 2
