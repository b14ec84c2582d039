"""Rates over trials, each with its n and a clustered interval."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bve_core import stats
from bve_core.analysis.filters import Filters
from bve_core.store.database import Database

SCORED = "status NOT IN ('failed', 'pending')"
OBSERVABLE = f"{SCORED} AND probe IS NULL"
PROBE = f"{SCORED} AND probe IS NOT NULL"
UNDEFINED = stats.rate([])


@dataclass(frozen=True)
class Measure:
    """Two SQL conditions on `trials`. They are ours, never a user's text."""

    hit: str
    among: str = SCORED


ACCURACY = Measure("correct", OBSERVABLE)


def rates(
    db: Database, filters: Filters, measures: Mapping[str, Measure], by: Sequence[str] = ("arm",)
) -> dict[tuple[Any, ...], dict[str, stats.Rate]]:
    """For each group of trials, keyed by its values of `by`, the rate of each measure."""
    where, parameters = filters.where()
    groups = "".join(f"{expression} AS by_{i}, " for i, expression in enumerate(by))
    tallies = ", ".join(
        f"count(*) FILTER (({m.hit}) AND ({m.among})) AS hits_{i}, count(*) FILTER ({m.among}) AS size_{i}"
        for i, m in enumerate(measures.values())
    )
    keys = "".join(f"by_{i}, " for i in range(len(by)))
    # Clusters that look alike are counted, not listed, so the answer is small however many trials there are.
    looks = " UNION ALL ".join(
        f"SELECT {keys}{i} AS measure, hits_{i} AS hits, size_{i} AS size, count(*) AS clusters "
        "FROM tallied GROUP BY ALL"
        for i in range(len(measures))
    )
    rows = db.rows(
        f"WITH tallied AS (SELECT {groups}corpus, cluster, {tallies} "
        f"FROM trials WHERE {where} GROUP BY ALL) {looks}",
        parameters,
    )
    clusters: dict[tuple[Any, ...], dict[int, list[tuple[float, int, int]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for row in rows:
        key = tuple(row[f"by_{i}"] for i in range(len(by)))
        clusters[key][row["measure"]].append((row["hits"], row["size"], row["clusters"]))
    return {
        key: {name: stats.rate(found[i]) for i, name in enumerate(measures)}
        for key, found in clusters.items()
    }
