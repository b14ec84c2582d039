"""What a provider does, and how a call can end."""

import re
from typing import Protocol

from bve_core.errors import InputError
from bve_core.records import Finish, Reply, Request, Usage

CONNECT_SECONDS = 10
_FINISHES: dict[str, Finish] = {
    "length": "truncated",
    "max_tokens": "truncated",
    "model_length": "truncated",
    "model_context_window_exceeded": "truncated",
    "pause_turn": "truncated",
    "content_filter": "refused",
    "refusal": "refused",
    "safety": "refused",
    "sensitive": "refused",
}
_BROKEN_OFF = re.compile(r"abort(ed)?|cancell?ed|(\w+_)?error|insufficient_system_resource|timeout")


class Provider(Protocol):
    async def __call__(self, request: Request, limit: int) -> Reply:
        """One request, for at most `limit` tokens. Raises CallError, or InputError where none can succeed."""

    async def close(self) -> None: ...


class CallError(Exception):
    """No reply arrived."""

    def __init__(
        self,
        message: str,
        *,
        retry: bool,
        throttled: bool = False,
        wait: float = 0,
        usage: Usage | None = None,
    ) -> None:
        super().__init__(message)
        self.retry, self.throttled, self.wait = retry, throttled, wait
        self.usage = usage


class Unanswered(CallError):
    """The request left and nothing readable came back, so it may be charged for."""

    def __init__(self, message: str) -> None:
        super().__init__(message, retry=True)


class LimitRefused(CallError):
    """The token limit is more than the model can write or, if `crowded`, than fits beside the prompt."""

    def __init__(self, message: str, *, crowded: bool) -> None:
        super().__init__(message, retry=False)
        self.crowded = crowded


class MaybeSetting(CallError):
    """A request with these settings of its mode was called invalid, in words that name none."""

    def __init__(self, message: str, settings: str) -> None:
        super().__init__(f"{message} (The request had {settings}.)", retry=False)
        self.settings = settings


class SettingRefused(InputError):
    """The server will not take something that a mode sets."""


def reported(usage: Usage) -> Usage | None:
    """Some proxies write zeros for counts that they do not have. No call is free of tokens."""
    return None if usage == Usage() else usage


def was_broken_off(stop_reason: str | None) -> bool:
    """A reply that the server broke off says nothing about the model, so it is a failed call."""
    return bool(_BROKEN_OFF.fullmatch((stop_reason or "").lower()))


def read_finish(stop_reason: str | None, usage: Usage | None) -> Finish:
    if was_broken_off(stop_reason):
        said = f"The server broke off the reply ({stop_reason})."
        raise CallError(said, retry=True, usage=usage) if usage else Unanswered(said)
    # Gemini adds its reason after a colon.
    return _FINISHES.get((stop_reason or "").partition(":")[0].lower(), "complete")
