"""One model on one server: a deadline for each call, and a token limit that the server takes."""

import asyncio
import math
import re
from collections.abc import Callable
from pkgutil import resolve_name

from bve_core.providers.access import Access
from bve_core.providers.base import LimitRefused, Provider, Unanswered
from bve_core.providers.vendors import split_model
from bve_core.records import Reply, Request, Settings

NEW_RUN_TOKEN_LIMIT = 32_000
_SHORTEST_LIMIT = 256


class TimedOut(Unanswered):
    pass


class Connection:
    def __init__(
        self,
        model: str,
        access: Access,
        settings: Settings,
        timeout: float,
        on_less_room: Callable[[str], None] = lambda text: None,
    ) -> None:
        server = access.server_for(model)
        make = resolve_name(server.vendor.provider_class)
        self._provider: Provider = make(split_model(model)[1], server, settings)
        self._timeout, self._on_less_room = timeout, on_less_room
        self._cap = settings.token_limit
        self._crowded_from = math.inf
        """The length of the shortest prompt that left less room than the limit."""

    async def ask(self, request: Request, limit: int | None = None) -> Reply:
        """One attempt. The deadline is for all of it, since a server that trickles is never idle."""
        try:
            async with asyncio.timeout(self._timeout):
                return await self._fitted(request, min(limit or self._cap, self._cap))
        except TimeoutError:
            raise TimedOut(f"The call timed out after {self._timeout:g} s; see --timeout.") from None

    async def close(self) -> None:
        await self._provider.close()

    async def _fitted(self, request: Request, wanted: int) -> Reply:
        """A limit is an upper bound, so a server that has less room than that is asked for what it has."""
        has_less_room = len(request.text) >= self._crowded_from and wanted == self._cap
        limit, cap, refused = None if has_less_room else wanted, self._cap, None
        while True:
            try:
                reply = await self._provider(request, limit)
                break
            except LimitRefused as error:
                if limit is None or limit // 2 < _SHORTEST_LIMIT:
                    raise
                refused = error
                if not error.crowded:
                    limit = cap = _named_cap(str(error), limit) or limit // 2
                else:
                    limit = limit // 2 if self._provider.needs_limit else None
        if refused:
            self._cap = min(self._cap, cap)
            if limit is None:
                self._crowded_from = min(self._crowded_from, len(request.text))
            self._on_less_room(f"the server has room for fewer than {wanted:,} tokens a reply. ({refused})")
        return reply


def _named_cap(message: str, refused: int) -> int | None:
    return max((n for n in map(int, re.findall(r"\b\d{4,7}\b", message)) if n < refused), default=None)
