"""What is asked of the sandbox and what it answers. Both are stored in the journal as text."""

import json
from typing import Literal

from bve_core.records import Record, Request

SANDBOX = "sandbox"


class Job(Record):
    """Code, and the calls to make on it. It has no place for an expected value."""

    code: str
    function: str | None = None
    calls: tuple[str | None, ...] = (None,)
    """None runs the code as a script and collects what it prints."""

    def request(self) -> Request:
        # ASCII, because a reply can hold a lone surrogate.
        return Request.of(json.dumps(self.model_dump()))


class Execution(Record):
    ending: Literal["exited", "timed_out", "too_large", "not_run"]
    output: str
    """Written by untrusted code."""


class Report(Record):
    sandbox: str
    executions: tuple[Execution, ...]
