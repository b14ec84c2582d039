"""The contract of an importer, and the records that all of them yield."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from bve_core.errors import InputError
from bve_core.records import Corpus, Json, Reply
from bve_core.study import WrittenCase

_ANSWER_FIELDS = ("checks", "verdict", "mechanism", "confidence", "rationale")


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
    asked: Json | None = None
    """Where another tool asked in a way that is none of the corpus's modes: what tells that way apart."""
    from_harness: bool = False

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.where}: {problem}")


class Tokens(BaseModel):
    input_tokens: int | None = Field(default=None, ge=0, lt=10**12)
    output_tokens: int | None = Field(default=None, ge=0, lt=10**12)


class OwnCases(NamedTuple):
    corpus: str
    labels: Sequence[str]
    cases: Sequence[WrittenCase]


class Importer(ABC):
    """One file of one format. It knows nothing of journals."""

    origin: str | None = None
    """How the answers were obtained, where the file says."""

    def __init__(self, path: Path, mode: str | None = None) -> None:
        self.path, self.mode = path, mode

    @staticmethod
    @abstractmethod
    def recognises(path: Path) -> bool: ...

    @abstractmethod
    def cases(self) -> OwnCases | None:
        """Asked where no corpus is named. None means that the study's built-in one is meant."""

    @abstractmethod
    def answers(self, corpus: Corpus) -> Iterable[ImportedAnswer]: ...


def reply_from_fields(fields: Json, kept: Json | None = None, **known: Any) -> Reply:
    """Scores come from stored replies, so fields are stored as the reply that they spell.

    What is `kept` for reading goes in as further keys, where no scorer looks. A null verdict is written
    out, or one would be sought in the other fields' text.
    """
    names = [name for name in _ANSWER_FIELDS if name == "verdict" or fields.get(name) is not None]
    answer = {name: fields.get(name) for name in names} | (kept or {})
    return Reply(text=json.dumps(answer, ensure_ascii=False), from_fields=True, **known)
