"""How much evidence each arm has, and from which runs."""

from collections.abc import Collection
from dataclasses import dataclass

from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import OBSERVABLE, SCORED
from bve_core.store.database import Database


@dataclass(frozen=True)
class Coverage:
    cases: int
    """Scored, probes included."""
    observable_cases: int
    trials: int
    """Scored. More trials than cases means that some were repeated."""
    fingerprint: int
    """Equal for arms that have scored the same cases."""


def coverage(db: Database, filters: Filters) -> dict[str, Coverage]:
    """By arm, for the arms that have a scored trial."""
    where, parameters = filters.where()
    rows = db.rows(
        f"""SELECT arm, count(DISTINCT case_hash) AS cases, count(*) AS trials,
                   count(DISTINCT case_hash) FILTER ({OBSERVABLE}) AS observable,
                   bit_xor(DISTINCT hash(case_hash)) AS fingerprint
            FROM trials WHERE {where} AND {SCORED} GROUP BY arm""",
        parameters,
    )
    return {
        row["arm"]: Coverage(row["cases"], row["observable"], row["trials"], row["fingerprint"])
        for row in rows
    }


def with_runs(db: Database, filters: Filters, runs: Collection[str]) -> Filters:
    """The same trials, and those of `runs` too."""
    if not runs:
        return filters
    sql = "SELECT run_id FROM standing_runs WHERE example = shows_examples(?)"
    own = filters.runs or [row["run_id"] for row in db.rows(sql, [filters.examples])]
    return filters.but(runs=tuple(sorted({*own, *runs})))
