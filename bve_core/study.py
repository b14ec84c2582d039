"""The contract between a study and the runner."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, Self

from bve_core.errors import InputError
from bve_core.records import (
    JUDGE,
    SUBJECT,
    Case,
    Corpus,
    CorpusInfo,
    Exchange,
    Json,
    KindName,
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
    What the journal already holds is answered from it, which is how resuming, batches and offline
    answers work. So a trial must ask the same things when given the same replies, and let the
    exceptions of `ask` pass. A request is found by its `name`, or without one by its place in the trial.
    """

    async def __call__(self, request: Request, role: str = SUBJECT) -> Reply: ...


class Deferred(Exception):
    """The answer will come later, from a file or a batch."""


async def ask_all(ask: Ask, requests: Sequence[Request], role: str = SUBJECT) -> list[Reply]:
    """For requests that need none of each other's replies, so that one batch or file can hold them all."""
    replies = []
    for request in requests:
        with suppress(Deferred):
            replies.append(await ask(request, role))
    if len(replies) < len(requests):
        raise Deferred
    return replies


Instrument = Callable[[Request], Awaitable[Reply]]
Baseline = Callable[[Json, Labels], str]
Pairing = Literal["designed", "usual", "other"]
"""Where a corpus has a designed pair, no other is made unasked. A usual one leaves room for others."""


class Option(NamedTuple):
    """A key of `Settings.options`: a flag of `bve run`, `prompts` and `import`, and an API argument."""

    name: str
    help: str
    stored: Callable[[Sequence[str]], list[str]] | None = None
    """Turns the texts given into what the run keeps, or refuses them. None is a switch."""


class Foreseen(NamedTuple):
    """A call to a model, as an estimate sees it. Its prompt is about as long as the trial's first."""

    role: str = SUBJECT
    quoted: float = 0
    """How many earlier replies its prompt holds besides."""


class AskedRules(NamedTuple):
    """What the user said of a corpus's answers. The rest comes from its own file, or is inferred."""

    kind: KindName | None = None
    tolerance: str | None = None
    extract: str | None = None

    @classmethod
    def of(cls, corpus: CorpusInfo) -> "AskedRules":
        return cls(**dict(corpus.answers))


NOTHING_ASKED = AskedRules()


class WrittenCase(NamedTuple):
    """A case as a file has it: every cell is text."""

    where: str
    """The file and line, for messages."""
    id: str
    inputs: dict[str, str]
    expected: str
    """A list in JSON holds several accepted answers."""
    options: str = ""
    category: str = ""
    probe: str = ""
    explanation: str = ""
    graded: bool = False
    """Another tool grades its answers, so it needs no usable expected answer."""
    named: tuple[tuple[str, str], ...] = ()
    """Columns that are no input, but that a template names, each with its cell."""
    difficulty: str = ""


class Procedure(ABC):
    """What the runner needs to play and score the trials of a run."""

    scorer_version: int
    takes_judge: bool = False
    scores_from_replies: bool = False
    """No call depends on the truth, so a corrected truth can be applied to stored replies."""
    plain_modes: tuple[str, ...] = ()
    """The first of these that a model has is the mode that its others are measured against."""

    def given(self, corpus: CorpusInfo) -> Self:
        """The registry hands out this, so that a study can know the kind of answer while it plays."""
        return self

    @abstractmethod
    def modes(self, corpus: CorpusInfo) -> Sequence[Mode]: ...

    def ready_modes(self, corpus: CorpusInfo) -> Sequence[Mode]:
        """Further ones that any corpus can be asked in. A mode of the user's takes the name from them."""
        return ()

    def editable(self, mode: Mode, shown: Json) -> Json:
        """The parts that a user may rewrite, each as it stands in this mode."""
        return {key: part for key, part in mode.settings.items() if key == "instructions"}

    def checked(self, corpus: CorpusInfo, shown: Json, parts: Json) -> Json:
        """Rewritten parts as a mode holds them. Refuses those that do not fit a case such as this."""
        return parts

    @abstractmethod
    async def play(self, shown: Json, mode: Mode, settings: Settings, ask: Ask) -> None:
        """The blind part of a trial: it is never handed the truth."""

    async def examine(  # noqa: B027
        self, case: Case, mode: Mode, settings: Settings, exchanges: Sequence[Exchange], ask: Ask
    ) -> None:
        """Calls that need the truth, such as hidden tests. The subject cannot be asked from here."""

    @abstractmethod
    def score(
        self, case: Case, corpus: CorpusInfo, mode: Mode, settings: Settings, exchanges: Sequence[Exchange]
    ) -> Score:
        """A pure function of the stored replies, so that `bve rescore` needs no call."""

    def most_calls(self, mode: Mode, settings: Settings) -> list[Foreseen]:
        """All that a trial can ask of models, the subject's calls first. For estimates and the rerun cap."""
        return [Foreseen(), *[Foreseen(JUDGE, quoted=1)] * bool(settings.judge)]

    def instruments(self, settings: Settings) -> Mapping[str, Instrument]:
        """Local programs that answer a role. Called before a run starts, and may refuse it."""
        return {}

    def baselines(self, corpus: CorpusInfo) -> Mapping[str, Baseline]:
        """The `rule/NAME` models: each gives a verdict from the shown part."""
        return {}

    def pairing(self, first: Mode, second: Mode) -> Pairing | None:
        """Whether `second` is what the study was built to set against `first`. None where that is unfair."""
        return "other"


class Study(Procedure):
    """A kind of experiment, with cases of its own."""

    def reads(self, source: str | None) -> bool:
        """Where several folders serve one study, the first that says so loads the source."""
        return True

    def owns(self, corpus: CorpusInfo) -> bool:
        """Where several folders serve one study, the first that says so plays and scores the corpus."""
        return True

    @abstractmethod
    def load(self, source: str | None) -> Corpus:
        """The corpus that `--cases` names, or the built-in one, sorted by id."""

    def files_of(self, source: Path) -> Iterable[Path]:
        """Those that `load` may read. Stored runs follow a change to them as soon as they are opened."""
        return ()

    def load_as(self, source: str | None, asked: AskedRules) -> Corpus:
        """With the user's rules for its answers, where the study takes any."""
        corpus = self.load(source)
        if asked not in (NOTHING_ASKED, AskedRules.of(corpus.info)):
            raise InputError("--answer, --tolerance and --extract are for a table of your own.")
        return corpus

    def check(self, corpus: Corpus, settings: Settings) -> None:
        """Refuses settings that make no sense for this corpus."""

    def corpus_of(
        self, name: str, cases: Sequence[WrittenCase], asked: AskedRules, labels: Sequence[str] = ()
    ) -> Corpus:
        """For the cases that an imported file holds."""
        raise InputError("A file with its own cases cannot be imported into this study. Leave out --study.")

    def foreign_mode(self, corpus: CorpusInfo, name: str, asked: Json) -> Mode:
        """For answers that another tool asked for. `asked` tells its ways of asking apart."""
        raise InputError(f"This study cannot score answers to the prompts of {name!r}. Leave out --study.")
