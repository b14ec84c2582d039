"""Reading JSON Lines of answers that were obtained elsewhere: our own format, and the original harness's."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from bve_core.errors import InputError
from bve_core.files import read_json_lines, validate
from bve_core.records import Finish, Json, Mode, Reply, Usage

_ANSWER_FIELDS = ("checks", "verdict", "mechanism", "confidence", "rationale")
_NO_ANSWER = "parse_error"
NO_REPLY = "The imported file holds no reply."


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
    failure: str = NO_REPLY
    foreign_mode: Mode | None = None
    """Where another tool asked in a way that is none of the corpus's modes."""
    from_harness: bool = False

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


class Tokens(BaseModel):
    input_tokens: int | None = Field(default=None, ge=0, lt=10**12)
    output_tokens: int | None = Field(default=None, ge=0, lt=10**12)


class _HarnessLine(_Line):
    verdict: str
    raw_response: str | None = None
    latency_s: float | None = Field(default=None, allow_inf_nan=False)
    usage: Tokens | None = None


def read_answers(path: Path) -> list[ImportedAnswer]:
    answers = []
    for number, written in read_json_lines(path):
        fields = {name.strip().casefold(): value for name, value in written.items()}
        answers.append((_harness_answer if _is_harness(fields) else _answer)(fields, path, number))
    if not answers:
        raise InputError.at(path, None, "holds no answers")
    return answers


def reply_from_fields(fields: Json, kept: Json | None = None, **known: Any) -> Reply:
    """Scores come from stored replies, so fields are stored as the reply that they spell.

    What is `kept` for reading goes in as further keys, where no scorer looks. A null verdict is written
    out, or one would be sought in the other fields' text.
    """
    names = [name for name in _ANSWER_FIELDS if name == "verdict" or fields.get(name) is not None]
    answer = {name: fields.get(name) for name in names} | (kept or {})
    return Reply(text=json.dumps(answer, ensure_ascii=False), from_fields=True, **known)


def _is_harness(fields: Json) -> bool:
    """One of our own lines may carry a latency or a usage too, and must keep its hash checked."""
    keys = fields.keys()
    marked = "raw_response" in keys or {"latency_s", "usage"} <= keys
    return marked and isinstance(fields.get("verdict"), str) and not {"reply", "prompt_hash"} & keys


def _answer(fields: Json, path: Path, number: int) -> ImportedAnswer:
    line = validate(_Line, fields, path, number)
    finish: Json = {"finish": line.finish, "stop_reason": line.finish} if line.finish else {}
    if line.reply or (line.reply is not None and not fields.get("verdict")):
        reply = Reply(text=line.reply, **finish)
    elif "verdict" in fields:
        reply = reply_from_fields(fields, **finish)
    else:
        raise InputError.at(path, number, "needs either `reply` (the raw text) or `verdict`")
    prompt_hash = (line.prompt_hash or "").strip().lower() or None
    return ImportedAnswer(
        f"{path}, line {number}", line.case_id.strip(), line.model, line.mode, line.repeat, prompt_hash, reply
    )


def _harness_answer(fields: Json, path: Path, number: int) -> ImportedAnswer:
    line = validate(_HarnessLine, fields, path, number)
    tokens = line.usage or Tokens()
    # The harness writes zero tokens and a negative latency where it does not know them.
    counted = Usage(input=tokens.input_tokens or 0, output=tokens.output_tokens or 0)
    usage = counted if counted != Usage() else None
    latency = line.latency_s if (line.latency_s or 0) >= 0 else None
    kept = {"raw_response": line.raw_response} if line.raw_response else {}
    reply: Reply | None = reply_from_fields(fields, kept, usage=usage)
    if line.verdict.strip().casefold() == _NO_ANSWER:
        # Its confidence and mechanism are placeholders, and its rationale is the harness's error message.
        reply, latency = reply_from_fields({}, kept, usage=usage) if kept else None, None
    return ImportedAnswer(
        f"{path}, line {number}",
        line.case_id.strip(),
        line.model,
        line.mode,
        line.repeat,
        None,
        reply,
        latency,
        failure=str(fields.get("rationale") or NO_REPLY),
        from_harness=True,
    )
