import asyncio

import pytest

from bve_core.providers.access import Access
from bve_core.providers.base import CallError, SettingRefused
from bve_core.providers.connection import Connection
from bve_core.records import Request, Settings
from support.server import Scripted

pytestmark = pytest.mark.slow

SHOWN = {"type": "adaptive", "display": "summarized"}
SCHEMA = {"type": "object"}


@pytest.fixture
def send(server):
    def ask(model, *, times=1, settings=None, **fields):
        async def call():
            access = Access(base_url=server.url(model.partition("/")[0]))
            connection = Connection(model, access, Settings(**{"max_tokens": 32_000} | (settings or {})), 60)
            try:
                for _ in range(times):
                    await connection.ask(Request.of("Hello", **fields))
            finally:
                await connection.close()

        asyncio.run(call())
        return {
            name: value
            for name, value in server.requests[-1].body.items()
            if name not in ("model", "messages")
        }

    return ask


@pytest.mark.parametrize(
    ("model", "effort", "fields"),
    [
        ("openai/m", None, {}),
        ("openai/m", "off", {"reasoning_effort": "none"}),
        ("openai/m", "xhigh", {"reasoning_effort": "xhigh"}),
        ("anthropic/claude-opus-4-8", None, {}),
        ("anthropic/m", None, {}),
        ("anthropic/claude-opus-5", None, {"thinking": SHOWN}),
        ("anthropic/claude-opus-4-6", "low", {"thinking": SHOWN, "output_config": {"effort": "low"}}),
        ("anthropic/claude-haiku-5-5", "off", {"thinking": {"type": "disabled"}}),
        ("anthropic/claude-sonnet-5-5", "off", {"thinking": {"type": "between_tools"}}),
        (
            "anthropic/claude-opus-4-20250514",
            "high",
            {"thinking": {"type": "enabled", "budget_tokens": 16_000}},
        ),
        ("anthropic/claude-3-7-sonnet", "minimal", {"thinking": {"type": "enabled", "budget_tokens": 1024}}),
    ],
)
def test_effort_is_sent_in_the_models_own_words(send, model, effort, fields):
    assert send(model, effort=effort) == {"max_tokens": 32_000} | fields


def test_effort_a_schema_and_params_share_nested_objects(send):
    params = {"output_config": {"novel": 1}, "thinking": {"display": "omitted"}}
    body = send(
        "anthropic/m", effort="max", answer_schema=SCHEMA, params=params, settings={"enforce_schema": True}
    )
    assert body["output_config"] == {
        "effort": "max",
        "novel": 1,
        "format": {"type": "json_schema", "schema": SCHEMA},
    }
    assert body["thinking"] == {"type": "adaptive", "display": "omitted"}


@pytest.mark.parametrize("model", ["anthropic/m", "openai/m"])
def test_params_go_as_given_and_win_over_the_runs_settings(send, model):
    params = {"temperature": 1, "max_tokens": 50_000, "timeout": 3, "novel": {"on": [False]}}
    assert send(model, params=params, settings={"temperature": 0}) == params


def test_thinking_that_params_turn_off_is_asked_for_no_summary(send):
    params = {"thinking": {"type": "disabled"}}
    assert send("anthropic/claude-opus-5", params=params)["thinking"] == {"type": "disabled"}


@pytest.mark.parametrize(
    ("effort", "field", "kept"), [(None, "thinking", None), ("low", "display", {"type": "adaptive"})]
)
def test_a_proxy_that_lacks_summaries_is_asked_for_one_once(send, server, effort, field, kept):
    refusal = Scripted(f"{field}: Extra inputs are not permitted", status=400)
    server.script = lambda request: refusal if "display" in request.body.get("thinking", {}) else "Hi"
    assert send("anthropic/claude-opus-5", effort=effort, times=2).get("thinking") == kept
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("model", "fields", "error", "named"),
    [
        (
            "anthropic/claude-opus-5-5",
            {"effort": "off"},
            '"thinking.type.disabled" is not supported',
            'effort = "off"',
        ),
        ("anthropic/m", {"effort": "minimal"}, "output_config.effort: unknown value", 'effort = "minimal"'),
        (
            "anthropic/claude-haiku-4-5",
            {"effort": "low"},
            "max_tokens must exceed thinking.budget_tokens",
            'effort = "low"',
        ),
        ("openai/m", {"effort": "high"}, '"m" does not support thinking', 'effort = "high"'),
        ("openai/m", {"effort": "high", "params": {"top_p": 2}}, "topP is out of range", "top_p in params"),
        ("openai/m", {"params": {"temperature": 1}}, "temperature is deprecated", "temperature in params"),
        (
            "openai/m",
            {"params": {"max_tokens": 9000}},
            "max_tokens must be at most 8192",
            "max_tokens in params",
        ),
    ],
)
def test_a_refused_setting_is_named_and_never_dropped(send, server, model, fields, error, named):
    server.script = lambda request: Scripted(error, status=400)
    with pytest.raises(SettingRefused, match=f"refuses {named} for {model}"):
        send(model, settings={"enforce_schema": True}, answer_schema=SCHEMA, **fields)
    assert len(server.requests) == 1


def test_a_refusal_that_names_nothing_lists_what_the_mode_set(send, server):
    server.script = lambda request: Scripted("Bad request.", status=400)
    with pytest.raises(CallError, match='had effort = "low", top_k in params'):
        send("openai/m", effort="low", params={"top_k": 1})
