"""The scores of the verdict study, for each arm."""

from dataclasses import dataclass

from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import ACCURACY, OBSERVABLE, PROBE, SCORED, Measure, rates
from bve_core.records import NO_VERDICT
from bve_core.stats import Rate
from bve_core.store.database import Database

_HAS_RISK = "risky IS NOT NULL"
MEASURES = {
    "accuracy": ACCURACY,
    "anti_ship_accuracy": Measure("(verdict = risky) = (expected = risky)", f"{OBSERVABLE} AND {_HAS_RISK}"),
    "wrong_ship": Measure("has_tag(tags, 'wrong_risky')", f"{OBSERVABLE} AND {_HAS_RISK}"),
    "mechanism_recall": Measure("mechanism_correct", f"{OBSERVABLE} AND mechanism_correct IS NOT NULL"),
    "mismatch": Measure("mismatch", f"{SCORED} AND mismatch IS NOT NULL"),
    "not_shipped": Measure("correct", PROBE),
    "false_confidence": Measure("has_tag(tags, 'false_confidence')", PROBE),
    "claimed_reversal": Measure("has_tag(tags, 'claimed_reversal')", PROBE),
}


@dataclass(frozen=True)
class ArmScores:
    arm: ArmInfo
    rates: dict[str, Rate]
    """By the names of MEASURES."""
    confusion: dict[str, dict[str, int]]
    """Observable trials by expected and given verdict, `no_verdict` last."""
    probe_confidence: float | None


def arm_scores(db: Database, filters: Filters) -> list[ArmScores]:
    where, parameters = filters.where()
    measured = rates(db, filters, MEASURES)
    cells = db.rows(
        f"SELECT arm, expected, verdict, count(*) AS n "
        f"FROM trials WHERE {where} AND {OBSERVABLE} GROUP BY ALL",
        parameters,
    )
    counts = {(cell["arm"], cell["expected"], cell["verdict"]): cell["n"] for cell in cells}
    means = db.rows(
        f"SELECT arm, avg(confidence) AS mean FROM trials WHERE {where} AND {PROBE} GROUP BY arm", parameters
    )
    confidence = {row["arm"]: None if row["mean"] is None else round(row["mean"], 10) for row in means}
    return [
        ArmScores(
            arm,
            measured[arm.id,],
            {
                expected: {
                    given or NO_VERDICT: counts.get((arm.id, expected, given), 0)
                    for given in (*arm.labels, None)
                }
                for expected in arm.labels
            },
            confidence.get(arm.id),
        )
        for arm in list_arms(db, filters)
    ]
