"""The lines of a samples file, in the spellings of all 0.4 releases."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, field_validator

from bve_core.errors import InputError
from bve_core.importers.base import LIMIT_MB
from bve_core.importers.table.cells import prompt_of
from bve_core.inputs.files import validate
from bve_core.inputs.marked_json import open_json
from bve_core.inputs.tables import cell_text
from bve_core.records import Json, Request


class _Line(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)

    doc_id: int
    doc: Json
    target: Any
    arguments: list[list[Any]] = Field(min_length=1)
    resps: list[Any] = Field(min_length=1)
    filtered_resps: list[Any] = Field(min_length=1)
    filter: str | None = None
    metrics: Any = None
    """Only their names, and only in later releases."""

    @field_validator("arguments", mode="before")
    @classmethod
    def _as_lists(cls, written: Any) -> Any:
        """Since 0.4.3 they are objects, with the keys gen_args_0, gen_args_1… and arg_0, arg_1."""

        def listed(value: Any) -> Any:
            if isinstance(value, dict):
                return [value[key] for key in sorted(value, key=lambda key: (len(key), key))]
            return value

        requests = listed(written)
        return list(map(listed, requests)) if isinstance(requests, list) else requests


class Weighed(NamedTuple):
    """A continuation, and how likely the model found it."""

    context: Request
    text: str
    log_likelihood: float


class Sample(NamedTuple):
    """One document under one filter."""

    where: str
    doc_id: int
    doc: Json
    target: str
    filter: str
    metrics: Json
    prompt: Request
    weighed: list[Weighed]
    """Empty where the model wrote text."""
    replies: list[str]
    filtered: Any


def read_samples(path: Path, filters: Sequence[str]) -> Iterator[Sample]:
    """Early releases do not name a line's filter, but write the `filters` in their order."""
    turns: Counter[tuple[int, str | None]] = Counter()
    with open_json(path, LIMIT_MB) as stream:
        for number, written in stream.objects():
            line = validate(_Line, written, path, number)
            turn = turns[line.doc_id, line.filter]
            turns[line.doc_id, line.filter] += 1
            if turn and (line.filter or 0 < len(filters) <= turn):
                problem = (
                    f"doc_id {line.doc_id} comes again under one filter; import each run's file by itself"
                )
                raise InputError.at(path, number, problem)
            name = line.filter or (filters[turn] if filters else f"filter-{turn + 1}")
            try:
                yield _sample(line, f"{path}, line {number}", name)
            except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
                raise InputError.at(path, number, "its arguments and filtered_resps do not fit") from None


def _sample(line: _Line, where: str, filter_name: str) -> Sample:
    prompt, weighed = _request(line.arguments[0][0]), []
    # A generation's second argument is its settings.
    if any(isinstance(second, str) for second in line.arguments[0][1:2]):
        weighed = [
            Weighed(
                prompt if request[0] == line.arguments[0][0] else _request(request[0]),
                cell_text(request[1]),
                float(result[0] if isinstance(result, list) else result),
            )
            for request, result in zip(line.arguments, line.filtered_resps, strict=True)
        ]
    replies = [reply for turn in line.resps for reply in (turn if isinstance(turn, list) else [turn])]
    return Sample(
        where,
        line.doc_id,
        line.doc,
        cell_text(line.target),
        filter_name,
        {name: value for name, value in (line.model_extra or {}).items() if not name.endswith("_hash")},
        prompt,
        weighed,
        [] if weighed else list(map(cell_text, replies)),
        line.filtered_resps[0],
    )


def _request(context: Any) -> Request:
    """For a chat API it is the messages, as JSON in a list of one."""
    if isinstance(context, list) and len(context) == 1 and isinstance(context[0], str):
        with suppress(ValueError):
            context = json.loads(context[0])
    return (isinstance(context, list) and prompt_of(context)) or Request.of(cell_text(context))
