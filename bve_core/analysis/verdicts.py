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
    probe_confidences: int = 0
    """How many probe answers stated a confidence."""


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
        f"""SELECT arm, avg(confidence) AS mean, count(confidence) AS n
            FROM trials WHERE {where} AND {PROBE} GROUP BY arm""",
        parameters,
    )
    confidence = {row["arm"]: None if row["mean"] is None else round(row["mean"], 10) for row in means}
    stated = {row["arm"]: row["n"] for row in means}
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
            stated.get(arm.id, 0),
        )
        for arm in list_arms(db, filters)
    ]


@dataclass(frozen=True)
class Coverage:
    cases: int
    fingerprint: int
    """Equal for arms that have scored the same cases."""


def coverage(db: Database, filters: Filters) -> dict[str, Coverage]:
    """For each arm with a scored trial."""
    where, parameters = filters.where()
    rows = db.rows(
        f"""SELECT arm, count(*) AS cases, bit_xor(hash(case_hash)) AS fingerprint
            FROM (SELECT DISTINCT arm, case_hash FROM trials WHERE {where} AND {SCORED}) GROUP BY arm""",
        parameters,
    )
    return {row["arm"]: Coverage(row["cases"], row["fingerprint"]) for row in rows}


def cause_counts(db: Database, filters: Filters) -> dict[tuple[str, str], int]:
    """Wrong observable trials by arm and cause."""
    where, parameters = filters.where()
    rows = db.rows(
        f"""SELECT arm, cause, count(*) AS n FROM trials
            WHERE {where} AND {OBSERVABLE} AND cause IS NOT NULL GROUP BY ALL""",
        parameters,
    )
    return {(row["arm"], row["cause"]): row["n"] for row in rows}


def cost_per_trial(db: Database, filters: Filters) -> dict[str, float]:
    """Dollars for a scored trial, by arm. An arm with any unpriced reply has no entry."""
    where, parameters = filters.where()
    rows = db.rows(
        f"""SELECT arm, sum(cost) / count(*) AS mean
            FROM (SELECT run_id, trial, arm FROM trials WHERE {where} AND {SCORED})
            LEFT JOIN (
                SELECT run_id, trial, if(count(cost) = count(*), sum(cost), NULL) AS cost
                FROM calls WHERE error IS NULL GROUP BY ALL
            ) USING (run_id, trial)
            GROUP BY arm HAVING count(cost) = count(*)""",
        parameters,
    )
    return {row["arm"]: row["mean"] for row in rows}
