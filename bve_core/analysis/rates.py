"""Rates in which cases weigh the same, each with its n and a clustered interval."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bve_core import stats
from bve_core.analysis.filters import Filters
from bve_core.store.database import Database

SCORED = "status NOT IN ('failed', 'pending')"
OBSERVABLE = f"{SCORED} AND probe IS NULL"
PROBE = f"{SCORED} AND probe IS NOT NULL"
UNDEFINED = stats.rate([])
_LOOK = ("hits", "size", "weighted_hits", "weighted_size")


@dataclass(frozen=True)
class Measure:
    """Two SQL conditions on `trials`. They are ours, never a user's text."""

    hit: str
    among: str = SCORED


ACCURACY = Measure("correct", OBSERVABLE)


def count_of(condition: str) -> str:
    """DuckDB takes several times as long over a FILTER clause."""
    return f"count(CASE WHEN {condition} THEN true END)"


def weighted_trials(db: Database, filters: Filters) -> tuple[str, list[Any]]:
    """SQL for the filtered trials, each with a `weight` by which an arm's scored cases weigh the same."""
    where, parameters = filters.where()
    if not _has_unequal_repeats(db, filters):
        return f"SELECT *, 1 AS weight FROM trials WHERE {where}", parameters
    sql = f"""SELECT *, 1 / repeats AS weight FROM (SELECT * FROM trials WHERE {where})
              LEFT JOIN ({_repeats(where)}) USING (arm, case_hash)"""
    return sql, parameters * 2


def rates(
    db: Database, filters: Filters, measures: Mapping[str, Measure], by: Sequence[str] = ("arm",)
) -> dict[tuple[Any, ...], dict[str, stats.Rate]]:
    """For each group of trials, keyed by its values of `by`, the rate of each measure.

    Within an arm each case weighs the same. A group that pools arms is a plain share of its trials.
    """
    trials, parameters = weighted_trials(db, filters)
    # Sums of weights double the work, and most results have no need of them.
    weigh = "arm" in by and _has_unequal_repeats(db, filters)
    groups = "".join(f"{expression} AS by_{i}, " for i, expression in enumerate(by))
    # Planning a condition takes longer than testing it, so each is written once.
    amongs = ", ".join(f"({m.among}) AS among_{i}" for i, m in enumerate(measures.values()))
    tallies = ", ".join(
        f"{count_of(condition)} AS {name}_{i}, "
        + (f"round(coalesce(fsum(weight) FILTER ({condition}), 0), 12)" if weigh else f"{name}_{i}")
        + f" AS weighted_{name}_{i}"
        for i, m in enumerate(measures.values())
        for name, condition in (("hits", f"({m.hit}) AND among_{i}"), ("size", f"among_{i}"))
    )
    keys = "".join(f"by_{i}, " for i in range(len(by)))
    # Clusters that look alike are counted, not listed, so the answer is small however many trials there are.
    looks = ", ".join(
        f"unnest([{', '.join(f'{name}_{i}' for i in range(len(measures)))}]) AS {name}" for name in _LOOK
    )
    rows = db.rows(
        f"""WITH tallied AS (
                SELECT {groups}corpus, cluster, {tallies}
                FROM (SELECT *, {amongs} FROM ({trials})) GROUP BY ALL
            )
            SELECT *, count(*) AS clusters
            FROM (SELECT {keys}unnest(range({len(measures)})) AS measure, {looks} FROM tallied)
            GROUP BY ALL""",
        parameters,
    )
    clusters: dict[tuple[Any, ...], dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        key = tuple(row[f"by_{i}"] for i in range(len(by)))
        clusters[key][row["measure"]].append(tuple(row[name] for name in (*_LOOK, "clusters")))
    rate = stats.weighted_rate if weigh else _plain_rate
    return {key: {name: rate(found[i]) for i, name in enumerate(measures)} for key, found in clusters.items()}


def _plain_rate(clusters: Iterable[tuple[int, int, float, float, int]]) -> stats.Rate:
    return stats.rate((hits, size, count) for hits, size, *_, count in clusters)


def _repeats(where: str) -> str:
    return f"SELECT arm, case_hash, count(*) AS repeats FROM trials WHERE {where} AND {SCORED} GROUP BY ALL"


def _has_unequal_repeats(db: Database, filters: Filters) -> bool:
    """Most results have none under any filter, and one remembered answer says so."""

    def has_them(among: Filters) -> bool:
        where, parameters = among.where()
        sql = f"SELECT arm FROM ({_repeats(where)}) GROUP BY arm HAVING min(repeats) < max(repeats)"
        return bool(db.rows(sql, parameters))

    return has_them(filters.of_all_arms().but(categories=(), difficulties=())) and has_them(filters)
