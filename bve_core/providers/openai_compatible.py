"""Any server that speaks OpenAI's chat completions: aggregators, vLLM, Ollama, llama-server."""

import json
import re
from collections import defaultdict
from functools import partial
from typing import Any

import httpx2
import openai

from bve_core.providers.access import Server
from bve_core.providers.base import CONNECT_SECONDS, CallError, LimitRefused, read_finish, reported
from bve_core.providers.effort import chat_fields
from bve_core.providers.failures import describe, refusal, translated_errors
from bve_core.providers.logprob_asking import LogprobAsking
from bve_core.providers.logprobs import packed
from bve_core.providers.params import with_params
from bve_core.providers.thinking import form_of
from bve_core.records import Json, Message, Reply, Request, Settings, ToolCall, Usage

# OpenAI's reasoning models refuse the older name, and several other servers know nothing else.
_OLDER_NAME, _NEWER_NAME = "max_tokens", "max_completion_tokens"
_REASONING_MODEL = re.compile(r"(^|/)(o\d|gpt-[5-9])")
_UNKNOWN_FIELD = re.compile(r"unsupported|not supported|unrecognized|unknown|not permitted", re.I)
# Left to itself, the SDK would also offer an admin key from the environment.
_WITH_API_KEY: openai.RequestOptions = {"security": {"bearer_auth": True}}


class OpenAIProvider:
    def __init__(self, name: str, server: Server, settings: Settings) -> None:
        self.name, self.server, self.settings = name, server, settings
        self.client = openai.AsyncOpenAI(
            **server.client_options(openai.omit),
            max_retries=0,
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
        )
        is_openai = server.vendor.owns(server.url) or self.client.base_url.host.endswith(".openai.azure.com")
        self._limit_name = _NEWER_NAME if is_openai or _REASONING_MODEL.search(name) else _OLDER_NAME
        # Some models give log-probabilities only while they do not think.
        self._asking: dict[str | None, LogprobAsking] = defaultdict(LogprobAsking)

    async def __call__(self, request: Request, limit: int) -> Reply:
        try:
            return await self._limited(request, limit)
        except CallError as error:
            if "reasoning_content" not in str(error) or not any(turn.thinking for turn in request.messages):
                raise
        # Early journals do not say which field held the thinking, and some servers refuse this one.
        turns = tuple(turn.model_copy(update={"thinking": None}) for turn in request.messages)
        return await self._limited(request.model_copy(update={"messages": turns}), limit)

    async def _limited(self, request: Request, limit: int) -> Reply:
        if _NEWER_NAME in request.params:
            return await self._complete(request, {_NEWER_NAME: limit})
        name = self._limit_name
        try:
            return await self._complete(request, {name: limit})
        except LimitRefused as error:
            if error.crowded or not _UNKNOWN_FIELD.search(str(error)):
                raise
        # A proxy may have any model behind any name, so its refusal settles which field it takes.
        self._limit_name = name = _OLDER_NAME if name == _NEWER_NAME else _NEWER_NAME
        return await self._complete(request, {name: limit})

    async def close(self) -> None:
        await self.client.close()

    async def _complete(self, request: Request, limit: Json) -> Reply:
        return await self._asking[request.effort](request, partial(self._post, request, limit))

    async def _post(self, request: Request, limit: Json, more: Json) -> Reply:
        body = self._body(request) | limit | more
        # Some servers refuse the field even where it says no.
        if body.get("logprobs") is False:
            del body["logprobs"]
        with translated_errors(openai, self.server, body, request):
            # `completions.create` takes only the fields that this SDK knows.
            response = await self.client.post(
                "/chat/completions", body=body, cast_to=httpx2.Response, options=_WITH_API_KEY
            )
            completion = response.json()
            choice = (completion.get("choices") or [{}])[0]
            usage = reported(_usage(completion.get("usage") or {}))
            # Aggregators report an upstream failure inside a 200, with its status as the code.
            if error := completion.get("error") or choice.get("error"):
                code = error.get("code") if isinstance(error, dict) else None
                status = code if isinstance(code, int) and 400 <= code < 600 else 502
                failure = refusal(self.server, body, request, status, describe(error))
                if isinstance(failure, CallError):
                    failure.usage = usage
                raise failure
            return _read_choice(choice, completion.get("model"), usage, _counts_thinking(completion))

    def _body(self, request: Request) -> Json:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body: Json = {"model": self.name, "messages": [*system, *map(_turn, request.messages)]}
        if request.tools:
            body["tools"] = [{"type": "function", "function": tool.model_dump()} for tool in request.tools]
        if self.settings.enforce_schema and request.answer_schema:
            schema = {"name": "answer", "strict": True, "schema": request.answer_schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if self.settings.temperature is not None:
            body["temperature"] = self.settings.temperature
        return with_params(body | chat_fields(request.effort), request)


def _turn(message: Message) -> Json:
    if message.verbatim:
        return message.verbatim
    turn: Json = {"role": message.role, "content": message.text}
    if message.thinking:
        turn["reasoning_content"] = message.thinking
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


def _read_choice(choice: Json, served_model: str | None, usage: Usage | None, thought: bool) -> Reply:
    stop_reason = choice.get("finish_reason")
    finish = read_finish(stop_reason, usage)
    # A reply that was blocked, or spent on thinking, may come with no message at all.
    message = choice["message"] if finish == "complete" else choice.get("message") or {}
    content = message.get("content") or message.get("refusal") or ""
    calls = [_sendable(call, position) for position, call in enumerate(message.get("tool_calls") or ())]
    # Some servers refuse the null fields that they wrote themselves.
    said = {field: value for field, value in message.items() if value is not None}
    thinking = message.get("reasoning_content") or message.get("reasoning") or None
    details = {part.get("type") for part in message.get("reasoning_details") or () if isinstance(part, dict)}
    encrypted = "reasoning.encrypted" in details or bool(message.get("encrypted_content"))
    summarised = encrypted or "reasoning.summary" in details
    text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    return Reply(
        text=text,
        logprobs=packed(text, choice.get("logprobs"), after_thinking=bool(thinking)),
        finish="refused" if message.get("refusal") else finish,
        stop_reason=stop_reason,
        thinking=thinking,
        thinking_form=form_of(thinking, served_model, withheld=thought or encrypted, summarised=summarised),
        tool_calls=tuple(
            ToolCall(id=c["id"], name=c["function"]["name"], arguments=_arguments(c["function"]["arguments"]))
            for c in calls
        ),
        verbatim={"role": "assistant", "content": None} | said | {"tool_calls": calls} if calls else {},
        served_model=served_model,
        usage=usage,
    )


def _counts_thinking(completion: Json) -> bool:
    usage = completion.get("usage") or {}
    prompt, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
    only_in_total = prompt and written and (usage.get("total_tokens") or 0) > prompt + written
    return bool(only_in_total or (usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))


def _sendable(call: Json, position: int) -> Json:
    """The call as it came, but for what would be refused: no id, or arguments that do not parse."""
    written = call["function"].get("arguments")
    if (arguments := _arguments(written)) == {"unreadable": written}:
        written = json.dumps(arguments)
    function = call["function"] | {"arguments": written}
    return {"type": "function"} | call | {"id": call.get("id") or f"call_{position}", "function": function}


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
    prompt = usage.get("prompt_tokens") or 0
    # Gemini and xAI count thinking, which is charged as output, only in the total.
    beyond_prompt = (usage.get("total_tokens") or 0) - prompt if prompt else 0
    output = max(usage.get("completion_tokens") or 0, beyond_prompt)
    return Usage(input=max(0, prompt - read - written), output=output, cache_read=read, cache_write=written)
