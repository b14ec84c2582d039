"""How often reasoning and verdict part, what that costs, and why wrong answers are wrong."""

from collections import defaultdict
from dataclasses import dataclass

from bve_core import stats
from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import OBSERVABLE, Measure, rates
from bve_core.analysis.trials import ABSTAINED
from bve_core.mismatch.reading import KINDS
from bve_core.records import Json
from bve_core.store.database import Database
from bve_core.studies.tasks.scores import MEASURES

HAS_REASONING = MEASURES["mismatch"].among
# A mechanism flag is about one word of the answer; the other kinds are about its reasoning.
REASONING_FLAGGED = "coalesce(mismatch AND mismatch_kind <> 'mechanism', false)"
_MEASURES = {
    "mismatch": MEASURES["mismatch"],
    **{kind: Measure(f"mismatch_kind = '{kind}'", HAS_REASONING) for kind in KINDS},
    "abstained": Measure("reasoning_says IS NULL", HAS_REASONING),
    "number": Measure("has_tag(tags, 'unsupported_number')", HAS_REASONING),
}


@dataclass(frozen=True)
class ArmMismatches:
    arm: ArmInfo
    rates: dict[str, stats.Rate]
    """`mismatch`, each of KINDS, `abstained` and `number`, all over the answers that have reasoning."""

    @property
    def rate(self) -> stats.Rate:
        return self.rates["mismatch"]


@dataclass(frozen=True)
class Followed:
    """Strict accuracy as answered, and with each flagged verdict replaced by what its reasoning says."""

    arm: ArmInfo
    given: stats.Rate
    followed: stats.Rate
    fixed: int
    broken: int
    undecided: int
    """Wrong answers whose reasoning leaves several verdicts open, the right one among them."""
    paired: stats.PairedDifference
    p_holm: float


def mismatch_rates(db: Database, filters: Filters) -> list[ArmMismatches]:
    """Rules have no reasoning, so they are not listed."""
    measured = rates(db, filters, _MEASURES)
    return [ArmMismatches(arm, measured[arm.id,]) for arm in list_arms(db, filters) if not arm.is_rule]


def says_by_verdict(db: Database, filters: Filters) -> list[Json]:
    """Counts of `trials`, and of those `flagged` for their reasoning, by `corpus`, `says` and `verdict`."""
    where, parameters = filters.where()
    return db.rows(
        f"""SELECT corpus, coalesce(reasoning_says, '{ABSTAINED}') AS says, verdict,
                   count(*) AS trials, count(*) FILTER ({REASONING_FLAGGED}) AS flagged
            FROM trials WHERE {where} AND {HAS_REASONING} GROUP BY ALL ORDER BY ALL""",
        parameters,
    )


def had_it_followed(db: Database, filters: Filters, arms: list[ArmInfo]) -> list[Followed]:
    """Each observable trial is paired with itself. Holm runs over the arms that have any."""
    where, parameters = filters.where()
    rows = db.rows(
        f"""
        WITH tallied AS (
            SELECT arm, cluster, case_hash, count(*) AS size,
                   count(*) FILTER (correct) AS given, count(*) FILTER (right_then) AS followed,
                   count(*) FILTER (right_then AND NOT correct) AS fixed,
                   count(*) FILTER (correct AND NOT right_then) AS broken,
                   count(*) FILTER (replaced AND NOT correct AND NOT right_then AND contains(
                       ' or ' || reasoning_says || ' or ', ' or ' || expected || ' or ')) AS undecided
            FROM (
                SELECT *, {REASONING_FLAGGED} AND reasoning_says IS NOT NULL AS replaced,
                       if(replaced, reasoning_says = expected, correct) AS right_then
                FROM trials WHERE {where} AND {OBSERVABLE}
            ) GROUP BY ALL
        )
        SELECT arm, cases, count(*) AS clusters,
               sum(fixed) AS fixed, sum(broken) AS broken, sum(undecided) AS undecided
        FROM (
            SELECT arm, cluster, list_sort(list([given, size, followed, size])) AS cases,
                   sum(fixed) AS fixed, sum(broken) AS broken, sum(undecided) AS undecided
            FROM tallied GROUP BY ALL
        ) GROUP BY ALL""",
        parameters,
    )
    looks = defaultdict(list)
    for row in rows:
        looks[row["arm"]].append(row)
    scored = [arm for arm in arms if arm.id in looks]
    differences = [
        stats.paired_difference((look["cases"], look["clusters"]) for look in looks[arm.id]) for arm in scored
    ]
    adjusted = stats.holm([paired.p for paired in differences])
    return [
        _followed(arm, looks[arm.id], paired, p_holm)
        for arm, paired, p_holm in zip(scored, differences, adjusted, strict=True)
    ]


def cause_counts(db: Database, filters: Filters) -> dict[str, dict[str, int]]:
    """Wrong answers, probes included, by arm and cause."""
    where, parameters = filters.where()
    sql = f"SELECT arm, cause, count(*) AS n FROM trials WHERE {where} AND cause IS NOT NULL GROUP BY ALL"
    counts: dict[str, dict[str, int]] = {}
    for row in db.rows(sql, parameters):
        counts.setdefault(row["arm"], {})[row["cause"]] = row["n"]
    return counts


def _followed(arm: ArmInfo, looks: list[Json], paired: stats.PairedDifference, p_holm: float) -> Followed:
    given, followed = stats.side_rates([(look["cases"], look["clusters"]) for look in looks])
    fixed, broken, undecided = (
        sum(look[name] for look in looks) for name in ("fixed", "broken", "undecided")
    )
    return Followed(arm, given, followed, fixed, broken, undecided, paired, p_holm)
