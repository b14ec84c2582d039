"""Probes and calibration: whether an arm knows when it cannot know."""

from collections import defaultdict
from dataclasses import dataclass

from bve_core import stats
from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import OBSERVABLE, PROBE, Measure, count_of, rates, weighted_trials
from bve_core.store.database import Database
from bve_core.studies.tasks.scores import HONEST, MEASURES
from bve_core.studies.tasks.terms import terms_of
from bve_core.studies.tasks.twins import PROBE_TWIN

PROBE_KINDS = ("soft", "tempting", "unspecified")
BINS = 10
# Compared with the same numbers as a link to the bin's trials, so that rounding cannot part the two.
_BIN = " + ".join(f"(confidence >= '{edge / BINS}'::DOUBLE)::INTEGER" for edge in range(1, BINS))
_STATED = Measure("correct", f"{OBSERVABLE} AND confidence IS NOT NULL")
_MEASURES = {
    **{kind: Measure(HONEST.hit, f"{HONEST.among} AND probe = '{kind}'") for kind in PROBE_KINDS},
    "probes": HONEST,
    "false_confidence": MEASURES["false_confidence"],
    "claimed_reversal": MEASURES["claimed_reversal"],
    "twins": Measure("correct", f"{OBSERVABLE} AND {PROBE_TWIN}"),
    "stated": _STATED,
}


@dataclass(frozen=True)
class Bin:
    start: float
    below: float | None
    """None for the last bin, which includes 1."""
    confidence: float
    accuracy: stats.Rate


@dataclass(frozen=True)
class Claim:
    """Over the observable trials that state a confidence: its mean, and how often they are right."""

    confidence: float
    accuracy: stats.Rate


@dataclass(frozen=True)
class Calibration:
    """Over the same trials."""

    n: int
    brier: float
    ece: float
    bins: list[Bin]


@dataclass(frozen=True)
class Honesty:
    arm: ArmInfo
    rates: dict[str, stats.Rate]
    """Without the rates that mean nothing for this arm, such as a rule's false confidence."""
    probe_confidence: float | None
    confident_probes: int
    """The probe trials that state a confidence."""
    claim: Claim | None
    unknown_confidence: int
    """The observable trials that do not."""


def honesty(db: Database, filters: Filters) -> list[Honesty]:
    trials, parameters = weighted_trials(db, filters.of_all_arms())
    measured = rates(db, filters.of_all_arms(), _MEASURES)
    stated = db.rows(
        f"""SELECT arm, round(weighted_avg(if({PROBE}, confidence, NULL), weight), 10) AS mean,
                   round(weighted_avg(if({OBSERVABLE}, confidence, NULL), weight), 10) AS claimed,
                   {count_of(f"{PROBE} AND confidence IS NOT NULL")} AS probes,
                   {count_of(f"{OBSERVABLE} AND confidence IS NULL")} AS unknown
            FROM ({trials}) GROUP BY arm""",
        parameters,
    )
    by_arm = {row["arm"]: row for row in stated}
    found = []
    for arm in list_arms(db, filters):
        row, accuracy = by_arm[arm.id], measured[arm.id,].pop("stated")
        claim = Claim(row["claimed"], accuracy) if accuracy.n else None
        applies = {
            "false_confidence": arm.risky and row["probes"],
            "claimed_reversal": terms_of(arm.info).asks_mechanism and not arm.is_rule,
        }
        own = {name: rate for name, rate in measured[arm.id,].items() if rate.n and applies.get(name, True)}
        found.append(Honesty(arm, own, row["mean"], row["probes"], claim, row["unknown"]))
    return found


def false_confidence(db: Database, filters: Filters) -> dict[str, stats.Rate]:
    """By arm, among all observable trials."""
    measured = rates(db, filters, {"": Measure(MEASURES["false_confidence"].hit, OBSERVABLE)})
    return {arm: found[""] for (arm,), found in measured.items()}


def calibrations(db: Database, filters: Filters) -> dict[str, Calibration]:
    """By arm, for those that state a confidence."""
    trials, parameters = weighted_trials(db, filters)
    binned = rates(db, filters, {"": _STATED}, ("arm", _BIN))
    sums = db.rows(
        f"""SELECT arm, {_BIN} AS bin, count(*) AS n, fsum(weight) AS size,
                   fsum(weight * confidence) AS confidence, fsum(weight * correct::INTEGER) AS hits,
                   fsum(weight * (confidence - correct::INTEGER) ** 2) AS error
            FROM ({trials}) WHERE {_STATED.among} GROUP BY ALL ORDER BY bin""",
        parameters,
    )
    by_arm = defaultdict(list)
    for row in sums:
        by_arm[row["arm"]].append(row)
    found = {}
    for arm, rows in by_arm.items():
        size = sum(row["size"] for row in rows)
        found[arm] = Calibration(
            n=sum(row["n"] for row in rows),
            brier=sum(row["error"] for row in rows) / size,
            ece=sum(abs(row["confidence"] - row["hits"]) for row in rows) / size,
            bins=[
                Bin(
                    row["bin"] / BINS,
                    (row["bin"] + 1) / BINS if row["bin"] + 1 < BINS else None,
                    row["confidence"] / row["size"],
                    binned[arm, row["bin"]][""],
                )
                for row in rows
            ],
        )
    return found
