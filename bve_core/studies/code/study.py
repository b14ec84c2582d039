"""The code study, as the runner sees it."""

from collections.abc import Mapping, Sequence

from bve_core.records import Case, Corpus, CorpusInfo, Exchange, Json, Mode, Score, Settings
from bve_core.studies.code.corpus import load_corpus
from bve_core.studies.code.jobs import SANDBOX
from bve_core.studies.code.modes import MODES, converse, most_turns
from bve_core.studies.code.sandbox import find_sandbox
from bve_core.studies.code.scoring import hidden_job, read_answer, score_trial
from bve_core.study import Ask, Foreseen, Instrument, Study


class CodeStudy(Study):
    plain_modes = ("inline",)
    scorer_version = 1

    def load(self, source: str | None) -> Corpus:
        return load_corpus(source)

    def modes(self, corpus: CorpusInfo) -> Sequence[Mode]:
        return MODES

    def most_calls(self, mode: Mode, settings: Settings) -> list[Foreseen]:
        return [Foreseen(quoted=turn) for turn in range(most_turns(mode))]

    def instruments(self, settings: Settings) -> Mapping[str, Instrument]:
        return {SANDBOX: find_sandbox(allow_unsafe=settings.options.get("unsafe_no_sandbox") is True)}

    async def play(self, shown: Json, mode: Mode, settings: Settings, ask: Ask) -> None:
        await converse(shown, mode, ask)

    async def examine(
        self, case: Case, mode: Mode, settings: Settings, exchanges: Sequence[Exchange], ask: Ask
    ) -> None:
        for code in read_answer(case.shown["function"], mode, exchanges).versions():
            await ask(hidden_job(case, code).request(), SANDBOX)

    def score(
        self, case: Case, corpus: CorpusInfo, mode: Mode, settings: Settings, exchanges: Sequence[Exchange]
    ) -> Score:
        return score_trial(case, mode, exchanges, lenient=bool(settings.options.get("lenient")))


STUDY = CodeStudy()
