"""The A/B cases as the runner sees them: a task with its own corpora, prompts, reader and rules."""

import json
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from bve_core.answers.reading import Answer
from bve_core.errors import InputError
from bve_core.importers.base import is_foreign
from bve_core.records import Case, Corpus, CorpusInfo, Exchange, Json, Mode, Score
from bve_core.studies.ab import vocabulary as ab
from bve_core.studies.ab.baselines import AB_BASELINES
from bve_core.studies.ab.folder_corpus import Truth, ab_case, ab_corpus, case_folders, read_folder
from bve_core.studies.ab.reader.assessment import assess_ab
from bve_core.studies.ab.reader.diagnosis import AB_CAUSES
from bve_core.studies.tasks import words
from bve_core.studies.tasks.assessment import is_right
from bve_core.studies.tasks.corpus import tables_in
from bve_core.studies.tasks.prompts import FREE, SGR, build_mode, ready_modes
from bve_core.studies.tasks.requests import CaseTexts
from bve_core.studies.tasks.scoring import TAGS, ReadTrial, score_answer
from bve_core.studies.tasks.study import TaskStudy
from bve_core.studies.tasks.terms import Terms
from bve_core.study import AskedRules, Baseline, Study

BUILT_IN_NAMES = ("quick", "standard", "raw")
AB_TASK = (
    "You are reviewing a finished A/B test and must decide what happens next. You have the experiment's "
    "contract and its results table. Relative effects, thresholds and limits are fractions: 0.01 is 1%."
)
_CASE = "Contract:\n{contract}\n\nResults (CSV):\n{table}"
_TAGS = {
    "claimed_reversal": "Claimed a long-term reversal on a probe",
    "mechanism_misfit": "Named a mechanism that does not go with its verdict",
    "wrong_mechanism": "Right verdict for the wrong mechanism",
}


class AbStudy(TaskStudy):
    def reads(self, source: str | None) -> bool:
        path = Path(source or BUILT_IN_NAMES[0]).expanduser()
        if path.is_dir():
            return bool(case_folders(path) or not tables_in(path))
        return not path.exists() and source not in words.CORPORA

    def owns(self, corpus: CorpusInfo) -> bool:
        """A table may borrow the A/B labels, but it always states its own task."""
        return "task" not in corpus.meta

    def load_as(self, source: str | None, asked: AskedRules) -> Corpus:
        return Study.load_as(self, source, asked)

    def load(self, source: str | None) -> Corpus:
        source = source or BUILT_IN_NAMES[0]
        if (path := Path(source).expanduser()).is_dir():
            return read_folder(path)
        if source not in BUILT_IN_NAMES:
            names = ", ".join([*BUILT_IN_NAMES, *words.CORPORA])
            raise InputError(f"{source}: no such file or folder. The built-in corpora are {names}.")
        from bve_core.studies.ab.factory import BUILT_IN

        made = BUILT_IN[source]()
        return ab_corpus(source, [ab_case(c.id, c.contract, c.data_csv, Truth(**c.truth)) for c in made])

    def files_of(self, source: Path) -> Iterable[Path]:
        return [*source.glob("_*.json"), *source.glob("*/*.json"), *source.glob("*/*.csv")]

    def modes(self, corpus: CorpusInfo) -> Sequence[Mode]:
        return [
            build_mode("free", AB_TASK, ab.LABELS, FREE, {}, ab.MECHANISMS),
            build_mode("sgr", AB_TASK, ab.LABELS, SGR, ab.CHECKS, ab.MECHANISMS),
        ]

    def ready_modes(self, corpus: CorpusInfo) -> Sequence[Mode]:
        return ready_modes(self.modes(corpus)[0].settings["preamble"], "label", ab.LABELS.names)

    def terms(self, corpus: CorpusInfo) -> Terms:
        return Terms(AB_CAUSES, TAGS | _TAGS, "ships", asks_mechanism=True, has_stakeholder=True)

    def fields(self, shown: Json) -> Json:
        return shown["contract"]

    def texts(self, shown: Json, withheld: Container[str] = ()) -> CaseTexts:
        contract = {name: value for name, value in shown["contract"].items() if name not in withheld}
        columns = {"contract": json.dumps(contract, ensure_ascii=False), "table": shown["table"].rstrip()}
        return CaseTexts(_CASE.format_map(columns), columns)

    def case_template(self, shown: Json) -> str:
        return _CASE

    def score_reply(
        self, case: Case, corpus: CorpusInfo, mode: Mode, exchange: Exchange, read: ReadTrial
    ) -> Score:
        answer = replace(read.answer, mechanism=ab.match_mechanism(read.answer.mechanism or "") or None)
        # An unrecorded prompt may have offered other mechanisms than the catalogue's.
        was_asked = exchange.request and not is_foreign(mode) and "checks" in mode.settings
        named_right = _mechanism_is_right(case, answer) if was_asked else None
        score = score_answer(
            case,
            corpus,
            replace(read, answer=answer),
            assess_ab(answer, case, read.thinking),
            claimed_reversal=bool(case.probe and answer.verdict) and answer.mechanism == "long_term_reversal",
            wrong_mechanism=named_right is False
            and answer.mechanism != "none"
            and answer.mechanism in ab.MECHANISMS
            and is_right(case, corpus, answer.verdict),
        )
        return score.model_copy(update={"mechanism_correct": named_right})

    def baselines(self, corpus: CorpusInfo) -> Mapping[str, Baseline]:
        return AB_BASELINES


def _mechanism_is_right(case: Case, answer: Answer) -> bool | None:
    expected = case.truth.get("mechanism")
    if case.probe or expected not in ab.MECHANISMS:
        return None
    nothing_wrong = {"none", "clean_uplift"}
    return answer.verdict is not None and (
        answer.mechanism == expected or {answer.mechanism, expected} == nothing_wrong
    )


STUDY = AbStudy()
