"""A mode's `effort` in each API's own words. A level that a model lacks is sent as it is, to be refused."""

import re

from bve_core.providers.base import MaybeSetting, SettingRefused
from bve_core.providers.params import token_limit
from bve_core.records import Effort, Json, Request, Settings

_CLAUDE_VERSION = re.compile(r"claude-(?:[a-z]+-)?(\d)(?:[-.](\d))?(?!\d)", re.I)
_ADAPTIVE_SINCE, _THINKS_UNASKED_SINCE, _SONNET_LOST_DISABLED = (4, 6), (5, 0), (5, 5)
_LEAST_BUDGET = 1024
_EIGHTHS_OF_LIMIT = {"minimal": 0, "low": 1, "medium": 2, "high": 4, "xhigh": 6, "max": 7}


def chat_fields(effort: Effort | None) -> Json:
    return {"reasoning_effort": "none" if effort == "off" else effort} if effort else {}


def messages_fields(model: str, request: Request, settings: Settings) -> Json:
    """A name that gives no version of Claude is taken for a current model."""
    effort, version = request.effort, _version(model)
    if effort is None:
        return {}
    if effort == "off":
        renamed = version and version >= _SONNET_LOST_DISABLED and "sonnet" in model.lower()
        return {"thinking": {"type": "between_tools" if renamed else "disabled"}}
    if version and version < _ADAPTIVE_SINCE:
        budget = token_limit(request, settings) * _EIGHTHS_OF_LIMIT[effort] // 8
        return {"thinking": {"type": "enabled", "budget_tokens": max(_LEAST_BUDGET, budget)}}
    return {"thinking": {"type": "adaptive"}, "output_config": {"effort": effort}}


def with_summary(body: Json) -> Json:
    """Asks for the thinking's text, only where the model would think as much without being asked."""
    thinks_unasked = (_version(body["model"]) or (0, 0)) >= _THINKS_UNASKED_SINCE
    thinking = body.get("thinking", {"type": "adaptive"} if thinks_unasked else None)
    if isinstance(thinking, dict) and thinking.get("type") == "adaptive":
        return body | {"thinking": {"display": "summarized"} | thinking}
    return body


def refuses_summary(plain: Json, error: Exception) -> bool:
    """Whether an error is about what `with_summary` added to this body."""
    words = "display" if "thinking" in plain else "display|thinking|adaptive"
    is_final = not getattr(error, "retry", False)
    return is_final and with_summary(plain) != plain and bool(re.search(words, str(error), re.I))


def refuses_optional_effort(request: Request, error: Exception) -> bool:
    return request.effort_is_optional and isinstance(error, SettingRefused | MaybeSetting)


def without_optional_effort(request: Request) -> Request:
    if not request.effort_is_optional:
        return request
    return request.model_copy(update={"effort": None, "effort_is_optional": False})


def needs_whole_limit(model: str, request: Request, settings: Settings) -> bool:
    """A budget for thinking must fit under the token limit, and to lower it would be another experiment."""
    asked = messages_fields(model, request, settings) if model.startswith("anthropic/") else {}
    thinking = request.params.get("thinking") or asked.get("thinking")
    return isinstance(thinking, dict) and thinking.get("type", "enabled") == "enabled"


def _version(model: str) -> tuple[int, int] | None:
    found = _CLAUDE_VERSION.search(model)
    return (int(found[1]), int(found[2] or 0)) if found else None
