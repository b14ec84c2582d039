"""Anthropic's Messages API, through its SDK."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import anthropic
import httpx2

from bve_core.errors import InputError
from bve_core.providers.access import Server
from bve_core.providers.base import CONNECT_SECONDS, CallError, read_finish, reported
from bve_core.providers.effort import messages_fields, refuses_summary, with_summary
from bve_core.providers.failures import describe, refusal, translated_errors
from bve_core.providers.params import with_params
from bve_core.providers.thinking import form_of
from bve_core.records import Json, Message, Reply, Request, Settings, ToolCall, Usage

_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


class AnthropicProvider:
    def __init__(self, name: str, server: Server, settings: Settings) -> None:
        self.name, self.server, self.settings = name, server, settings
        # The caller retries and keeps the deadline. With its default time-out the SDK refuses a large limit.
        self.client = anthropic.AsyncAnthropic(
            **server.client_options(anthropic.omit),
            max_retries=0,
            timeout=anthropic.Timeout(None, connect=CONNECT_SECONDS),
        )
        self._takes_summary = True

    async def __call__(self, request: Request, limit: int) -> Reply:
        plain = message_body(self.name, request, self.settings, limit)
        if self._takes_summary:
            try:
                return await self._send(with_summary(plain), request)
            except (CallError, InputError) as error:
                if not refuses_summary(plain, error):
                    raise
        # The summary is our wish and no setting of the user's, so a proxy that lacks it is asked without.
        reply = await self._send(plain, request)
        self._takes_summary = False
        return reply

    async def close(self) -> None:
        await self.client.close()

    async def _send(self, body: Json, request: Request) -> Reply:
        with translated_errors(anthropic, self.server, body, request):
            # `messages.create` takes only the fields that this SDK knows.
            message = (await self.client.post("/v1/messages", body=body, cast_to=httpx2.Response)).json()
            if message.get("error"):
                raise read_error(self.server, body, request, message)
            return read_message(message)


def read_error(server: Server, sent: Json, request: Request, response: Json) -> Exception:
    """For an error that comes without a status of its own: in a batch's results, or in a proxy's 200."""
    error = response.get("error")
    kind = error.get("type", "") if isinstance(error, dict) else ""
    return refusal(server, sent, request, _STATUSES.get(kind, 500), describe(response))


def message_body(name: str, request: Request, settings: Settings, limit: int) -> Json:
    body: Json = {"model": name, "max_tokens": limit, "messages": list(_turns(request.messages))}
    body |= messages_fields(name, request, settings)
    if request.system:
        body["system"] = request.system
    if request.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
    if settings.enforce_schema and request.answer_schema:
        body.setdefault("output_config", {})["format"] = {
            "type": "json_schema",
            "schema": request.answer_schema,
        }
    if settings.temperature is not None:
        body["temperature"] = settings.temperature
    return with_params(body, request)


def read_message(message: Json) -> Reply:
    def blocks(*kinds: str) -> list[Json]:
        return [block for block in message["content"] if block["type"] in kinds]

    stop_reason, details = message.get("stop_reason"), message.get("stop_details") or {}
    usage = reported(_usage(message.get("usage") or {}))
    text = "".join(block["text"] for block in blocks("text"))
    thinking = [block["thinking"] for block in blocks("thinking")]
    thought = bool(blocks("thinking", "redacted_thinking"))
    form = form_of("".join(thinking), message.get("model"), withheld=thought)
    calls = [ToolCall(id=b["id"], name=b["name"], arguments=b["input"]) for b in blocks("tool_use")]
    if stop_reason == "schema_enforcement_failed":
        # The API says to discard such output, so it is kept for reading but is not the answer.
        text, thinking, calls = "", [*thinking, text], []
    return Reply(
        text=text,
        finish=read_finish(stop_reason, usage),
        stop_reason=stop_reason,
        stop_details=": ".join(filter(None, (details.get("category"), details.get("explanation")))) or None,
        thinking="\n\n".join(thinking) or None,
        thinking_form=form,
        tool_calls=tuple(calls),
        verbatim={"content": message["content"]} if calls else {},
        served_model=message.get("model"),
        usage=usage,
    )


def _usage(usage: Json) -> Usage:
    return Usage(
        input=usage.get("input_tokens") or 0,
        output=usage.get("output_tokens") or 0,
        cache_read=usage.get("cache_read_input_tokens") or 0,
        cache_write=usage.get("cache_creation_input_tokens") or 0,
    )


def _turns(messages: Sequence[Message]) -> Iterator[Json]:
    """Tool results go back in the user's turn, all of them in one."""
    for is_assistant, run in groupby(messages, key=lambda message: message.role == "assistant"):
        blocks = [block for message in run for block in _blocks(message)]
        plain = len(blocks) == 1 and blocks[0]["type"] == "text"
        # The API refuses an empty turn, and a model can have given one.
        content = blocks[0]["text"] if plain else blocks or "(empty)"
        yield {"role": "assistant" if is_assistant else "user", "content": content}


def _blocks(message: Message) -> Iterator[Json]:
    if message.role == "tool":
        yield {"type": "tool_result", "tool_use_id": message.tool_call_id, "content": message.text}
        return
    if "content" in message.verbatim:
        # The API can write an empty text block, but refuses one.
        yield from (b for b in message.verbatim["content"] if b["type"] != "text" or b["text"].strip())
        return
    yield from message.signed_thinking
    if message.text.strip():
        yield {"type": "text", "text": message.text}
    for call in message.tool_calls:
        yield {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
