"""Anthropic's Messages API, through its SDK."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

import anthropic

from bve_core.providers.access import KEY_NAMES, api_key
from bve_core.providers.base import DEFAULT_MAX_TOKENS, TIMEOUT, CallError, http_error
from bve_core.records import Finish, Json, Message, Reply, Request, Settings, ToolCall, Usage

_FINISHES: dict[str, Finish] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "pause_turn": "truncated",
    "refusal": "refused",
}


class AnthropicProvider:
    def __init__(self, name: str, base_url: str | None, settings: Settings) -> None:
        self.name, self.settings = name, settings
        # The runner retries, so that every attempt is recorded. With its default time-out the SDK
        # refuses a large max_tokens.
        self.client = anthropic.AsyncAnthropic(
            api_key=api_key("anthropic", base_url),
            base_url=base_url,
            max_retries=0,
            timeout=anthropic.Timeout(TIMEOUT, connect=10),
        )

    async def __call__(self, request: Request) -> Reply:
        body = message_body(self.name, request, self.settings)
        # The SDK has no `temperature` argument, although the API still takes one for older models.
        extra = {"temperature": body.pop("temperature")} if "temperature" in body else None
        with translated_errors(self.name):
            response = await self.client.messages.with_raw_response.create(**body, extra_body=extra)
            return read_message(response.http_response.json())

    async def close(self) -> None:
        await self.client.close()


@contextmanager
def translated_errors(name: str) -> Iterator[None]:
    try:
        yield
    except anthropic.APIStatusError as error:
        status, headers = error.status_code, error.response.headers
        raise http_error(
            f"anthropic/{name}", KEY_NAMES["anthropic"], status, error.message, headers
        ) from None
    except anthropic.APIError as error:
        raise CallError(f"{error.message} {error.__cause__ or ''}".strip(), retry=True) from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise CallError(f"The server's response is not a message ({error!r:.200}).", retry=True) from None


def message_body(name: str, request: Request, settings: Settings) -> Json:
    body: Json = {
        "model": name,
        "max_tokens": settings.max_tokens or DEFAULT_MAX_TOKENS,
        "messages": list(_turns(request.messages)),
    }
    if request.system:
        body["system"] = request.system
    if request.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
    if settings.enforce_schema and request.answer_schema:
        body["output_config"] = {"format": {"type": "json_schema", "schema": request.answer_schema}}
    if settings.temperature is not None:
        body["temperature"] = settings.temperature
    return body


def read_message(message: Json) -> Reply:
    def blocks(*kinds: str) -> list[Json]:
        return [block for block in message["content"] if block["type"] in kinds]

    stop_reason, usage = message.get("stop_reason"), message.get("usage")
    text = "".join(block["text"] for block in blocks("text"))
    thinking = [block["thinking"] for block in blocks("thinking")]
    calls = [ToolCall(id=b["id"], name=b["name"], arguments=b["input"]) for b in blocks("tool_use")]
    if stop_reason == "schema_enforcement_failed":
        # The API says to discard such output, so it is kept for reading but is not the answer.
        text, thinking, calls = "", [*thinking, text], []
    return Reply(
        text=text,
        finish=_FINISHES.get(stop_reason or "", "complete"),
        stop_reason=stop_reason,
        thinking="\n\n".join(thinking) or None,
        signed_thinking=tuple(blocks("thinking", "redacted_thinking")) if calls else (),
        tool_calls=tuple(calls),
        served_model=message.get("model"),
        usage=Usage(
            input=usage.get("input_tokens") or 0,
            output=usage.get("output_tokens") or 0,
            cache_read=usage.get("cache_read_input_tokens") or 0,
            cache_write=usage.get("cache_creation_input_tokens") or 0,
        )
        if usage
        else None,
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
    yield from message.signed_thinking
    if message.text.strip():
        yield {"type": "text", "text": message.text}
    for call in message.tool_calls:
        yield {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
