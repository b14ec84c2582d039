import re

import pytest
from pytest import approx

from support.server import Scripted
from support.tasks import sums

pytestmark = pytest.mark.slow


@pytest.fixture
def ask(bve, server, tmp_path):
    def run(keys, *flags, code=0):
        where = ["--model", "anthropic/claude-haiku-4-5", "--base-url", server.url(), "--concurrency", 1]
        return bve("run", "--cases", sums(tmp_path, keys), "--mode", "m", *where, *flags, code=code).err

    return run


def test_a_refused_setting_stops_the_run_and_names_its_mode(ask, server):
    server.script = lambda request: Scripted("top_k is not supported", status=400)
    assert "Mode m: The server refuses top_k in params" in ask("params = { top_k = 3 }", "-y", code=2)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("effort", "reply", "warnings"),
    [
        ("off", Scripted("4", thinking="Hm."), ["thinking came back, so"]),
        ("off", Scripted("<think>Hm.</think>4"), ["thinking came back, so"]),
        ("off", Scripted("<think>\n</think>4"), []),
        ("high", Scripted("4"), ["no thinking came back"]),
        ("high", Scripted("4", thinking="Hm."), []),
    ],
)
def test_an_ignored_effort_is_warned_of(ask, server, effort, reply, warnings):
    server.script = lambda request: reply
    said = ask(f'effort = "{effort}"', "-y")
    assert re.findall("no thinking came back|thinking came back, so", said) == warnings


def test_a_reply_cut_by_the_modes_own_limit_is_truncated(ask, server, counts):
    server.script = lambda request: Scripted("Well", finish="truncated")
    assert "higher max_tokens in the mode's" in ask("params = { max_tokens = 50 }", "-y", "--budget", 0.01)
    assert counts() == {"truncated": 2}


@pytest.mark.parametrize("keys", ['effort = "high"', "params = { max_tokens = 64000 }"])
def test_a_budget_goes_by_the_modes_limit_and_leaves_room_for_its_thinking(ask, server, keys):
    ask(keys, "-y", "--max-tokens", 32_000, "--budget", 0.05)
    limits = [request.body["max_tokens"] for request in server.requests]
    assert limits == ([] if "effort" in keys else [approx(9700, abs=200)] * 2)


def test_the_estimate_follows_effort_limit_and_vote(ask, server):
    def quote(keys):
        return float(re.search(r"about \$([\d.]+\d)", ask(keys, "--repeats", 500, code=2))[1])

    off, high = quote('effort = "off"'), quote('effort = "high"')
    assert (off, high) == (approx(2.5, abs=0.1), approx(22.5, abs=0.1))
    assert quote('effort = "high"\nparams = { max_tokens = 2000 }') == approx(10, abs=0.1)
    assert quote('effort = "off"\nvote = 5') == approx(5 * off, abs=0.05)
    server.script = lambda request: Scripted("4", output_tokens=100)
    ask('effort = "off"', "-y")
    assert (quote('effort = "off"'), quote('effort = "high"')) == (approx(0.5, abs=0.1), high)
