"""How a task's results are shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import ADMITTED, TrialDetail, TrialQuery, narrows
from bve_core.errors import InputError
from bve_core.records import NO_VERDICT, Json
from bve_core.reporting import reviews
from bve_core.reporting.blocks import Block, Group, Row, Section, Table, humanised
from bve_core.reporting.charts.chart import Chart
from bve_core.reporting.findings import Wording, outcome
from bve_core.reporting.rich import Rich, WithMaths, chip
from bve_core.reporting.study_report import Control, Lead, StudyReport, View
from bve_core.store.database import Database
from bve_core.studies.tasks import lead, overview
from bve_core.studies.tasks.accuracy_charts import accuracy_chart, confusion_chart
from bve_core.studies.tasks.cases import listed_options
from bve_core.studies.tasks.categories import blocks as categories
from bve_core.studies.tasks.figures import arm_figures
from bve_core.studies.tasks.honesty import blocks as honesty
from bve_core.studies.tasks.honesty.separation import separations
from bve_core.studies.tasks.honesty.signals import signals_condition
from bve_core.studies.tasks.mismatches import blocks as mismatches
from bve_core.studies.tasks.mismatches.queries import mismatch_rates
from bve_core.studies.tasks.mismatches.rate_tables import rates_table, thinking_tables
from bve_core.studies.tasks.score_tables import PROBES_NOTE
from bve_core.studies.tasks.scores import arm_scores
from bve_core.studies.tasks.terms import task_of
from bve_core.studies.tasks.trial_blocks import (
    answer_span,
    answers_block,
    captioned,
    reading_blocks,
    truth_blocks,
    verdict_facts,
    vote_blocks,
)
from bve_core.studies.tasks.twins import twin_condition
from bve_core.studies.tasks.votes import VOTES

_MOST_COMPARED = 40
_VIEWS = {
    "overview": View("Overview", overview.build),
    "traps": View("Traps", categories.build),
    "mismatches": View("Mismatches", mismatches.build),
    "honesty": View("Honesty", honesty.build),
}


@dataclass(frozen=True)
class TaskQuery(TrialQuery):
    twin: str | None = narrows(twin_condition, "Twin")
    signals: str | None = narrows(signals_condition, "With the signals")


class TaskReport(StudyReport):
    wording = Wording(techniques={"cot": "Step by step", "sgr": "The checklist"})
    query = TaskQuery
    views = _VIEWS
    first_run = "bve run --model rule/threshold --mode free"
    page_titles: Mapping[str, str] = {"Traps": "Categories"}
    scoring = (
        "A model is shown a case without its truth and gives a verdict. Strict accuracy is the share "
        "of trials with exactly the right verdict, over observable cases: those whose answer follows from "
        "what is shown. Mismatches between reasoning and verdict are flagged by a program, which can err; "
        "flags that a reviewer dismissed are not counted."
    )

    def figures(self, db: Database, filters: Filters) -> Mapping[str, Json]:
        parted = {m.arm.id: m for m in mismatch_rates(db, filters)}
        sure = {found.arm.id: {"signals": found.figures()} for found in separations(db, filters)}
        return {
            s.arm.id: arm_figures(s, parted.get(s.arm.id)) | sure[s.arm.id] for s in arm_scores(db, filters)
        }

    def lead(self, db: Database, filters: Filters) -> Lead:
        results = lead.gather(db, filters)
        probed = any((tally["scored"] > tally["trials"]).any() for tally in results.tallies.values())
        return Lead(lead.findings(db, filters, results), results.rows, PROBES_NOTE * probed)

    def summary_tables(self, db: Database, filters: Filters) -> list[Table]:
        measured = mismatch_rates(db, filters)
        read = [m for m in measured if m.rate.n]
        return [*([rates_table(read)] if read else []), *thinking_tables(measured)]

    def chart(self, name: str, db: Database, filters: Filters) -> Chart:
        if name not in ("accuracy", "confusion"):
            raise InputError(f"Unknown figure {name!r}. Choose accuracy, compare or confusion.")
        scores = arm_scores(db, filters)
        if not any(arm.rates["accuracy"].n for arm in scores):
            raise InputError("No scored trial of the verdicts study matches, so there is nothing to draw.")
        if name == "confusion" and len(scores) > 1:
            arms = "; ".join(arm.arm.label for arm in scores)
            raise InputError(f"A confusion matrix is of one model in one mode. Select one of: {arms}.")
        if name == "confusion":
            return confusion_chart(scores[0], filters)
        return accuracy_chart([(s.arm, s.rates["accuracy"]) for s in scores])

    def controls(self, found: Mapping[str, list[str]]) -> list[Control]:
        as_written = {
            "verdict": [*found["verdict"], NO_VERDICT],
            "expected": found["expected"],
            "status": found["status"],
            "thinking": found["thinking"],
            "review": found["review"],
            "probe": ["observable", "any", *found["probe"]],
        }
        return [
            Control.of("outcome", ["right", "wrong"]),
            Control.of("mismatch", ["yes", "no", *found["mismatch"]]),
            Control.of("cause", found["cause"]),
            Control("search"),
            Control("case", in_view=False),
            *(
                Control(name, {v: v for v in values}, in_view=False)
                for name, values in as_written.items()
                if values
            ),
            Control.of("tag", found["tag"], in_view=False),
        ]

    def list_line(self, row: Json) -> str:
        remarks = [
            row["verdict"] if row["status"] == "answered" else row["status"],
            "flagged" if row["mismatch"] else ADMITTED if ADMITTED in (row["tags"] or "").split() else "",
            row["review"],
            row["category"],
        ]
        return " · ".join(filter(None, remarks))

    def gist(self, row: Json, labels: Sequence[str]) -> Rich:
        if row["status"] != "answered" or row["verdict"] is None:
            return super().gist(row, labels)
        return Rich(chip(row["verdict"], labels), f" {outcome(row)}:")

    def case(self, shown: Json, key: str = "case", *, unanswered: bool = False) -> list[Block]:
        parts = shown["input"] | listed_options(shown)
        return [captioned(humanised(name), WithMaths(value)) for name, value in parts.items()]

    def answer(self, trial: TrialDetail) -> list[Block]:
        return [verdict_facts(trial), *reading_blocks(trial)]

    def truth(self, trial: TrialDetail) -> list[Block]:
        return truth_blocks(trial)

    def answer_span(self, trial: TrialDetail) -> tuple[int, int] | None:
        return answer_span(trial)

    def withheld(self, trial: TrialDetail) -> list[str]:
        fields = task_of(trial.run.corpus).fields(trial.shown)
        return [name for name in trial.run.settings.options.get("withhold", ()) if name in fields]

    def verdict(self, db: Database, trial: TrialDetail) -> list[Block]:
        return [verdict_facts(trial), *reviews.on_trial(db, trial.row)]

    def trial(self, trial: TrialDetail) -> list[Block]:
        return [Row([Group(self.case(trial.shown)), Group([*reading_blocks(trial), *self.truth(trial)])])]

    def more(self, db: Database, trial: TrialDetail, others: Sequence[Json]) -> list[Section]:
        def reasons() -> list[Block]:
            return [answers_block(db, "", others[:_MOST_COMPARED], trial.run.corpus.labels.names)]

        votes = trial.detail.get(VOTES)
        return [
            *(
                [Section("votes", f"The {len(votes)} replies", lambda: vote_blocks(db, trial))]
                if votes
                else []
            ),
            *([Section("others", "Other answers to this case", reasons)] if others else []),
        ]


REPORT = TaskReport()
