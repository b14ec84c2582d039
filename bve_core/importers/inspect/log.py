"""Reading the parts of an Inspect AI log that an import needs, without Inspect."""

import struct
import zipfile
import zlib
from itertools import takewhile
from pathlib import Path
from typing import Any, BinaryIO, Literal, Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator, model_validator

from bve_core.errors import InputError
from bve_core.importers.base import LIMIT_MB, Tokens
from bve_core.inputs.files import MEGABYTE, open_bytes, parse_json, read_json, validate
from bve_core.inputs.json_rows import outline
from bve_core.providers.logprobs import packed
from bve_core.records import Json, content_hash

_UNPACKED_LIMIT_MB = 2_000
_ZSTANDARD = 93


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Content(_Part):
    type: str
    text: str = ""
    reasoning: str = ""
    summary: str | None = None
    redacted: bool = False
    media: str = Field(default="", validation_alias=AliasChoices("image", "audio", "video", "document"))

    @field_validator("media")
    @classmethod
    def _digest(cls, media: str) -> str:
        return content_hash(media)[:8]

    @property
    def readable(self) -> str:
        """Of reasoning. Where it is redacted, `reasoning` holds a signature."""
        return ("" if self.redacted else self.reasoning.strip()) or self.summary or ""


class ToolUse(_Part):
    id: str = ""
    function: str = ""
    arguments: Json = {}


class ChatMessage(_Part):
    role: Literal["system", "user", "assistant", "tool"] = "user"
    source: str | None = None
    content: str | list[Content] = ""
    tool_calls: list[ToolUse] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, str):
            return self.content
        return "\n".join(part.text for part in self.content if part.type == "text")

    @property
    def shown(self) -> str:
        """With a mark for each picture, or one question about many would pass for copies of a case."""
        parts = [] if isinstance(self.content, str) else self.content
        marks = [f"[{part.type} {part.media}]" for part in parts if part.media]
        return "\n".join(filter(None, [self.text, *marks]))

    @property
    def thoughts(self) -> list[Content]:
        return [] if isinstance(self.content, str) else [p for p in self.content if p.type == "reasoning"]


class Choice(_Part):
    message: ChatMessage
    stop_reason: str = "unknown"
    logprobs: Any = None

    @model_validator(mode="after")
    def _pack(self) -> Self:
        """At once, since a log's own form is hundreds of times the size."""
        self.logprobs = packed(self.message.text, self.logprobs, after_thinking=bool(self.message.thoughts))
        return self


class ModelUsage(Tokens):
    reasoning_tokens: int | None = None
    input_tokens_cache_read: int | None = Field(default=None, ge=0, lt=10**12)
    input_tokens_cache_write: int | None = Field(default=None, ge=0, lt=10**12)


class Output(_Part):
    model: str | None = None
    choices: list[Choice] = []
    usage: ModelUsage | None = None
    time: float | None = Field(default=None, allow_inf_nan=False)
    completion: str = ""

    @property
    def text(self) -> str:
        """What a scorer reads. An agent's submitted answer is only in the completion."""
        return self.completion or (self.choices[0].message.text if self.choices else "")


class ModelEvent(_Part):
    model: str = ""
    output: Output = Output()


class Limit(_Part):
    type: str = "sample"


class Score(_Part):
    value: Any = None
    answer: str | None = None


class Failure(_Part):
    message: str = ""


