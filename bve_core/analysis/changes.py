"""What lies under a comparison: the cases that changed, the causes, and the noise between repeats."""

from dataclasses import dataclass
from typing import Any

from bve_core import stats
from bve_core.analysis.compare import Side
from bve_core.analysis.rates import OBSERVABLE, count_of
from bve_core.analysis.trials import trial_id
from bve_core.records import NO_VERDICT, Json
from bve_core.store.database import Database

_MOST_ANSWERS = 50


@dataclass(frozen=True)
class Flips:
    """Pairs of answers to one case whose verdicts differ, or their outcomes where none is expected."""

    within_a: stats.Rate
    within_b: stats.Rate
    between: stats.Rate


@dataclass(frozen=True)
class Wrong:
    """One side's wrong answers of one cause."""

    trials: int
    cases: float
    """A repeat is its share of a case."""


def changed_cases(db: Database, a: Side, b: Side) -> list[Json]:
    """Broken cases, then fixed ones; the largest change first, and among equals those with a mismatch."""
    trials, parameters = _both_sides(a, b)
    per_side = ", ".join(
        f"""{count_of(f"side = '{side}'")} AS trials_{side},
            {count_of(f"side = '{side}' AND correct")} AS right_{side},
            min(if(side = '{side}', verdict, NULL)) AS verdict_{side},
            min(if(side = '{side}', status, NULL)) AS status_{side},
            min(if(side = '{side}', cause, NULL)) AS cause_{side},
            {count_of(f"side = '{side}' AND mismatch")} > 0 AS mismatch_{side}"""
        for side in "ab"
    )
    return db.rows(
        f"""SELECT *, right_b / trials_b - right_a / trials_a AS change
            FROM (SELECT case_hash, case_id, category, expected, {per_side} FROM ({trials}) GROUP BY ALL)
            WHERE right_a * trials_b <> right_b * trials_a
            ORDER BY change > 0, abs(change) DESC, if(change < 0, mismatch_b, mismatch_a) DESC,
                     case_id, case_hash""",
        parameters,
    )


def causes(db: Database, a: Side, b: Side) -> dict[str, tuple[Wrong, Wrong]]:
    """For each cause, what each side got wrong of the shared cases."""
    trials, parameters = _both_sides(a, b)
    rows = db.rows(
        f"""WITH trial AS ({trials}),
            shared AS (
                SELECT case_hash, count(*) FILTER (side = 'a') AS trials_a,
                       count(*) FILTER (side = 'b') AS trials_b
                FROM trial GROUP BY ALL HAVING trials_a > 0 AND trials_b > 0
            )
            SELECT cause, round(sum(if(side = 'a', 1 / trials_a, 0)), 6) AS a,
                   round(sum(if(side = 'b', 1 / trials_b, 0)), 6) AS b,
                   count(*) FILTER (side = 'a') AS wrong_a, count(*) FILTER (side = 'b') AS wrong_b
            FROM trial JOIN shared USING (case_hash) WHERE cause IS NOT NULL
            GROUP BY cause ORDER BY b - a DESC, cause""",
        parameters,
    )
    return {row["cause"]: (Wrong(row["wrong_a"], row["a"]), Wrong(row["wrong_b"], row["b"])) for row in rows}


def flips(db: Database, a: Side, b: Side) -> Flips:
    """Over the shared cases. A side with no repeats has an undefined rate."""
    trials, parameters = _both_sides(a, b)
    looks = db.rows(
        f"""SELECT * EXCLUDE (cluster), count(*) AS clusters FROM (
                SELECT cluster, list_sort(list([(a * a - alike_a) // 2, a * (a - 1) // 2])) AS within_a,
                       list_sort(list([(b * b - alike_b) // 2, b * (b - 1) // 2])) AS within_b,
                       list_sort(list([a * b - alike_ab, a * b])) AS across
                FROM (
                    SELECT case_hash, cluster, sum(x) AS a, sum(y) AS b,
                           sum(x * x) AS alike_a, sum(y * y) AS alike_b, sum(x * y) AS alike_ab
                    FROM (
                        SELECT case_hash, cluster, verdict,
                               count(*) FILTER (side = 'a') AS x, count(*) FILTER (side = 'b') AS y
                        FROM ({trials}) GROUP BY ALL
                    ) GROUP BY ALL
                ) WHERE a > 0 AND b > 0 GROUP BY ALL
            ) GROUP BY within_a, within_b, across""",
        parameters,
    )
    return Flips(
        *(
            stats.rate_over_cases((look[part], look["clusters"]) for look in looks)
            for part in ("within_a", "within_b", "across")
        )
    )


def answers(db: Database, side: Side, case_hash: str, *, wrong_first: bool) -> list[str]:
    """The ids of a side's scored trials of one case, led by one that shows why the case changed."""
    where, parameters = side.filters.where()
    rows = db.rows(
        f"""SELECT run_id, trial FROM trials WHERE {where} AND {OBSERVABLE} AND case_hash = ?
            ORDER BY correct = ?, mismatch_strength DESC NULLS LAST, repeat, run_id LIMIT {_MOST_ANSWERS}""",
        [*parameters, case_hash, wrong_first],
    )
    return [trial_id(row) for row in rows]


def _both_sides(a: Side, b: Side) -> tuple[str, list[Any]]:
    selects, parameters = [], []
    for name, side in (("a", a), ("b", b)):
        where, values = side.filters.where()
        selects.append(
            f"""SELECT '{name}' AS side, case_hash, case_id, cluster, category, expected, correct, cause,
                       mismatch, status,
                       if(expected IS NULL, correct::VARCHAR, coalesce(verdict, '{NO_VERDICT}')) AS verdict
                FROM trials WHERE {where} AND {OBSERVABLE}"""
        )
        parameters += values
    return " UNION ALL ".join(selects), parameters
