"""One model on one server: a deadline for each call, and a token limit that the server takes."""

import asyncio
from collections.abc import Callable
from pkgutil import resolve_name

from bve_core.errors import InputError
from bve_core.providers.access import Access
from bve_core.providers.base import CallError, LimitRefused, Provider, Unanswered
from bve_core.providers.effort import refuses_optional_effort, without_optional_effort
from bve_core.providers.params import own_limit
from bve_core.providers.room import check_own_limit, less_room, lower_limit
from bve_core.providers.vendors import split_model
from bve_core.records import Reply, Request, Settings

NEW_RUN_TOKEN_LIMIT = 32_000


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
        self._model, self._timeout, self._on_less_room = model, timeout, on_less_room
        self._cap, self._takes_effort = settings.token_limit, True

    async def ask(self, request: Request, limit: int | None = None) -> Reply:
        """One attempt. The deadline is for all of it, since a server that trickles is never idle."""
        most = own_limit(request) or self._cap
        try:
            async with asyncio.timeout(self._timeout):
                return await self._as_taken(request, min(limit or most, most))
        except TimeoutError:
            raise TimedOut(f"The call timed out after {self._timeout:g} s; see --timeout.") from None

    async def close(self) -> None:
        await self._provider.close()

    async def _as_taken(self, request: Request, limit: int) -> Reply:
        if self._takes_effort:
            try:
                return await self._fitted(request, limit)
            except (CallError, InputError) as error:
                if not refuses_optional_effort(request, error):
                    raise
        reply = await self._fitted(without_optional_effort(request), limit)
        self._takes_effort = False
        return reply

    async def _fitted(self, request: Request, wanted: int) -> Reply:
        """A limit is an upper bound, so a server that has less room than that is asked for what it has."""
        limit, cap, refused = wanted, self._cap, None
        while True:
            try:
                reply = await self._provider(request, limit)
                break
            except LimitRefused as error:
                check_own_limit(self._model, request, error)
                # Never without a limit: a budget has set aside only what this one can cost.
                if (lower := lower_limit(error, limit)) is None:
                    raise
                limit, refused = lower, error
                if not error.crowded:
                    cap = limit
        if refused:
            self._cap = min(self._cap, cap)
            self._on_less_room(less_room(wanted, limit, refused))
        return reply
