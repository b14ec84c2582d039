"""Paired comparisons of two sets of trials over the cases that both have."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

from bve_core import stats
from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import ACCURACY, Measure
from bve_core.records import Json
from bve_core.store.database import Database

# The mode that others are measured against, where a model has it.
_BASELINE_MODES = ("free", "inline", "control")


@dataclass(frozen=True)
class Side:
    arm: ArmInfo
    filters: Filters

    @classmethod
    def of(cls, arm: ArmInfo, filters: Filters) -> "Side":
        return cls(arm, filters.but(arms=(arm.id,), models=(), modes=()))


@dataclass(frozen=True)
class Comparison:
    a: Side
    b: Side
    n: int
    left_out: int
    """Cases that only one side has scored."""
    fixed: int
    broken: int
    mean_a: float | None
    mean_b: float | None
    paired: stats.PairedDifference | None
    """None when no case is shared."""
    p_holm: float | None = None
    family: int = 1
    """How many comparisons Holm ran over."""


def paired_cases(a: Filters, b: Filters, measure: Measure = ACCURACY) -> tuple[str, list[Any]]:
    """SQL for one row a case, with each side's mean over its repeats (`a`, `b`; NULL where it has none)."""
    sides, parameters = [], []
    for name, filters in (("a", a), ("b", b)):
        where, values = filters.where()
        sides.append(
            f"""SELECT case_hash, case_id, cluster, category, count(*) AS trials_{name},
                       count(*) FILTER ({measure.hit}) / count(*) AS {name}
                FROM trials WHERE {where} AND {measure.among} GROUP BY ALL"""
        )
        parameters += values
    sql = f"""
        SELECT case_hash, coalesce(x.case_id, y.case_id) AS case_id,
               coalesce(x.cluster, y.cluster) AS cluster,
               coalesce(x.category, y.category) AS category, a, b, trials_a, trials_b
        FROM ({sides[0]}) AS x FULL JOIN ({sides[1]}) AS y USING (case_hash)"""
    return sql, parameters


def compare(db: Database, a: Side, b: Side, measure: Measure = ACCURACY) -> Comparison:
    cases, parameters = paired_cases(a.filters, b.filters, measure)
    looks = db.rows(
        f"""
        SELECT shared, total, size, count(*) AS clusters, max(trials) AS trials,
               sum(fixed) AS fixed, sum(broken) AS broken, sum(sum_a) AS sum_a, sum(sum_b) AS sum_b
        FROM (
            SELECT a IS NOT NULL AND b IS NOT NULL AS shared, cluster,
                   round(sum(b - a), 9) AS total, count(*) AS size,
                   greatest(sum(trials_a), sum(trials_b)) AS trials, sum(a) AS sum_a, sum(b) AS sum_b,
                   count(*) FILTER (b > a) AS fixed, count(*) FILTER (b < a) AS broken
            FROM ({cases}) GROUP BY ALL
        ) GROUP BY ALL""",
        parameters,
    )
    shared = [look for look in looks if look["shared"]]
    n = sum(look["size"] * look["clusters"] for look in shared)
    left_out = sum(look["size"] * look["clusters"] for look in looks) - n
    if not n:
        return Comparison(a, b, 0, left_out, 0, 0, None, None, None)
    fixed, broken, sum_a, sum_b = (
        sum(look[key] for look in shared) for key in ("fixed", "broken", "sum_a", "sum_b")
    )
    paired = stats.paired_difference(
        [(look["total"], look["size"], look["clusters"]) for look in shared],
        single_trials=all(look["trials"] == 1 for look in shared),
    )
    return Comparison(a, b, n, left_out, fixed, broken, sum_a / n, sum_b / n, paired, paired.p)


def with_holm(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """The comparisons that share a case, adjusted as one family."""
    tested = [(comparison, comparison.paired.p) for comparison in comparisons if comparison.paired]
    adjusted = stats.holm([p for _, p in tested])
    return [replace(c, p_holm=p, family=len(tested)) for (c, _), p in zip(tested, adjusted, strict=True)]


def mode_pairs(db: Database, filters: Filters, a: str | None, b: str | None) -> list[tuple[ArmInfo, ArmInfo]]:
    """Arms that differ in nothing but the mode. `a` defaults to the plain mode, or the first one run."""
    arms = [arm for arm in list_arms(db, filters) if not arm.is_rule]
    baselines = {arm.corpus: a or _baseline_mode(db, arm.corpus, arms) for arm in arms}
    return [
        (first, second)
        for first, second in permutations(arms, 2)
        if (first.corpus, first.model, first.settings) == (second.corpus, second.model, second.settings)
        and first.mode == baselines[first.corpus] != second.mode
        and b in (None, second.mode)
        and _matches_prompt_record(first, second, arms)
    ]


def compare_modes(
    db: Database, filters: Filters, a: str | None = None, b: str | None = None, measure: Measure = ACCURACY
) -> list[Comparison]:
    pairs = mode_pairs(db, filters, a, b)
    return with_holm([compare(db, Side.of(x, filters), Side.of(y, filters), measure) for x, y in pairs])


def as_json(comparison: Comparison) -> Json:
    a, b, paired = comparison.a.arm, comparison.b.arm, comparison.paired
    assert paired is not None
    return {
        "corpus": a.corpus,
        "model": a.model,
        "a": a.mode,
        "b": b.mode,
        "n": comparison.n,
        "fixed": comparison.fixed,
        "broken": comparison.broken,
        "difference": paired.difference,
        "ci_low": paired.low,
        "ci_high": paired.high,
        "ci_method": paired.interval_method,
        "p_exact": paired.p,
        "p_holm": comparison.p_holm,
        "test": paired.test,
        "bootstrap_low": paired.bootstrap_low,
        "bootstrap_high": paired.bootstrap_high,
        "clusters": paired.clusters,
        "left_out": comparison.left_out,
        "mean_a": comparison.mean_a,
        "mean_b": comparison.mean_b,
        "settings": a.settings,
        "variant": b.variant or a.variant,
    }


def _baseline_mode(db: Database, corpus: str, arms: Sequence[ArmInfo]) -> str:
    present = [arm.mode for arm in arms if arm.corpus == corpus]
    first_run = db.rows(
        "SELECT mode FROM run_arms JOIN runs USING (run_id) WHERE runs.corpus = ? ORDER BY created, position",
        [corpus],
    )
    return next(mode for mode in (*_BASELINE_MODES, *(row["mode"] for row in first_run)) if mode in present)


def _matches_prompt_record(first: ArmInfo, second: ArmInfo, arms: Sequence[ArmInfo]) -> bool:
    """A recorded prompt is set against an unrecorded one only when neither has a partner of its own kind."""
    alike = [
        arm
        for arm in arms
        if (arm.corpus, arm.model, arm.settings) == (first.corpus, first.model, first.settings)
    ]
    kinds = {(arm.mode, arm.prompt_recorded) for arm in alike}
    has_partner = {(first.mode, second.prompt_recorded), (second.mode, first.prompt_recorded)} & kinds
    return first.prompt_recorded == second.prompt_recorded or not has_partner
