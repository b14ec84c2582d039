"""What a provider does, and how its failures are told apart."""

import re
from collections.abc import Mapping
from typing import Protocol

from bve_core.errors import InputError
from bve_core.records import Reply, Request, Usage

DEFAULT_MAX_TOKENS = 4096
TIMEOUT = 900.0
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|not a valid|no such) model"
    r"|model\b[^,]{0,80}(not found|does not exist)",
    re.I,
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low", re.I)


class Provider(Protocol):
    async def __call__(self, request: Request) -> Reply:
        """One attempt, with no retry. Raises CallError, or InputError where no call can succeed."""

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


def http_error(model: str, key_name: str, status: int, message: str, headers: Mapping[str, str]) -> Exception:
    said = f"HTTP {status}: {message[:1000]}"
    if status == 401 or (status == 403 and "moderation" not in message):
        return InputError(f"The server refused the key for {model}. Check {key_name}. ({said})")
    if status == 404 or (status == 400 and _UNKNOWN_MODEL.search(message)):
        return InputError(f"The server does not know the model {model}. Check its name and the URL. ({said})")
    if status == 402 or _NO_CREDIT.search(message):
        return InputError(f"The account behind {key_name} has no credit left. ({said})")
    wait = headers.get("retry-after", "")
    return CallError(
        said,
        retry=status in (408, 409, 429) or status >= 500,
        throttled=status in (429, 503, 529),
        wait=float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else 0,
    )
