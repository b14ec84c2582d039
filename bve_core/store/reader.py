"""The reader's own journal: reviews of flags, archive marks and saved modes. The last word on each counts."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from bve_core.records import Mode, Record
from bve_core.store.journal import FORMAT, check_format
from bve_core.store.jsonl import Appender, now, whole_lines
from bve_core.store.results import Results


class Review(Record):
    run_id: str
    trial: int
    decision: Literal["confirmed", "dismissed"] | None
    note: str = ""
    flag_verdict: str | None = None
    flag_kind: str | None = None
    flag_says: str | None = None
    """What the flag held, since a later detector may flag the same trial for something else."""
    tag: str = ""
    """Where a trial has several readings to review, each is one of its tags."""

    @property
    def key(self) -> tuple[str, int, str]:
        return self.run_id, self.trial, self.tag

    @property
    def flag(self) -> tuple[str | None, ...]:
        return self.flag_verdict, self.flag_kind, self.flag_says


class ArchiveMark(Record):
    run_id: str
    archived: bool


class SavedMode(Record):
    study: str
    corpus: str
    mode: Mode
    base: str | None = None
    """The mode whose parts it replaces."""


class Entry(Record):
    format: int | None = None
    at: str | None = None
    review: Review | None = None
    archive: ArchiveMark | None = None
    saved_mode: SavedMode | None = None


@dataclass
class ReaderState:
    reviews: dict[tuple[str, int, str], Review] = field(default_factory=dict)
    archived: dict[str, bool] = field(default_factory=dict)
    modes: dict[tuple[str, str, str], SavedMode] = field(default_factory=dict)
    """By study, corpus and name."""
    damaged_lines: list[int] = field(default_factory=list)


def reader_path(results: Results) -> Path:
    return results.folder / "reader.jsonl"


def remember(results: Results, entry: Entry) -> None:
    path = reader_path(results)
    with results.lock("reader"):
        appender = Appender(path)
        try:
            if not path.stat().st_size:
                appender.append(Entry(format=FORMAT))
            appender.append(entry.model_copy(update={"at": now()}))
        finally:
            appender.close()


def recall(results: Results) -> ReaderState:
    state, path = ReaderState(), reader_path(results)
    for number, (_, raw) in enumerate(whole_lines(path) if path.exists() else (), start=1):
        try:
            entry = Entry.model_validate_json(raw) if raw.strip() else Entry()
        except ValidationError:
            state.damaged_lines.append(number)
            continue
        if entry.format:
            check_format(json.loads(raw), path)
        if review := entry.review:
            state.reviews[review.key] = review
        if mark := entry.archive:
            state.archived[mark.run_id] = mark.archived
        if saved := entry.saved_mode:
            state.modes[saved.study, saved.corpus, saved.mode.name] = saved
    return state
