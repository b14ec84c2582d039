"""A mode's `params`: further fields of a request's body, in the provider's own words."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from bve_core.config import load_config
from bve_core.providers.redaction import Redactor
from bve_core.records import Json, Request, Settings

LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_FORBIDDEN = {
    "would replace the model, which --model names": "model models fallbacks",
    "would replace the prompt. Use the mode's template": "messages prompt input contents",
    "would replace the system prompt. Use the mode's system": "system system_prompt instructions",
    "would get past the token limit. Write max_tokens": "n_predict max_new_tokens max_output_tokens",
}
_SEVERAL_CHOICES = ("n", "best_of", "n_cmpl", "candidate_count")
_KEY_NAME = re.compile(
    r"(?:^|[_-])(?:(?:api|access|secret)[_-]?key|(?:api|auth|access|bearer)[_-]?token"
    r"|authorization|password|secret)$|^(?:key|token)$",
    re.I,
)


def check_params(params: Json) -> None:
    """Raises ValueError for those that would change what a trial is, or put a key into the journal."""
    try:
        written = json.dumps(params, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("params cannot hold a date, inf or nan, since they are sent as JSON") from None
    variables = [name for name in os.environ if name.endswith("_API_KEY")]
    redact = Redactor(key_envs=[*variables, *(each.key_env for each in load_config().endpoints.values())])
    named_as_key = any(isinstance(value, str) and _KEY_NAME.search(name) for name, value in fields(params))
    if named_as_key or redact(written) != written:
        raise ValueError("params are stored with the results, so they cannot hold a key. Use --key-env")
    # Some gateways lift what `extra_body` holds into the request.
    lifted = params.get("extra_body")
    for name, value in (*params.items(), *(lifted.items() if isinstance(lifted, dict) else ())):
        if problem := _problem(name, value):
            raise ValueError(f"{name} in params {problem}")
    if all(name in params for name in LIMIT_FIELDS):
        raise ValueError("params hold both max_tokens and max_completion_tokens. Keep one")


def own_limit(request: Request) -> int | None:
    return next((request.params[name] for name in LIMIT_FIELDS if name in request.params), None)


def token_limit(request: Request, settings: Settings) -> int:
    """The mode's own, or else the run's."""
    return own_limit(request) or settings.token_limit


def with_params(body: Json, request: Request) -> Json:
    """But for the token limit, which a budget may lower for one call."""
    return _merged(body, {name: value for name, value in request.params.items() if name not in LIMIT_FIELDS})


def fields(value: Any) -> Iterator[tuple[str, Any]]:
    """Every name with its value, at any depth."""
    if isinstance(value, dict):
        yield from value.items()
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from fields(inner)


def _merged(base: Any, over: Any) -> Any:
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {name: _merged(base.get(name), value) for name, value in over.items()}
    return over


def _problem(name: str, value: Any) -> str | None:
    if name in ("stream", "stream_options") and value is not False:
        return "would stream the reply, which is read whole"
    if name in _SEVERAL_CHOICES and value != 1:
        return "would ask for several replies, of which one is read. Use the mode's vote"
    if name in LIMIT_FIELDS and (type(value) is not int or value < 1):
        return "must be a whole number, 1 or more"
    return next((problem for problem, names in _FORBIDDEN.items() if name in names.split()), None)
