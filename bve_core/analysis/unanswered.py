"""The trials without an answer on each side of a comparison, and whether they account for its difference."""

from collections import Counter
from dataclasses import dataclass, field

from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import SCORED
from bve_core.records import Status
from bve_core.store.database import Database

COUNTED_WRONG: tuple[Status, ...] = ("truncated", "malformed", "refused")


@dataclass(frozen=True)
class Statuses:
    """One side's trials: its replies to the compared cases, and what it lacks of those that both planned."""

    trials: Counter[Status] = field(default_factory=Counter)
    cases: dict[Status, float] = field(default_factory=dict)
    """The replies again, each as its share of a case, so that sides with other repeats can be compared."""

    @property
    def replies(self) -> int:
        return self.trials["answered"] + self.without_answer

    @property
    def without_answer(self) -> int:
        return sum(self.trials[status] for status in COUNTED_WRONG)


def statuses(db: Database, a: Filters, b: Filters) -> tuple[Statuses, Statuses]:
    sides, parameters = [], []
    for number, filters in enumerate((a, b)):
        where, values = filters.where()
        sides.append(
            f"SELECT {number} AS side, case_hash, status FROM trials WHERE {where} AND probe IS NULL"
        )
        parameters += values
    rows = db.rows(
        f"""WITH trial AS ({" UNION ALL ".join(sides)}),
            planned AS (
                SELECT case_hash, count(*) FILTER (side = 0 AND {SCORED}) AS scored_a,
                       count(*) FILTER (side = 1 AND {SCORED}) AS scored_b
                FROM trial GROUP BY ALL HAVING min(side) <> max(side)
            )
            SELECT side, status, count(*) AS trials,
                   round(sum(1 / if(side = 0, scored_a, scored_b)) FILTER ({SCORED}), 6) AS cases
            FROM trial JOIN planned USING (case_hash)
            WHERE scored_a * scored_b > 0 OR NOT ({SCORED}) GROUP BY ALL""",
        parameters,
    )
    found = Statuses(), Statuses()
    for row in rows:
        found[row["side"]].trials[row["status"]] = row["trials"]
        found[row["side"]].cases[row["status"]] = row["cases"] or 0.0
    return found


def accounting_status(loser: Statuses, winner: Statuses, lost: float, lost_answering: float) -> Status | None:
    """The status that the losing side has most in excess, if missing answers are half of its loss or more.

    `lost` is the loss in cases, and `lost_answering` the part of it that remains where both sides answered.
    """
    excess = {status: loser.cases.get(status, 0) - winner.cases.get(status, 0) for status in COUNTED_WRONG}
    if round(min(sum(excess.values()), lost - lost_answering) - lost / 2, 4) < 0:
        return None
    return max(excess, key=lambda status: excess[status])
