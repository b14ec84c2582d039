import os
import subprocess

import pytest

from bve_core.store.database import Database
from support.app import free_port, wait_for_server
from support.tasks import sums

pytestmark = pytest.mark.llama


@pytest.fixture(scope="module")
def llama():
    if "LLAMA_MODEL" not in os.environ:
        pytest.skip("run `make test-llama`, which sets up llama-server and a model")
    port = free_port()
    command = [
        os.environ["LLAMA_SERVER"],
        "-m",
        os.environ["LLAMA_MODEL"],
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with subprocess.Popen(
        [*command, "-c", "4096", "-np", "1", "-t", "2", "--jinja"], stderr=subprocess.DEVNULL
    ) as process:
        try:
            wait_for_server(f"http://127.0.0.1:{port}/health", process)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.mark.parametrize(("provider", "path"), [("openai", "/v1"), ("anthropic", "")])
def test_a_real_model_answers_in_both_modes(bve, corpus, llama, provider, path):
    where = ["--model", f"{provider}/smollm", "--base-url", llama + path, "--concurrency", 1]
    bve("run", "--cases", corpus, "--limit", 1, "--mode", "free", "--mode", "sgr", "--max-tokens", 24, *where)

    rows = bve("report", "--json").json()
    assert [(row["planned"], row["failed"], row["pending"]) for row in rows] == [(1, 0, 0), (1, 0, 0)]
    first, second = Database().rows("SELECT * FROM calls ORDER BY line")
    for call in (first, second):
        assert 0 < call["output_tokens"] <= 24
        assert 600 < call["input_tokens"] + call["cache_read_tokens"] < 1200
    assert second["cache_read_tokens"] > second["input_tokens"], "both modes open with the same text"


def test_an_enforced_schema_is_followed(bve, corpus, llama):
    where = ["--model", "openai/smollm", "--base-url", f"{llama}/v1", "--temperature", 0, "--max-tokens", 16]
    bve("run", "--cases", corpus, "--limit", 1, "--mode", "sgr", "--enforce-schema", *where)

    [call] = Database().rows("SELECT reply ->> 'text' AS text FROM calls")
    assert "".join(call["text"].split()).removeprefix("```json").startswith('{"checks":{"significance":')


@pytest.mark.parametrize(("provider", "path"), [("openai", "/v1"), ("anthropic", "")])
def test_a_modes_effort_and_params_reach_the_model(bve, llama, tmp_path, provider, path):
    cases = sums(tmp_path, 'effort = "high"\nparams = { max_tokens = 3, top_k = 1 }')
    said = bve(
        "run", "--cases", cases, "--mode", "m", "--model", f"{provider}/smollm", "--base-url", llama + path
    )

    assert "no thinking came back in 2 replies" in said.err
    assert Database().rows("SELECT DISTINCT output_tokens FROM calls") == [{"output_tokens": 3}]


def test_the_answer_has_a_probability(bve, llama, tmp_path):
    cases = sums(tmp_path, """params = { grammar = 'root ::= "é Answer: " [0-9]' }""")
    bve("run", "--cases", cases, "--mode", "m", "--model", "openai/smollm", "--base-url", f"{llama}/v1")

    first, second = (row["probability"] for row in Database().rows("SELECT probability FROM trials"))
    assert 0 < min(first, second) < max(first, second) < 1
