"""A contract and its table, sorted into the things that an analyst looks up."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from bve_core.records import Json
from bve_core.studies.ab.vocabulary import INVESTIGATE
from tools.solver.rows import Gain, Reading, Row, read_rows

ALL = "all"
_CONTEXT = ("case_id", "title", "domain", "notes")
# Each leaves the true interval open, so an undecided result is its symptom.
BLURRING = (
    "contamination",
    "dilution",
    "cuped_missing",
    "peeking",
    "winners_curse",
    "harking",
    "heavy_tails",
    "ratio_metric",
    "unit_randomization",
    "external_shock",
)

Days = tuple[date, date]


@dataclass(frozen=True)
class Finding:
    mechanism: str
    reason: str
    verdict: str = INVESTIGATE
    causes: tuple[str, ...] = ()
    """Mechanisms that, if found too, make this finding a symptom."""


def read_days(pair: list[str]) -> Days:
    return date.fromisoformat(pair[0]), date.fromisoformat(pair[1])


def overlap(a: Days, b: Days) -> bool:
    return a[0] <= b[1] and b[0] <= a[1]


class Evidence:
    def __init__(self, contract: Json, data_csv: str) -> None:
        self.contract = {name: value for name, value in contract.items() if name not in _CONTEXT}
        self.time, self.stats = contract["time"], contract["stats"]
        self.population, self.launch = contract["population"], contract["launch"]
        self.primary, self.framework = contract["primary_metric"], contract["decision_framework"]
        self.threshold: float = self.framework["practical_threshold_relative"]
        self.alpha: float = self.stats["alpha"]
        self.window = read_days([self.time["start_date"], self.time["end_date"]])

        self.rows = read_rows(data_csv)
        self.first = self.rows[0]
        self.total = self.gain(self.first)
        primaries = [row for row in self.rows if row.metric == self.primary["name"]]
        self.segments = {row.segment: row for row in primaries if row.segment != ALL}
        self.periods = [row for row in primaries if row.period != ALL]
        self.arms = {row.variant: row for row in primaries if row.segment == row.period == ALL}
        self.launch_segment = self.segments.get(self.launch["to"])

    def gain(self, row: Row) -> Gain:
        return row.gain(self.primary["direction"])

    def read(self, gain: Gain) -> Reading:
        return gain.against(self.threshold)

    def row(self, metric: str) -> Row | None:
        whole = (row for row in self.rows if row.segment == row.period == ALL and row.variant == "test")
        return next((row for row in whole if row.metric == metric and row.numbers), None)

    def gain_of(self, metric: Json) -> Gain | None:
        """For a guardrail or the business goal."""
        row = self.row(metric["name"])
        return row.gain(metric["direction"]) if row and row.is_comparison else None

    @property
    def assigned(self) -> tuple[float, float]:
        return (self.row("users_assigned") or self.first).counts

    def shares(self, metric: str) -> tuple[float, float] | None:
        """A count row as a share of each arm's assigned users."""
        if not (row := self.row(metric)):
            return None
        return row.counts[0] / self.assigned[0], row.counts[1] / self.assigned[1]

    def days(self, period: Row) -> Days:
        weeks = [int(week) for week in re.findall(r"\d+", period.period)]
        return self.window[0] + timedelta(weeks=weeks[0] - 1), self.window[0] + timedelta(7 * weeks[-1] - 1)

    @property
    def exposure_gap(self) -> float:
        control, test = self.shares("users_saw_change") or (0, 1)
        return test - control

    @property
    def triggered_share(self) -> float:
        """Below 1 when the threshold is about fewer users than were analysed."""
        row = self.row("users_triggered")
        diluted = self.framework["threshold_applies_to"] == "triggered users"
        if not row or not diluted or self.population["analysed"] == "triggered users":
            return 1.0
        return sum(row.counts) / sum(self.assigned)

    @property
    def deciding(self) -> Gain:
        """The gain of the launch population, on the scale of the threshold."""
        return self.gain(self.launch_segment or self.first).among(self.exposure_gap * self.triggered_share)


Check = Callable[[Evidence], Iterator[Finding]]
