"""Any task with a known answer, as the runner sees it."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from bve_core.errors import InputError
from bve_core.modes import PARTS, TEMPLATE, parts_of
from bve_core.records import Case, Corpus, CorpusInfo, Exchange, Json, Mode, Request, Score, Settings
from bve_core.store.arms import foreign_marks
from bve_core.studies.tasks import words
from bve_core.studies.tasks.assessment import assess, causes
from bve_core.studies.tasks.cases import build_corpus, columns_of, kind_of, listed_options
from bve_core.studies.tasks.corpus import FOR_TEMPLATES, own_files, read_own
from bve_core.studies.tasks.modes import checked_parts, own_modes, ready_for
from bve_core.studies.tasks.prompts import (
    ANSWER_FIRST,
    ANSWER_LAST,
    FREE,
    OPEN_TASK,
    VERDICT_TASK,
    build_mode,
    ready_modes,
)
from bve_core.studies.tasks.requests import CaseTexts, as_template, requests_for
from bve_core.studies.tasks.scoring import TAGS, ReadTrial, read_trial, score_answer
from bve_core.studies.tasks.task_file import ColumnNames, Task
from bve_core.studies.tasks.terms import Terms
from bve_core.studies.tasks.votes import STEP, tally
from bve_core.study import (
    NOTHING_ASKED,
    Ask,
    AskedRules,
    Baseline,
    Foreseen,
    Pairing,
    Study,
    WrittenCase,
    ask_all,
)

_PAIRS: Mapping[tuple[str, str], Pairing] = {
    ("free", "sgr"): "designed",
    ("direct", "cot"): "usual",
    ("cot", ANSWER_FIRST): "usual",
    ("cot", ANSWER_LAST): "usual",
}


class TaskStudy(Study):
    scorer_version = 3
    scores_from_replies = True
    plain_modes = ("free", "direct", "inline", "control")

    def load(self, source: str | None) -> Corpus:
        return self.load_as(source, NOTHING_ASKED)

    def load_as(self, source: str | None, asked: AskedRules) -> Corpus:
        path = Path(source or "").expanduser()
        if source in words.CORPORA and not path.exists():
            from bve_core.studies.tasks.words.corpus import built_in

            return built_in(source, asked)
        return read_own(path, asked)

    def files_of(self, source: Path) -> Iterable[Path]:
        return own_files(source)

    def corpus_of(
        self, name: str, cases: Sequence[WrittenCase], asked: AskedRules, labels: Sequence[str] = ()
    ) -> Corpus:
        try:
            return build_corpus(name, cases, Task(labels=dict.fromkeys(labels, "")), asked, imported=True)
        except ValueError as error:
            raise InputError(f"{cases[0].where.rpartition(', ')[0]}: {error}") from None

    def foreign_mode(self, corpus: CorpusInfo, name: str, asked: Json) -> Mode:
        if corpus.answers.kind == "label":
            plain = build_mode(name, VERDICT_TASK, corpus.labels, FREE, {})
        else:
            plain = ready_modes(OPEN_TASK, corpus.answers.kind)[0]
        return Mode(name=name, settings=plain.settings | asked)

    def pairing(self, first: Mode, second: Mode) -> Pairing | None:
        # The preamble holds the task and its labels. A template has none, and another tool's is not known.
        preambles = {mode.settings.get("preamble") for mode in (first, second) if not foreign_marks(mode)}
        if len(preambles - {None}) > 1:
            return None
        return _PAIRS.get((first.name, second.name), "other")

    def terms(self, corpus: CorpusInfo) -> Terms:
        return Terms(causes(corpus), TAGS, f"{corpus.labels.risky or 'risky'} verdicts")

    def texts(self, shown: Json, withheld: Container[str] = ()) -> CaseTexts:
        fields = {name: text for name, text in shown["input"].items() if name not in withheld}
        whole = "\n\n".join(f"{name}:\n{text}" for name, text in (fields | listed_options(shown)).items())
        return CaseTexts(
            whole, {name: text * (name not in withheld) for name, text in columns_of(shown).items()}
        )

    def case_template(self, shown: Json) -> str:
        return "\n\n".join(f"{name}:\n{{{name}}}" for name in shown["input"] | listed_options(shown))

    def baselines(self, corpus: CorpusInfo) -> Mapping[str, Baseline]:
        constants = {"label": corpus.labels.names, "choice": "ABCD", "number": "0", "text": ""}
        return {f"always-{answer}": always(answer) for answer in constants[corpus.answers.kind]}

    def modes(self, corpus: CorpusInfo) -> Sequence[Mode]:
        return own_modes(corpus)

    def ready_modes(self, corpus: CorpusInfo) -> Sequence[Mode]:
        return () if corpus.meta.get(FOR_TEMPLATES) else ready_for(corpus)

    def editable(self, mode: Mode, shown: Json) -> Json:
        unset = {
            key: None for key in PARTS if "input" in shown or key not in ("examples", "example", "shots")
        }
        return unset | parts_of(mode) | {TEMPLATE: as_template(mode, self.case_template(shown))}

    def checked(self, corpus: CorpusInfo, shown: Json, parts: Json) -> Json:
        try:
            return checked_parts(parts, corpus, shown, self.texts(shown).columns, ColumnNames())
        except ValueError as error:
            raise InputError(f"The mode cannot be saved: {error}.") from None

    def most_calls(self, mode: Mode, settings: Settings) -> list[Foreseen]:
        return [Foreseen()] * mode.settings.get("vote", 1)

    def fields(self, shown: Json) -> Json:
        """The parts of a case that can be withheld, by name."""
        return shown["input"]

    async def play(self, shown: Json, mode: Mode, settings: Settings, ask: Ask) -> None:
        requests = self.requests(shown, mode, settings)
        await ask_all(ask, [request.model_copy(update={"wants_logprobs": True}) for request in requests])

    def requests(self, shown: Json, mode: Mode, settings: Settings, remark: str = "") -> list[Request]:
        """One for each vote."""
        texts = partial(self.texts, withheld=settings.options.get("withhold", ()))
        return requests_for(mode, shown, texts, remark)

    def score(
        self, case: Case, corpus: CorpusInfo, mode: Mode, settings: Settings, exchanges: Sequence[Exchange]
    ) -> Score:
        reads = [read_trial(exchange.reply, case.shown, corpus, mode) for exchange in exchanges]
        if len(reads) == 1:
            return self.score_reply(case, corpus, mode, exchanges[0], reads[0])
        votes = tally(reads, kind_of(case.shown, corpus))
        score = self.score_reply(case, corpus, mode, exchanges[votes[STEP]], reads[votes[STEP]])
        return score.model_copy(update={"detail": score.detail | votes})

    def score_reply(
        self, case: Case, corpus: CorpusInfo, mode: Mode, exchange: Exchange, read: ReadTrial
    ) -> Score:
        return score_answer(case, corpus, read, assess(read, case, corpus))

    def check(self, corpus: Corpus, settings: Settings) -> None:
        fields = {name for case in corpus.cases for name in self.fields(case.shown)}
        # A misspelt field would be recorded as withheld while the model went on seeing it.
        if unknown := [name for name in settings.options.get("withhold", ()) if name not in fields]:
            raise InputError(
                f"No case has a field {unknown[0]!r} to withhold. They have: {', '.join(sorted(fields))}."
            )


def always(label: str) -> Baseline:
    return lambda shown, labels: label


STUDY = TaskStudy()
