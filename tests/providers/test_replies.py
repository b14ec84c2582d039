import asyncio
import json

import pytest

from bve_core.providers.access import Access
from bve_core.providers.connection import Connection
from bve_core.records import Message, Reply, Request, Settings, ToolCall
from support.server import Scripted, sent_as

pytestmark = pytest.mark.slow

OPENING = Request.of("Go.")


@pytest.fixture
def ask(server):
    async def call(provider, request):
        connection = Connection(f"{provider}/m", Access(base_url=server.url(provider)), Settings(), 60)
        try:
            return await connection.ask(request)
        finally:
            await connection.close()

    return lambda provider, request=OPENING: asyncio.run(call(provider, request))


@pytest.fixture
def turn_sent_back(ask, server):
    def send(provider, reply):
        stored = Reply.model_validate_json(reply.model_dump_json(exclude_defaults=True))
        results = [Message(role="tool", text="2", tool_call_id=call.id) for call in stored.tool_calls]
        ask(provider, OPENING.then(stored, *results))
        return server.requests[-1].body["messages"][1]

    return send


def tool_use(id):
    return {"type": "tool_use", "id": id, "name": "run", "input": {"code": "1+1"}}


def thinking(signature):
    return {"type": "thinking", "thinking": "", "signature": signature}


def test_claudes_blocks_go_back_in_their_order(ask, server, turn_sent_back):
    text = {"type": "text", "text": "Next."}
    blocks = [thinking("a"), tool_use("1"), {"type": "redacted_thinking", "data": "b"}, text, tool_use("2")]
    server.script = lambda request: sent_as({"content": blocks, "stop_reason": "tool_use"})
    assert turn_sent_back("anthropic", ask("anthropic")) == {"role": "assistant", "content": blocks}


def test_a_turn_from_an_early_journal_keeps_its_thinking(turn_sent_back):
    call = ToolCall(id="1", name="run", arguments={"code": "1+1"})
    reply = Reply(signed_thinking=(thinking("a"),), tool_calls=(call,))
    assert turn_sent_back("anthropic", reply)["content"] == [thinking("a"), tool_use("1")]


def test_early_reasoning_goes_back_under_the_same_hash_unless_it_is_refused(server, turn_sent_back):
    bare = Reply(tool_calls=(ToolCall(id="1", name="run", arguments={}),))
    reply = bare.model_copy(update={"thinking": "Try it."})
    assert OPENING.then(reply).hash == OPENING.then(bare).hash
    assert turn_sent_back("openai", reply)["reasoning_content"] == "Try it."
    refusal = Scripted("property 'reasoning_content' is unsupported", status=400)
    server.script = lambda request: refusal if "reasoning_content" in request.body["messages"][1] else "A"
    assert "reasoning_content" not in turn_sent_back("openai", reply)


def test_reasoning_and_signatures_go_back_as_they_came(ask, server, turn_sent_back):
    call = {
        "id": "1",
        "type": "function",
        "function": {"name": "run", "arguments": '{ "code":"1+1" }'},
        "extra_content": {"google": {"thought_signature": "signed"}},
    }
    message = {
        "role": "assistant",
        "content": None,
        "reasoning_content": "Try it.",
        "reasoning_details": [{"type": "reasoning.encrypted", "data": "sealed"}],
        "tool_calls": [call],
    }
    server.script = lambda request: sent_as({"choices": [{"message": message}]})
    assert turn_sent_back("openai", ask("openai")) == message


def test_a_call_that_would_be_refused_is_mended(ask, server, turn_sent_back):
    message = {"tool_calls": [{"function": {"name": "run", "arguments": "{1+"}}]}
    server.script = lambda request: sent_as({"choices": [{"message": message}]})
    [call] = turn_sent_back("openai", ask("openai"))["tool_calls"]
    assert (call["id"], json.loads(call["function"]["arguments"])) == ("call_0", {"unreadable": "{1+"})


def test_a_refusal_keeps_its_reason(ask, server):
    details = {"type": "refusal", "category": "reasoning_extraction", "explanation": "It asks for thoughts."}
    server.script = lambda request: sent_as(
        {"content": [], "stop_reason": "refusal", "stop_details": details}
    )
    reply = ask("anthropic")
    assert (reply.finish, reply.stop_details) == ("refused", "reasoning_extraction: It asks for thoughts.")


@pytest.mark.parametrize(("total", "output"), [(1120, 1020), (120, 20), (None, 20)])
def test_thinking_that_shows_only_in_the_total_is_output(ask, server, total, output):
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": total}
    server.script = lambda request: sent_as({"choices": [{"message": {"content": "A"}}], "usage": usage})
    assert ask("openai").usage.output == output
