"""Reading promptfoo's JSON and JSON Lines, one result at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from bve_core.errors import InputError
from bve_core.importers.base import LIMIT_MB
from bve_core.inputs.files import validate
from bve_core.inputs.json_stream import JsonStream, json_error
from bve_core.inputs.marked_json import has_key, open_json
from bve_core.inputs.spool import Spool
from bve_core.records import Json

_ERROR = 2
_Count = Annotated[int, Field(ge=0, lt=10**12)]
_Amount = Annotated[float, Field(ge=0, lt=10**12)]


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, defer_build=True)


class Assertion(_Part):
    type: str = ""
    value: Any = None


class Test(_Part):
    description: str | None = None
    assertions: list[Assertion] | None = Field(default=None, alias="assert")
    metadata: Json | None = None


class _Component(_Part):
    assertion: Assertion | None = None


class _Grading(_Part):
    component_results: list[_Component] | None = None


class _Details(_Part):
    cache_read_input_tokens: _Count | None = None
    cache_creation_input_tokens: _Count | None = None


class TokenUsage(_Part):
    prompt: _Count | None = None
    completion: _Count | None = None
    completion_details: _Details | None = None


class Response(_Part):
    output: Any = None
    token_usage: TokenUsage | None = None
    cached: bool | None = None
    finish_reason: str | None = None
    is_refusal: bool | None = None


class _Provider(_Part):
    id: str
    label: str | None = None


class Prompt(_Part):
    raw: str = ""
    label: str = ""


class Result(_Part):
    success: bool
    provider: _Provider
    prompt: Prompt
    prompt_idx: _Count | None = None
    test_idx: _Count | None = None
    test_case: Test = Field(default_factory=Test)
    vars: Json = {}
    response: Response | None = None
    grading_result: _Grading | None = None
    error: str | None = None
    failure_reason: int | None = None
    latency_ms: _Amount | None = None
    cost: _Amount | None = None

    @property
    def assertions(self) -> list[Assertion]:
        """Early releases list them only with their outcomes."""
        outcomes = (self.grading_result and self.grading_result.component_results) or ()
        return self.test_case.assertions or [part.assertion for part in outcomes if part.assertion]

    @property
    def is_error(self) -> bool:
        """`error` also holds the reason why an assertion failed."""
        return not self.success and (self.failure_reason == _ERROR or self.grading_result is None)


class _Summary(_Part):
    prompts: list[Prompt] = []
    config: Json | None = None


class Output:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._rest: Json = {}
        try:
            self.results = Spool((line, validate(Result, row, path, line)) for line, row in self._rows())
            """Each with the line on which it starts."""
        except RecursionError as error:
            raise json_error(error, path, None) from None
        if not self.results:
            raise InputError.at(path, None, "holds no results")
        summary = validate(_Summary, self._rest, path)
        self.templates = [prompt.raw for prompt in summary.prompts]
        """By `prompt_idx`. JSON Lines have none."""
        default = (summary.config or {}).get("defaultTest")
        shared = default.get("vars") if isinstance(default, dict) else None
        self.default_vars: Json = shared if isinstance(shared, dict) else {}

    def _rows(self) -> Iterator[tuple[int, Json]]:
        with open_json(self._path, LIMIT_MB) as stream:
            is_summary = stream.peek() == "{" and self._has_results(stream)
        with open_json(self._path, LIMIT_MB) as stream:
            yield from self._within(stream) if is_summary else stream.objects()
            if stream.peek():
                raise InputError.at(self._path, None, "holds more than one evaluation; import each by itself")

    @staticmethod
    def _has_results(stream: JsonStream) -> bool:
        for key in stream.keys():  # noqa: SIM118
            if key == "results":
                return True
            stream.value()
        return False

    def _within(self, stream: JsonStream, depth: int = 0) -> Iterator[tuple[int, Json]]:
        for key in stream.keys():  # noqa: SIM118
            if key == "results" and stream.peek() == "{" and not depth:
                yield from self._within(stream, depth + 1)
            elif key == "results":
                yield from ((line, stream.checked(line, row)) for line, row in stream.items())
            else:
                self._rest[key] = stream.value()


def is_promptfoo(path: Path) -> bool:
    return has_key(path, "namedScores")
