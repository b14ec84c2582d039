"""Any task with a known answer, as the runner sees it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from bve_core.errors import InputError
from bve_core.records import Case, Corpus, CorpusInfo, Exchange, Json, Mode, Score, Settings
from bve_core.studies.tasks.assessment import CAUSES, assess
from bve_core.studies.tasks.corpus import own_corpus, read_own
from bve_core.studies.tasks.prompts import FREE, build_mode, build_request
from bve_core.studies.tasks.scoring import TAGS, read_reply, score_answer
from bve_core.studies.tasks.task_file import Task, own_modes
from bve_core.studies.tasks.terms import Terms
from bve_core.study import Ask, Baseline, Pairing, Study


class TaskStudy(Study):
    scorer_version = 1
    option_names = ("withhold",)
    plain_modes = ("free", "inline", "control")

    def load(self, source: str | None) -> Corpus:
        return read_own(Path(source or "").expanduser())

    def corpus_of(self, name: str, labels: Sequence[str], cases: Iterable[Case]) -> Corpus:
        return own_corpus(Task().corpus_info(name, labels), cases)

    def modes(self, corpus: CorpusInfo) -> Sequence[Mode]:
        return own_modes(corpus)

    def foreign_mode(self, corpus: CorpusInfo, name: str, asked: Json) -> Mode:
        plain = build_mode(name, Task().task, corpus.labels, FREE, {})
        return Mode(name=name, settings=plain.settings | asked)

    def pairing(self, first: Mode, second: Mode) -> Pairing | None:
        return "designed" if (first.name, second.name) == ("free", "sgr") else "other"

    def terms(self, corpus: CorpusInfo) -> Terms:
        return Terms(CAUSES, TAGS, f"{corpus.labels.risky or 'risky'} verdicts")

    def fields(self, shown: Json) -> Json:
        """The parts of a case that can be withheld, by name."""
        return shown["input"]

    def case_text(self, shown: Json, fields: Json) -> str:
        return "\n\n".join(f"{name}:\n{text}" for name, text in fields.items())

    async def play(self, shown: Json, mode: Mode, settings: Settings, ask: Ask) -> None:
        withheld = settings.options.get("withhold", ())
        fields = {name: value for name, value in self.fields(shown).items() if name not in withheld}
        await ask(build_request(self.case_text(shown, fields), mode))

    def score(
        self, case: Case, corpus: CorpusInfo, mode: Mode, settings: Settings, exchanges: Sequence[Exchange]
    ) -> Score:
        [exchange] = exchanges
        read = read_reply(exchange.reply, corpus.labels, mode)
        return score_answer(case, corpus.labels, read, assess(read.answer, case, corpus.labels))

    def check(self, corpus: Corpus, settings: Settings) -> None:
        fields = {name for case in corpus.cases for name in self.fields(case.shown)}
        # A misspelt field would be recorded as withheld while the model went on seeing it.
        if unknown := [name for name in settings.options.get("withhold", ()) if name not in fields]:
            raise InputError(
                f"No case has a field {unknown[0]!r} to withhold. They have: {', '.join(sorted(fields))}."
            )

    def baselines(self, corpus: CorpusInfo) -> Mapping[str, Baseline]:
        return {f"always-{label}": always(label) for label in corpus.labels.names}


def always(label: str) -> Baseline:
    return lambda shown, labels: label


STUDY = TaskStudy()
