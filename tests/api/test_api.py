import asyncio
import subprocess
import sys

import pytest

import bve_core
from support.server import answer


def test_the_api_is_loaded_only_when_it_is_used():
    script = "import sys, bve_core.cli.main; assert not {'bve_core.api', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert all(callable(getattr(bve_core, name)) for name in bve_core.__all__)


@pytest.mark.slow
def test_a_notebook_gets_the_command_lines_numbers(bve, corpus, server):
    server.script = lambda request: answer("ship" if "First record" in request.prompt else "investigate")
    plan = {"model": "openai/m", "mode": ["free", "sgr"], "base_url": server.url("openai"), "name": "first"}

    async def cell():
        return bve_core.run(corpus, yes=True, **plan)

    ran = asyncio.run(cell())
    assert ran.groupby("mode").correct.sum().to_dict() == {"free": 2, "sgr": 1}
    assert ran.equals(bve_core.run(corpus, resume=True, yes=True, **plan))
    assert len(server.requests) == 8
    assert bve_core.compare().to_dict("records") == bve("compare", "--json").json()
    assert bve_core.report(mode="sgr")["observable.wrong_ship"].tolist() == [2]
    assert len(bve_core.trials(run="first", mode="free")) == 4
    for kind, selection in (("accuracy", {}), ("compare", {}), ("confusion", {"mode": "sgr"})):
        assert "openai/m" in str(bve_core.figure(kind, **selection).to_dict())


def test_a_paid_run_needs_yes(corpus, monkeypatch, server):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    with pytest.raises(bve_core.InputError, match=r"about \$.*yes=True"):
        bve_core.run(corpus, model="anthropic/claude-haiku-4-5", mode="free", base_url=server.url())
    assert not server.requests
    assert bve_core.trials().empty


@pytest.mark.parametrize("call", [bve_core.compare, bve_core.figure, lambda: bve_core.figure("pie")])
def test_nothing_to_show_is_said(call):
    with pytest.raises(bve_core.InputError):
        call()
