"""The contract between a study and the runner."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Protocol

from bve_core.records import (
    SUBJECT,
    Case,
    Corpus,
    CorpusInfo,
    Exchange,
    Json,
    Labels,
    Mode,
    Reply,
    Request,
    Score,
    Settings,
)


class Ask(Protocol):
    """Sends a request and records the call.

    The role is `subject`, `judge` (the model in `Settings.judge`) or one of the study's instruments.
    Steps that the journal already holds are answered from it, which is how resuming, batches and
    offline answers work. So a trial must ask one thing at a time, the same things in the same order
    when given the same replies, and let the exceptions of `ask` pass.
    """

    async def __call__(self, request: Request, role: str = SUBJECT) -> Reply: ...


Instrument = Callable[[Request], Awaitable[Reply]]
Baseline = Callable[[Json, Labels], str]


class Study(ABC):
    name: str
    scorer_version: int
    option_names: tuple[str, ...] = ()
    """The keys of `Settings.options` that mean something here."""
    takes_judge: bool = False

    @abstractmethod
    def load(self, source: str | None) -> Corpus:
        """The corpus that `--cases` names, or the built-in one, sorted by id."""

    @abstractmethod
    def modes(self, corpus: CorpusInfo) -> Sequence[Mode]: ...

    @abstractmethod
    async def play(self, shown: Json, mode: Mode, settings: Settings, ask: Ask) -> None:
        """The blind part of a trial: it is never handed the truth."""

    async def examine(  # noqa: B027
        self, case: Case, mode: Mode, settings: Settings, exchanges: Sequence[Exchange], ask: Ask
    ) -> None:
        """Calls that need the truth, such as hidden tests. The subject cannot be asked from here."""

    @abstractmethod
    def score(
        self, case: Case, labels: Labels, mode: Mode, settings: Settings, exchanges: Sequence[Exchange]
    ) -> Score:
        """A pure function of the stored replies, so that `bve rescore` needs no call."""

    def check(self, corpus: Corpus, settings: Settings) -> None:  # noqa: B027
        """Refuses settings that make no sense for this corpus."""

    def most_turns(self, mode: Mode) -> int:
        """How often a trial can ask the subject; for estimates."""
        return 1

    def instruments(self, settings: Settings) -> Mapping[str, Instrument]:
        """Local programs that answer a role. Called before a run starts, and may refuse it."""
        return {}

    def baselines(self, corpus: CorpusInfo) -> Mapping[str, Baseline]:
        """The `rule/NAME` models: each gives a verdict from the shown part."""
        return {}
