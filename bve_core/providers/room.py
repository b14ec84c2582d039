"""Reading, from a server's refusal of a token limit, a lower one to ask for."""

import re

from bve_core.providers.base import LimitRefused
from bve_core.providers.failures import setting_refused
from bve_core.providers.params import LIMIT_FIELDS
from bve_core.records import Request

_SHORTEST_LIMIT = 256
# A number counts only after words that say what it is: an error also holds codes, dates and ids.
_COUNT = r"[\s:=`'\"]*(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?!\d)"
_CAP = re.compile(
    r"(?:at most|up to|no more than|or equal to|(?:not|n't) (?:exceed|be (?:greater|larger|more) than)"
    r"|(?:maximum|limit)(?: [a-z_]+){0,5}? (?:is|of)|maximum(?: value)?|<=|≤|\d >"
    r"|[\[(]\s*[01]\s*[,\uff0c]|between [01] and|from [01](?: \(inclusive\))? to)"
    rf"{_COUNT}( \(exclusive\))?",
    re.I,
)
_CONTEXT = re.compile(rf"(?:context length (?:is|of)|max_model_len|must be <=|\+ \d+ >){_COUNT}", re.I)
_PROMPT = re.compile(rf"{_COUNT}(?: input tokens| in the messages| `inputs` tokens| \+ \d+ >)", re.I)
_REQUESTED = re.compile(rf"requested(?: about| a total of)?{_COUNT}", re.I)


def lower_limit(error: LimitRefused, refused: int) -> int | None:
    """The room that the server names, or else half. None where too little is left for a reply."""
    named = _beside_prompt(str(error), refused) if error.crowded else _cap(str(error), refused)
    limit = named if named is not None and named < refused else refused // 2
    return limit if limit >= _SHORTEST_LIMIT else None


def check_own_limit(model: str, request: Request, error: LimitRefused) -> None:
    """A limit that a mode states is lowered only to fit beside a long prompt."""
    for name in LIMIT_FIELDS:
        if name in request.params and not error.crowded:
            raise setting_refused(f"{name} in params", model, error) from None


def less_room(wanted: int, limit: int, error: object) -> str:
    return f"the server refused a limit of {wanted:,} tokens a reply, so it is asked for {limit:,}. ({error})"


def _cap(message: str, refused: int) -> int | None:
    named = (_number(count) - bool(exclusive) for count, exclusive in _CAP.findall(message))
    return max((cap for cap in named if _SHORTEST_LIMIT <= cap < refused), default=None)


def _beside_prompt(message: str, refused: int) -> int | None:
    if "at least" in message:
        # The server stopped counting at the first token too many, so its figures would gain one token a try.
        return None
    context = _CONTEXT.search(message)
    if context and (prompt := _PROMPT.search(message)):
        return _number(context[1]) - _number(prompt[1])
    if context and (requested := _REQUESTED.search(message)):
        return refused - (_number(requested[1]) - _number(context[1]))
    return None


def _number(written: str) -> int:
    return int(written.replace(",", ""))
