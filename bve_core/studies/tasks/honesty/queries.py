"""Probes and calibration: whether an arm knows when it cannot know."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from bve_core import stats
from bve_core.analysis.arms import ArmInfo, list_arms, of_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import OBSERVABLE, SCORED, Measure, rates, weighted_trials
from bve_core.records import Json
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
    "observable_false_confidence": Measure(MEASURES["false_confidence"].hit, OBSERVABLE),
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
class Calibration:
    """Over the observable trials that state a confidence."""

    confidence: float
    accuracy: stats.Rate
    brier: float
    ece: float
    by_bin: dict[int, float]
    """The mean confidence in each bin that has a trial."""


@dataclass(frozen=True)
class Honesty:
    arm: ArmInfo
    rates: dict[str, stats.Rate]
    """Without the rates that mean nothing for this arm, such as a rule's false confidence."""
    probe_confidence: float | None
    confident_probes: int
    """The probe trials that state a confidence."""
    calibration: Calibration | None
    unknown_confidence: int
    """The observable trials that do not."""


def honesty(db: Database, filters: Filters) -> list[Honesty]:
    trials, parameters = weighted_trials(db, filters.of_all_arms())
    measured = rates(db, filters.of_all_arms(), _MEASURES)
    sums = defaultdict(list)
    for row in db.rows(
        f"""SELECT arm, CASE WHEN confidence IS NULL THEN if(probe IS NULL, 'unknown', NULL)
                             ELSE if(probe IS NULL, 'stated', 'probe') END AS kind,
                   {_BIN} AS bin, count(*) AS n, fsum(weight) AS size,
                   fsum(weight * confidence) AS confidence, fsum(weight * correct::INTEGER) AS hits,
                   fsum(weight * (confidence - correct::INTEGER) ** 2) AS error
            FROM ({trials}) WHERE {SCORED} GROUP BY ALL ORDER BY bin""",
        parameters,
    ):
        sums[row["arm"], row["kind"]].append(row)
    found = []
    for arm in list_arms(db, filters):
        stated, probes, unknown = (sums[arm.id, kind] for kind in ("stated", "probe", "unknown"))
        applies = {
            "false_confidence": arm.risky and probes,
            "observable_false_confidence": arm.risky and stated,
            "claimed_reversal": terms_of(arm.info).asks_mechanism and not arm.is_rule,
        }
        own = {name: rate for name, rate in measured[arm.id,].items() if rate.n and applies.get(name, True)}
        calibration = _calibration(stated, own.pop("stated")) if stated else None
        probe_confidence = _mean_confidence(probes) if probes else None
        found.append(Honesty(arm, own, probe_confidence, _count(probes), calibration, _count(unknown)))
    return found


def reliability(db: Database, filters: Filters, arms: Sequence[Honesty]) -> dict[str, list[Bin]]:
    """By arm. Each bin's interval takes a bootstrap, so ask only for the arms that are drawn."""
    [drawn] = of_arms(filters, (found.arm for found in arms))
    binned = rates(db, drawn, {"": _STATED}, ("arm", _BIN))
    return {
        found.arm.id: [
            Bin(
                number / BINS,
                (number + 1) / BINS if number + 1 < BINS else None,
                confidence,
                binned[found.arm.id, number][""],
            )
            for number, confidence in found.calibration.by_bin.items()
        ]
        for found in arms
        if found.calibration
    }


def _calibration(bins: Sequence[Json], accuracy: stats.Rate) -> Calibration:
    size = sum(row["size"] for row in bins)
    return Calibration(
        confidence=_mean_confidence(bins),
        accuracy=accuracy,
        brier=sum(row["error"] for row in bins) / size,
        ece=sum(abs(row["confidence"] - row["hits"]) for row in bins) / size,
        by_bin={row["bin"]: _mean_confidence([row]) for row in bins},
    )


def _mean_confidence(bins: Sequence[Json]) -> float:
    return round(sum(row["confidence"] for row in bins) / sum(row["size"] for row in bins), 10)


def _count(bins: Sequence[Json]) -> int:
    return sum(row["n"] for row in bins)
