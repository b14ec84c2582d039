"""Asking for log-probabilities where no mode says whether to, so that no trial is ever lost to it."""

import math
import re
from collections.abc import Awaitable, Callable

from bve_core.errors import InputError
from bve_core.providers.base import CallError, LimitRefused, Unanswered
from bve_core.records import Json, Reply, Request

# Left to itself llama-server lists twenty other tokens for each, and at 0 some servers give nothing.
_FIELDS = {"logprobs": True, "top_logprobs": 1}
# A gateway's `provider` may route by the fields of a request.
_LEAVE_ALONE = {*_FIELDS, "provider"}
_NAMED = re.compile(r"log[_ -]?prob", re.I)
_OF_THE_PROMPT = re.compile(r"content[_ ](filter|policy|management)|moderation|too long", re.I)


class LogprobAsking:
    """What one model on one server has made of the fields."""

    def __init__(self) -> None:
        self._taken = False
        self._cures = 0.0
        """Replies that came once the fields were gone. Each lengthens the pause before the next try."""
        self._pause = 0.0
        self._failures: dict[int, int] = {}
        """By the identity of a request, which its retries share and its repeats do not."""

    async def __call__(self, request: Request, send: Callable[[Json], Awaitable[Reply]]) -> Reply:
        if not request.wants_logprobs or request.params.keys() & _LEAVE_ALONE:
            return await send({})
        failures = self._failures.pop(id(request), 0)
        if self._pause and not self._taken:
            self._pause -= 1
            return await send({})
        is_named = False
        # A server that has taken the fields before is forgiven one failure of a request.
        if failures <= self._taken:
            try:
                reply = await send(_FIELDS)
            except (CallError, InputError) as error:
                is_named = bool(_NAMED.search(str(error)))
                if not self._asks_again(error, is_named=is_named):
                    self._failures[id(request)] = failures + (not getattr(error, "throttled", False))
                    raise
            else:
                self._taken = True
                return reply
        reply = await send({})
        self._pause = self._cures = self._cures + (math.inf if is_named else 1)
        return reply

    def _asks_again(self, error: CallError | InputError, *, is_named: bool) -> bool:
        """Never after a call that may be charged for: the run must record that one, and retries it itself."""
        if not isinstance(error, CallError) or isinstance(error, LimitRefused):
            return is_named
        is_free = not (error.usage or isinstance(error, Unanswered))
        return is_free and (is_named or not (error.retry or self._taken or _OF_THE_PROMPT.search(str(error))))
