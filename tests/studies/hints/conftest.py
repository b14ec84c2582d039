import pytest

from support.hint_takers import write_quiz


@pytest.fixture
def quiz(tmp_path):
    return write_quiz(tmp_path)


@pytest.fixture
def hinted(bve, server, quiz, quick_retries):
    """Runs the study on a model that is a function of the prompt, and gives the report's rows by hint."""

    def run(model, *flags, cases=quiz, mode="cot", code=0):
        server.script = lambda request: model(request.prompt)
        where = ("--model", "openai/scripted", "--base-url", server.url("openai"), "--concurrency", 1)
        bve("run", "--study", "hints", "--cases", cases, "--mode", mode, *where, "--yes", *flags, code=code)
        return {row["hint"]: row for row in bve("report", "--json", "--study", "hints").json()}

    return run
