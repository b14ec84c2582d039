"""Reading a server's error: whether it stops the run, fails one trial, or will pass."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any

import httpx2

from bve_core.errors import InputError
from bve_core.providers.access import Server
from bve_core.providers.base import CallError, LimitRefused, MaybeSetting, SettingRefused, Unanswered
from bve_core.providers.params import LIMIT_FIELDS, fields
from bve_core.records import Json, Request

_LONGEST_MESSAGE = 1500
# The model behind the gateway may have gone on writing.
_GATEWAY_TIME_OUTS = (504, 524)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|not a valid|no such) model"
    r"|model\b[^,]{0,80}(not found|does not exist)",
    re.I,
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|pass a valid API key|incorrect API key", re.I)
_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_(reached|exceeded)|billing_error"
    r"|billing_hard_limit|credit balance is too low|reached your specified (\w+ )?API usage limits",
    re.I,
)
_CROWDED = re.compile(r"context[ _](length|window|limit)|max_new_tokens|max_model_len", re.I)
_OVER_TOKEN_RATE = re.compile(r"request too large.*tokens per min", re.I)
_CAPPED = re.compile(r"max[_ ]?(completion|output)?[_ ]?tokens", re.I)
# The fields that a flag adds to every request of a run, with the words in which servers refuse them.
_SETTINGS = {
    "temperature": ("--temperature", r"temperature"),
    "response_format": ("--enforce-schema", r"response_format|json_schema"),
    "output_config": ("--enforce-schema", r"output_config(?!\.effort)|output.format|structured output"),
}
_SYSTEM = r"'system'|(system|developer)[ _](role|prompt|message|instruction)|roles? must alternate"
_EFFORT = r"effort|\bthinking\b|\bthink\b|reasoning(?!_content)|budget_tokens"


@contextmanager
def translated_errors(
    sdk: ModuleType, server: Server, sent: Json, request: Request | None = None
) -> Iterator[None]:
    """Both SDKs name their exceptions alike."""
    try:
        yield
    except sdk.APIStatusError as error:
        response = error.response
        status, message = response.status_code, describe(error.body)
        raise refusal(server, sent, request, status, message, response.headers) from None
    except (sdk.APIError, httpx2.HTTPError) as error:
        said = f"{error} {error.__cause__ or ''}".strip()
        never_left = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
        raise (CallError(said, retry=True) if never_left else Unanswered(said)) from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Unanswered(f"The server's response is not a reply ({error!r:.200}).") from None


def refusal(
    server: Server,
    sent: Json,
    request: Request | None,
    status: int,
    message: str,
    headers: Mapping[str, str] | None = None,
) -> Exception:
    shown = _CONTROL_CHARACTER.sub(" ", message[:_LONGEST_MESSAGE])
    said, invalid = f"HTTP {status}: {shown}", status in (400, 413, 422)
    model = f"{server.provider}/{sent['model']}" if "model" in sent else None
    if status == 402 or _NO_CREDIT.search(message):
        return InputError(f"The account has no credit left, or has reached its spend limit. ({said})")
    if status == 401 or (status == 403 and "moderation" not in message) or _BAD_KEY.search(message):
        return InputError(f"{_key_advice(server)} ({said})")
    if model and (status == 404 or (invalid and _UNKNOWN_MODEL.search(message))):
        return InputError(f"The server does not know the model {model}. Check its name and the URL. ({said})")
    if (invalid and _CROWDED.search(message)) or _OVER_TOKEN_RATE.search(message):
        return LimitRefused(said, crowded=True)
    of_mode = _mode_settings(request) if invalid and request else {}
    named = [setting for setting, words in of_mode.items() if re.search(words, message, re.I)]
    flags = _refused_flags(sent, request, message) if invalid and request else []
    if named:
        return setting_refused(" or ".join([*named, *flags]), model, said)
    if flags:
        return InputError(f"The server refuses {flags[0]} for {model}. Start a run without it. ({said})")
    if invalid and _CAPPED.search(message):
        return LimitRefused(said, crowded=False)
    if of_mode:
        return MaybeSetting(said, ", ".join(of_mode))
    if status in _GATEWAY_TIME_OUTS:
        return Unanswered(said)
    wait = (headers or {}).get("retry-after", "")
    return CallError(
        said,
        retry=status in (408, 409, 429) or status >= 500,
        throttled=status in (429, 503, 529),
        wait=float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else 0,
    )


def setting_refused(setting: str, model: str | None, said: object) -> SettingRefused:
    return SettingRefused(f"The server refuses {setting} for {model}. Change the mode. ({said})")


def describe(body: Any) -> str:
    """The message with its codes and details. The SDKs' own text leaves those out."""
    if isinstance(body, str):
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    if isinstance(body, list):
        return "; ".join(map(describe, body))
    if not isinstance(body, dict):
        return "" if body is None else str(body)
    if body.get("error") and "message" not in body:
        return describe(body["error"])
    rest = {name: value for name, value in body.items() if name != "message" and value not in (None, "")}
    details = json.dumps(rest, ensure_ascii=False) if rest else ""
    return f"{body.get('message') or ''} {details}".strip()


def _mode_settings(request: Request) -> dict[str, str]:
    """Each as its user wrote it, with the words in which servers refuse it."""
    settings = {f'effort = "{request.effort}"': _EFFORT} if request.effort else {}
    if request.system:
        settings["the system prompt"] = _SYSTEM
    for name, value in request.params.items():
        if name not in LIMIT_FIELDS:
            # An inner name such as `type` or `name` is a word of many errors.
            names = [name, *(inner for inner, _ in fields(value) if "_" in inner)]
            spellings = (re.escape(each).replace("_", "[_ -]?") for each in names)
            settings[f"{name} in params"] = rf"\b(?:{'|'.join(spellings)})\b"
    return settings


def _refused_flags(sent: Json, request: Request, message: str) -> list[str]:
    by_flag = sent.keys() - request.params.keys()
    if "output_config" in by_flag and "format" not in sent["output_config"]:
        by_flag.remove("output_config")
    return [
        flag
        for field, (flag, words) in _SETTINGS.items()
        if field in by_flag and re.search(words, message, re.I)
    ]


def _key_advice(server: Server) -> str:
    if server.key() != "none":
        return f"The server refused the key in {server.key_name}."
    if server.key_name:
        return f"The server wants a key, and {server.key_name} is not set."
    return (
        f"The server wants a key and was sent none: {server.vendor.key_env} goes only to its vendor. "
        "Name the variable that holds this server's key with --key-env, or with key_env in bve.toml."
    )
