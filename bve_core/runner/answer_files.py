"""Reading files of answers that were obtained elsewhere."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from bve_core.errors import InputError
from bve_core.files import read_json_lines, validate
from bve_core.records import Finish, Json, Reply

_ANSWER_FIELDS = ("checks", "verdict", "mechanism", "confidence", "rationale")


@dataclass(frozen=True)
class ImportedAnswer:
    where: str
    """The file and line, for messages."""
    case_id: str
    model: str
    mode: str
    repeat: int | None
    prompt_hash: str | None
    reply: Reply | None
    """None where the call failed."""
    latency: float | None = None

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.where}: {problem}")


class _Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    case_id: str = Field(min_length=1)
    model: str = Field(min_length=1)
    mode: str
    repeat: NonNegativeInt | None = Field(default=None, lt=1_000_000)
    prompt_hash: str | None = None
    reply: str | None = None
    finish: Finish | None = None


def read_answers(path: Path) -> list[ImportedAnswer]:
    answers = list(_answer_lines(path))
    if not answers:
        raise InputError.at(path, None, "holds no answers")
    return answers


def reply_from_fields(fields: Json, **known: Any) -> Reply:
    """Scores come from stored replies, so fields are stored as the reply that they spell."""
    answer = {name: fields[name] for name in _ANSWER_FIELDS if fields.get(name) is not None}
    return Reply(text=json.dumps(answer, ensure_ascii=False), from_fields=True, **known)


def _answer_lines(path: Path) -> Iterator[ImportedAnswer]:
    for number, written in read_json_lines(path):
        fields = {name.strip().casefold(): value for name, value in written.items()}
        line = validate(_Line, fields, path, number)
        finish: Json = {"finish": line.finish, "stop_reason": line.finish} if line.finish else {}
        if line.reply is not None:
            reply = Reply(text=line.reply, **finish)
        elif "verdict" in fields:
            reply = reply_from_fields(fields, **finish)
        else:
            raise InputError.at(path, number, "needs either `reply` (the raw text) or `verdict`")
        where = f"{path}, line {number}"
        yield ImportedAnswer(
            where, line.case_id.strip(), line.model, line.mode, line.repeat, line.prompt_hash or None, reply
        )
