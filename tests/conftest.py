import json
import os
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
import typer.main
from hypothesis import settings

from bve_core.cli.main import main
from support.corpus import write_corpus
from support.server import ScriptedServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
# Typer would build every command anew for each of the thousands of calls.
typer.main.get_command = cache(typer.main.get_command)

SHARED = Path(__file__).resolve().parents[2] / "shared"
NO_SHARED = "the public data is not in ../shared"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs every program, so there a skip is a failure. Only the shared data can be absent."""
    report = yield
    if report.skipped and os.environ.get("CI") and NO_SHARED not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip(NO_SHARED)
    return SHARED


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    """Every test has an empty results folder and no real key or endpoint."""
    folder = tmp_path / "results"
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "BVE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("BVE_RESULTS", str(folder))
    return folder


def serving():
    server = ScriptedServer()
    yield server
    server.stop()


server = pytest.fixture(serving, name="server")
other_server = pytest.fixture(serving, name="other_server")


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Writes the bve.toml that the test runs under."""

    def write(text):
        (path := tmp_path / "bve.toml").write_text(text)
        monkeypatch.setenv("BVE_CONFIG", str(path))

    return write


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "shop", ["ship", "no_ship", "investigate", "probe"])


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)

    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def bve(capsys, monkeypatch):
    """Runs the command line in this process, and checks its exit code unless `code` is None."""

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["bve", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        outcome = Outcome(stop.value.code or 0, *capsys.readouterr())
        assert code in (None, outcome.code), outcome.err
        return outcome

    return run


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("bve_core.runner.retries.LONGEST_WAIT", 0.01)


MODELS = {"anthropic": "anthropic/claude-haiku-4-5", "openai": "openai/scripted"}


@pytest.fixture
def run_arguments(corpus, server):
    def arguments(*flags, provider="anthropic"):
        where = ["--model", MODELS[provider], "--base-url", server.url(provider)]
        return ["run", "--cases", str(corpus), "--mode", "free", "--yes", *where, *map(str, flags)]

    return arguments


@pytest.fixture
def run(bve, run_arguments, quick_retries):
    """`bve run` on the four-case corpus against the scripted server."""
    return lambda *flags, code=0, **where: bve(*run_arguments(*flags, **where), code=code)


@pytest.fixture
def counts(bve):
    def read():
        [row] = bve("report", "--json").json()
        statuses = ("answered", "malformed", "truncated", "refused", "failed", "pending")
        assert sum(row[status] for status in statuses) == row["planned"]
        return {status: row[status] for status in statuses if row[status]}

    return read


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit's AppTest leaves its script as `__main__`, which a later child process would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
