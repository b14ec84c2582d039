"""The contract between a study and whatever shows its results. The defaults suit any trials."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from bve_core.analysis.arms import list_corpora
from bve_core.analysis.filters import Filters
from bve_core.analysis.ranking import Standing
from bve_core.analysis.trials import TrialDetail, TrialQuery
from bve_core.errors import InputError
from bve_core.records import Json
from bve_core.registry import report_for_all
from bve_core.reporting.blocks import Block, Group, Row, Section, Table, Text, humanised
from bve_core.reporting.charts.chart import GREY, Chart
from bve_core.reporting.findings import Wording, outcome
from bve_core.reporting.rich import Rich, Span
from bve_core.store.database import Database


class View(NamedTuple):
    title: str
    build: Callable[..., list[Block]]
    """Takes the database and the filters."""


class Lead(NamedTuple):
    findings: Sequence[Text] = ()
    standings: Sequence[Standing] = ()
    note: str = ""
    """Why a rate is over fewer trials than were answered."""


@dataclass(frozen=True)
class Control:
    """Sets one field of the study's `query`."""

    name: str
    values: Mapping[str, str] | None = None
    """What each value is called. None takes typed text."""
    label: str = ""
    in_view: bool = True

    @classmethod
    def of(cls, name: str, values: Sequence[str], *, in_view: bool = True) -> "Control":
        return cls(name, {value: humanised(value) for value in values}, in_view=in_view)


class StudyReport:
    wording = Wording()
    query: type[TrialQuery] = TrialQuery
    views: Mapping[str, View] = {}
    """By the name that `bve export --view` takes, the default one first."""
    first_run = ""
    """A command that gives it results."""
    scoring = ""
    """How a trial is scored, for the methods of an export."""
    right_title = "Right"
    category_title = "Category"
    page_titles: Mapping[str, str] = {}
    """Its own names for pages, by their usual ones."""

    def figures(self, db: Database, filters: Filters) -> Mapping[str, Json | list[Json]]:
        """By arm, what `bve report --json` gives beside the counts. A list makes several rows."""
        return {}

    def lead(self, db: Database, filters: Filters) -> Lead:
        """What `bve report` opens with, and the order of its rows."""
        return Lead()

    def summary_tables(self, db: Database, filters: Filters) -> list[Table]:
        """What `bve report` prints under the scores."""
        return []

    def chart(self, name: str, db: Database, filters: Filters) -> Chart:
        """For the Python API."""
        raise InputError(f"The {filters.study} study has no figure {name!r}. Choose compare.")

    def controls(self, found: Mapping[str, list[str]]) -> list[Control]:
        """`found` holds the values that occur among the filtered trials."""
        outcomes = {"right": self.wording.right, "wrong": self.wording.wrong}
        return [Control("outcome", outcomes), *(Control.of(name, found[name]) for name in ("status", "tag"))]

    def list_line(self, row: Json) -> str:
        """What a list says of a row of `trials`, under its case and model."""
        return outcome(row, self.wording)

    def gist(self, row: Json, labels: Sequence[str]) -> Rich:
        """What a row of `trials` answered. Other answers to a case are grouped by it."""
        return Rich(Span(outcome(row, self.wording), "chip", GREY))

    def case(self, shown: Json, key: str = "case", *, unanswered: bool = False) -> list[Block]:
        """`unanswered` is for a reader who is to answer it, and must see what a model sees and no more."""
        return []

    def answer(self, trial: TrialDetail) -> list[Block]:
        return []

    def truth(self, trial: TrialDetail) -> list[Block]:
        return []

    def answer_span(self, trial: TrialDetail) -> tuple[int, int] | None:
        """The part of the subject's last reply that was read as the answer."""
        return None

    def withheld(self, trial: TrialDetail) -> list[str]:
        """The parts of the case that the model did not see."""
        return []

    def opened_from(self, query: TrialQuery) -> Self:
        """For a study whose trial holds more than is drawn at once, and shows what its list was about."""
        return self

    def to_review(self, db: Database, trial: TrialDetail) -> tuple[str, str] | None:
        """The tag that a reader may confirm or dismiss, and what it claims."""
        return None

    def verdict(self, db: Database, trial: TrialDetail) -> list[Block]:
        """What stands at the head of a trial, above the other models' verdicts."""
        return []

    def trial(self, trial: TrialDetail) -> list[Block]:
        """The case beside the answer."""
        return [Row([Group(self.case(trial.shown)), Group([*self.answer(trial), *self.truth(trial)])])]

    def more(self, db: Database, trial: TrialDetail, others: Sequence[Json]) -> list[Section]:
        """Sections below a trial. `others` are the other answers to its case."""
        return []


def report_in_view(db: Database, filters: Filters) -> StudyReport:
    return report_for_all(filters.study, list_corpora(db, filters))
