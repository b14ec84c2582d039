"""The verdict study, as the runner sees it."""

from collections.abc import Mapping, Sequence

from bve_core.errors import InputError
from bve_core.records import Case, Corpus, CorpusInfo, Exchange, Json, Labels, Mode, Score, Settings
from bve_core.studies.base import Ask, Baseline, Study
from bve_core.studies.verdicts import ab
from bve_core.studies.verdicts.baselines import AB_BASELINES, always
from bve_core.studies.verdicts.corpus import load_corpus
from bve_core.studies.verdicts.own.task import own_modes
from bve_core.studies.verdicts.prompts import ab_modes, build_request
from bve_core.studies.verdicts.scoring import score_reply


class VerdictStudy(Study):
    name = "verdicts"
    scorer_version = 1
    option_names = ("withhold",)

    def load(self, source: str | None) -> Corpus:
        return load_corpus(source)

    def modes(self, corpus: CorpusInfo) -> Sequence[Mode]:
        return own_modes(corpus) if "modes" in corpus.meta else ab_modes()

    async def play(self, shown: Json, mode: Mode, settings: Settings, ask: Ask) -> None:
        await ask(build_request(shown, mode, settings.options.get("withhold", ())))

    def score(
        self, case: Case, labels: Labels, mode: Mode, settings: Settings, exchanges: Sequence[Exchange]
    ) -> Score:
        [exchange] = exchanges
        return score_reply(case, labels, mode, exchange.reply, prompt_known=exchange.request is not None)

    def check(self, corpus: Corpus, settings: Settings) -> None:
        fields = {name for case in corpus.cases for name in case.shown.get("contract") or case.shown["input"]}
        # A misspelt field would be recorded as withheld while the model went on seeing it.
        if unknown := [name for name in settings.options.get("withhold", ()) if name not in fields]:
            raise InputError(
                f"No case has a field {unknown[0]!r} to withhold. They have: {', '.join(sorted(fields))}."
            )

    def baselines(self, corpus: CorpusInfo) -> Mapping[str, Baseline]:
        if corpus.labels == ab.LABELS:
            return AB_BASELINES
        return {f"always-{label}": always(label) for label in corpus.labels.names}