class Sample(_Part):
    id: str
    epoch: int = Field(ge=1, lt=1_000_000)
    uuid: str | None = None
    input: str | list[ChatMessage]
    choices: list[str] | None = None
    target: str | list[str] = ""
    output: Output = Output()
    scores: dict[str, Score] | None = None
    metadata: Json | None = None
    error: Failure | None = None
    limit: Limit | None = None
    messages: list[ChatMessage] = []
    events: list[ModelEvent] = []

    @field_validator("events", mode="before")
    @classmethod
    def _calls_before_scoring(cls, events: Any) -> list[Json]:
        """A grader may be the same model, and its tokens are not the answer's."""
        records = (event for event in events if isinstance(event, dict)) if isinstance(events, list) else ()
        solving = takewhile(lambda event: event.get("type") not in ("scorers", "scorer"), records)
        return [event for event in solving if event.get("event") == "model"]

    @property
    def turns(self) -> list[ChatMessage]:
        """Those of its input."""
        return [ChatMessage(content=self.input)] if isinstance(self.input, str) else self.input


class Metric(_Part):
    value: float | None = None


class Result(_Part):
    name: str = ""
    scorer: str = ""
    reducer: str | None = None
    params: Json = {}
    metrics: dict[str, Metric] = {}


class Results(_Part):
    scores: list[Result] = []


class Dataset(_Part):
    name: str | None = None


class Spec(_Part):
    task: str
    model: str
    run_id: str = ""
    task_args: Json = {}
    task_args_passed: Json | None = None
    dataset: Dataset = Dataset()
    model_generate_config: Json = {}


class Plan(_Part):
    steps: list[Json] = []
    config: Json = {}


class Log(_Part):
    status: str = "started"
    eval: Spec
    plan: Plan = Plan()
    results: Results | None = None
    samples: list[Sample] | None = None


def is_inspect_log(path: Path) -> bool:
    if path.suffix.lower() == ".json":
        with open_bytes(path, LIMIT_MB) as file:
            whole = outline(file, path)
        return (
            whole is not None and isinstance(whole.values.get("eval"), dict) and "case_id" not in whole.values
        )
    return path.suffix.lower() == ".eval"


def read_log(path: Path) -> Log:
    if path.suffix.lower() == ".json":
        return validate(Log, read_json(path, LIMIT_MB), path)
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            return _read_archive(archive, file, path)
    except (OSError, zipfile.BadZipFile, zlib.error, struct.error, EOFError, RuntimeError) as error:
        raise InputError.at(path, None, f"cannot be read as an Inspect log ({error})") from None


def _read_archive(archive: zipfile.ZipFile, file: BinaryIO, path: Path) -> Log:
    # A sample that was retried is written again under its name, and the last one counts.
    members = {member.filename: member for member in archive.infolist()}
    sizes = [member.file_size / MEGABYTE for member in members.values()]
    if sum(sizes) > _UNPACKED_LIMIT_MB or max(sizes, default=0) > LIMIT_MB:
        limits = f"{_UNPACKED_LIMIT_MB:,} MB, or {LIMIT_MB} MB for one sample"
        raise InputError.at(path, None, f"unpacks to more than the limit of {limits}")

    def read(name: str) -> Any:
        member = members[name]
        data = _unpack_zstandard(file, member) if member.compress_type == _ZSTANDARD else archive.read(member)
        return parse_json(data.decode(errors="replace"), path / name)

    # A log that was never finished has only its opening record.
    header = next((name for name in ("header.json", "_journal/start.json") if name in members), None)
    if header is None:
        raise InputError.at(path, None, "is not an Inspect log: it has no header.json")
    names = [name for name in members if name.startswith("samples/") and name.endswith(".json")]
    samples = [validate(Sample, read(name), path / name) for name in names]
    return validate(Log, read(header), path / header).model_copy(update={"samples": samples})


def _unpack_zstandard(file: BinaryIO, member: zipfile.ZipInfo) -> bytes:
    """`zipfile` reads this method only from Python 3.14."""
    import pyarrow as pa

    file.seek(member.header_offset)
    name_length, extra_length = struct.unpack("<26xHH", file.read(30))
    file.seek(name_length + extra_length, 1)
    packed = pa.BufferReader(file.read(member.compress_size))
    data: bytes = pa.CompressedInputStream(packed, "zstd").read(member.file_size)
    if zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile(f"{member.filename} is damaged")
    return data
