"""Any server that speaks OpenAI's chat completions: aggregators, vLLM, Ollama, llama-server."""

import json
from typing import Any

import openai

from bve_core.providers.access import KEY_NAMES, api_key
from bve_core.providers.base import DEFAULT_MAX_TOKENS, TIMEOUT, CallError, http_error
from bve_core.records import Finish, Json, Message, Reply, Request, Settings, ToolCall, Usage

_FINISHES: dict[str, Finish] = {"length": "truncated", "content_filter": "refused"}


class OpenAIProvider:
    def __init__(self, name: str, base_url: str | None, settings: Settings) -> None:
        self.name, self.settings = name, settings
        self.client = openai.AsyncOpenAI(
            api_key=api_key("openai", base_url),
            base_url=base_url,
            max_retries=0,
            timeout=openai.Timeout(TIMEOUT, connect=10),
        )
        # OpenAI's newer models refuse `max_tokens`, and several other servers know nothing else.
        is_openai = self.client.base_url.host.endswith(("api.openai.com", ".openai.azure.com"))
        self._limit_name = "max_completion_tokens" if is_openai else "max_tokens"

    async def __call__(self, request: Request) -> Reply:
        try:
            response = await self.client.chat.completions.with_raw_response.create(**self._body(request))
            return _read_completion(response.http_response.json())
        except openai.APIStatusError as error:
            model, headers = f"openai/{self.name}", error.response.headers
            raise http_error(model, KEY_NAMES["openai"], error.status_code, error.message, headers) from None
        except openai.APIError as error:
            raise CallError(f"{error.message} {error.__cause__ or ''}".strip(), retry=True) from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise CallError(
                f"The server's response is not a completion ({error!r:.200}).", retry=True
            ) from None

    async def close(self) -> None:
        await self.client.close()

    def _body(self, request: Request) -> Json:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body: Json = {
            "model": self.name,
            "messages": [*system, *map(_turn, request.messages)],
            self._limit_name: self.settings.max_tokens or DEFAULT_MAX_TOKENS,
        }
        if request.tools:
            body["tools"] = [{"type": "function", "function": tool.model_dump()} for tool in request.tools]
        if self.settings.enforce_schema and request.answer_schema:
            schema = {"name": "answer", "strict": True, "schema": request.answer_schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if self.settings.temperature is not None:
            body["temperature"] = self.settings.temperature
        return body


def _turn(message: Message) -> Json:
    turn: Json = {"role": message.role, "content": message.text}
    if message.tool_call_id:
        turn["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        turn["tool_calls"] = [
            {
                "id": c.id,
                "type": "function",
                "function": {"name": c.name, "arguments": json.dumps(c.arguments)},
            }
            for c in message.tool_calls
        ]
    return turn


def _read_completion(completion: Json) -> Reply:
    choice = (completion.get("choices") or [{}])[0]
    usage = _usage(completion["usage"]) if completion.get("usage") else None
    # Aggregators report an upstream failure inside a 200.
    if (error := completion.get("error") or choice.get("error")) or choice.get("finish_reason") == "error":
        raise CallError(f"The server reported an error: {error!s:.1000}", retry=True, usage=usage)
    message, stop_reason = choice["message"], choice.get("finish_reason")
    content = message.get("content") or message.get("refusal") or ""
    return Reply(
        text=content if isinstance(content, str) else "".join(part.get("text", "") for part in content),
        finish="refused" if message.get("refusal") else _FINISHES.get(stop_reason, "complete"),
        stop_reason=stop_reason,
        thinking=message.get("reasoning_content") or message.get("reasoning") or None,
        tool_calls=tuple(
            ToolCall(
                id=call.get("id") or f"call_{position}",
                name=call["function"]["name"],
                arguments=_arguments(call["function"].get("arguments")),
            )
            for position, call in enumerate(message.get("tool_calls") or ())
        ),
        served_model=completion.get("model"),
        usage=usage,
    )


def _arguments(written: Any) -> Json:
    """Arguments that are not a JSON object are the model's mistake, not a failed call."""
    try:
        arguments = json.loads(written) if isinstance(written, str) else written
    except ValueError:
        arguments = None
    return arguments if isinstance(arguments, dict) else {"unreadable": written}


def _usage(usage: Json) -> Usage:
    """Here the prompt's count includes the cached tokens."""
    details = usage.get("prompt_tokens_details") or {}
    read, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    fresh = max(0, (usage.get("prompt_tokens") or 0) - read - written)
    return Usage(
        input=fresh, output=usage.get("completion_tokens") or 0, cache_read=read, cache_write=written
    )
