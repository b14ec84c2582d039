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
