import pytest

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
