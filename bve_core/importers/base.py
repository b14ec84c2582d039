"""The contract of an importer, and the records that all of them yield."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from bve_core.errors import InputError
from bve_core.records import Corpus, Json, KindName, Mode, Reply, Request
from bve_core.store.arms import foreign_marks
from bve_core.study import WrittenCase

ANSWER_FIELDS = ("checks", "verdict", "mechanism", "confidence", "rationale")
LIMIT_MB = 500
NO_REPLY = "The imported file holds no reply."
DESCRIPTION = "task_description"
"""The input that holds what a few-shot prompt says before its examples."""


def is_foreign(mode: Mode) -> bool:
    return bool(foreign_marks(mode))


class Told(NamedTuple):
    """What the user said of a file."""

    model: str | None = None
    mode: str | None = None
    columns: Mapping[str, Sequence[str]] = {}
    """By role."""
    cases_named: bool = False
    scorer: str | None = None
    """Whose grade counts, where the file has several."""


class ImportedAnswer(NamedTuple):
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
    prompt: Request | None = None
    row: int | None = None
    """Its place in `OwnCases.cases`, which then says more than `case_id`."""
    cost: float | None = None
    """Dollars, as the other tool reckoned them."""

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.where}: {problem}")


class Tokens(BaseModel):
    input_tokens: int | None = Field(default=None, ge=0, lt=10**12)
    output_tokens: int | None = Field(default=None, ge=0, lt=10**12)


class OwnCases(NamedTuple):
    file: str
    corpus: str
    labels: Sequence[str]
    cases: Sequence[WrittenCase]
    """One for each row. Rows that say the same share one object, and an id is empty where there is none."""
    rounds: Mapping[tuple[str, str, int], Sequence[int]]
    """The rows of each model, mode and repeat, in order."""
    kind: KindName | None = None
    """Where the file settles it."""


class Way(NamedTuple):
    """The one way of asking that a whole file holds."""

    corpus: str
    model: str
    mode: str
    asked: Json
    particulars: str
    """A few words that may tell it from another way of the same name."""


class Importer(ABC):
    """One file of one format. It knows nothing of journals."""

    origin: str | None = None
    """How the answers were obtained, where the file says."""
    way: Way | None = None
    """Its mode may be renamed before the cases and answers are read."""
    has_prompts = False
    remarks: Sequence[str] = ()
    """How the file was understood, for the user to check."""
    unnamed: Sequence[str] = ()
    """Of model and mode, those that neither the file nor the user names."""

    def __init__(self, path: Path, told: Told) -> None:
        self.path, self.told = path, told

    @staticmethod
    @abstractmethod
    def recognises(path: Path) -> bool: ...

    @abstractmethod
    def cases(self) -> OwnCases | None:
        """None where the answers name their cases: those of --cases, or else the study's built-in ones."""

    @abstractmethod
    def answers(self, corpus: Corpus) -> Iterable[ImportedAnswer]:
        """The same ones each time, so that the caller need not keep them."""


def reply_from_fields(fields: Json, kept: Json | None = None, **known: Any) -> Reply:
    """Scores come from stored replies, so fields are stored as the reply that they spell.

    What is `kept` for reading goes in as further keys, where no scorer looks. A null verdict is written
    out, or one would be sought in the other fields' text.
    """
    names = [name for name in ANSWER_FIELDS if name == "verdict" or fields.get(name) is not None]
    answer = {name: fields.get(name) for name in names} | (kept or {})
    return Reply(text=json.dumps(answer, ensure_ascii=False), from_fields=True, **known)
