import json

import pytest

from bve_core.studies.code.corpus import BUILT_IN_FOLDER, read_tasks
from support.server import Scripted

pytestmark = pytest.mark.slow

CASE, TASK = read_tasks(BUILT_IN_FOLDER)[0]
RIGHT = f"```python\n{TASK.reference}```\nCONFIDENCE: SURE"


def run(server, provider, *more):
    model = ["--model", f"{provider}/scripted", "--base-url", server.url(provider)]
    return ["run", "--study", "code", "--limit", 1, "--yes", *model, *more]


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_every_mode_on_both_apis(bubblewrap, bve, server, monkeypatch, provider):
    def script(request):
        if request.body.get("tools") and len(request.body["messages"]) == 1:
            return Scripted(tool_calls=[("run_python", {"code": "print(111 * 111)"})])
        return RIGHT

    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-for-the-test")
    server.script = script
    bve(*run(server, provider, "--mode", "inline", "--mode", "recheck", "--mode", "agent"))
    rows = bve("report", "--json", "--study", "code").json()
    assert {row["mode"]: row["answered"] for row in rows} == {"inline": 1, "recheck": 1, "agent": 1}
    sent = json.dumps([request.body for request in server.requests])
    assert len(server.requests) == 5
    assert "12321" in sent
    assert "2024-02-29" in json.dumps(CASE.truth)
    assert "2024-02-29" not in sent


def test_without_a_sandbox_nothing_is_asked_until_the_flag_is_given(programs, bve, server):
    server.script = lambda request: RIGHT
    assert "bubblewrap" in bve(*run(server, "openai", "--mode", "inline"), code=2).err
    assert server.requests == []
    bve(*run(server, "openai", "--mode", "inline", "--unsafe-no-sandbox", "--lenient"))
    (row,) = bve("report", "--json", "--study", "code").json()
    assert (row["answered"], row["settings"]) == (
        1,
        {"lenient": True, "max_tokens": 32000, "unsafe_no_sandbox": True},
    )


@pytest.mark.parametrize(("mode", "calls"), [("inline", 1), ("recheck", 2), ("agent", 6)])
def test_every_turn_is_quoted(bve, server, mode, calls):
    server.script = lambda request: Scripted(tool_calls=[("other", {})]) if mode == "agent" else "No."
    said = bve(*run(server, "openai", "--mode", mode, "--unsafe-no-sandbox")).err
    assert f"1 trial, {calls} call" in said
    assert len(server.requests) == calls


@pytest.mark.parametrize(("most_turns", "quoted"), [(6, "5 calls"), (1, "1 call")])
def test_a_trial_that_failed_midway_is_resumed_only_when_agreed(bve, server, monkeypatch, most_turns, quoted):
    monkeypatch.setattr("bve_core.studies.code.study.most_turns", lambda mode: most_turns)
    replies = iter([Scripted(tool_calls=[("other", {})]), Scripted(status=400)])
    server.script = lambda request: next(replies)
    where = ["--name", "a", "--base-url", server.url()]
    plan = ["--study", "code", "--mode", "agent", "--limit", 1, "--model", "anthropic/claude-haiku-4-5"]
    bve("run", *plan, *where, "--unsafe-no-sandbox", "--yes", code=1)
    assert f"1 trial, {quoted}: about $" in bve("run", *where, "--resume", code=2).err
    assert len(server.requests) == 2
