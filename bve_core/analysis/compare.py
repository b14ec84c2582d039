"""Paired comparisons of two sets of trials over the cases that both have."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import copysign, fsum
from typing import Any

from bve_core import stats
from bve_core.analysis.arms import ArmInfo
from bve_core.analysis.filters import Filters
from bve_core.analysis.pairing import Pair, mode_pairs
from bve_core.analysis.rates import ACCURACY, Measure
from bve_core.analysis.tallies import (
    Clusters,
    Tally,
    by_category,
    shared_clusters,
    statuses,
    tally_arms,
    tally_sides,
)
from bve_core.analysis.unanswered import COUNTED_WRONG, Statuses, accounting_status
from bve_core.records import UNSCORED, Json, Status
from bve_core.store.database import Database

CHOSEN = "chosen cases"


@dataclass(frozen=True)
class Side:
    arm: ArmInfo
    filters: Filters
    run: str = ""
    """The run's name, where the side is one run of its arm."""
    chosen: bool = False
    """It holds a rerun, whose cases were picked after their answers had been seen."""

    @property
    def id(self) -> str:
        return f"{self.arm.id}.{self.filters.runs[0]}" if self.run else self.arm.id

    @property
    def label(self) -> str:
        return self.arm.label + self.qualifier

    @property
    def qualifier(self) -> str:
        return (f" in run {self.run}" if self.run else "") + f" ({CHOSEN})" * self.chosen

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
    statuses_a: Statuses = field(default_factory=Statuses)
    statuses_b: Statuses = field(default_factory=Statuses)
    answered: "Comparison | None" = None
    """The same without the replies that hold no answer; None where there are none. The cases that remain are
    often the easier ones, so this is a check on the difference and no estimate of it."""
    clusters: Clusters = field(default_factory=list, compare=False, repr=False)

    @property
    def rates(self) -> tuple[stats.Rate, stats.Rate]:
        """Each side's, over the cases that both have, with a case's repeats averaged."""
        return stats.side_rates(self.clusters)

    @property
    def scope(self) -> tuple[Filters, Filters]:
        return self.a.filters, self.b.filters

    @property
    def chosen(self) -> bool:
        return self.a.chosen or self.b.chosen

    @property
    def both_answered(self) -> "Comparison":
        return self.answered or self

    @property
    def explained_by(self) -> Status | None:
        """The status whose imbalance accounts for a significant difference."""
        if not (self.paired and self.significant and self.answered):
            return None
        sign, rest = copysign(1, self.paired.difference), self.answered.paired
        remaining = sign * rest.difference * self.answered.n if rest else 0
        if remaining > 0 and self.answered.significant:
            return None
        loser, winner = (self.statuses_a, self.statuses_b)[:: int(sign)]
        return accounting_status(loser, winner, abs(self.paired.difference) * self.n, remaining)

    def interest(self) -> tuple[float, int]:
        """Sorts the smallest p first, and of equals the one with more changed cases to read."""
        return self.paired.p if self.paired else 1, -self.fixed - self.broken

    @property
    def significant(self) -> bool:
        """The test decides, never the interval."""
        return self.paired is not None and self.paired.p < stats.ALPHA

    @property
    def survives_holm(self) -> bool:
        return self.p_holm is not None and self.p_holm < stats.ALPHA

    @property
    def is_regression(self) -> bool:
        return self.significant and self.paired is not None and self.paired.difference < 0

    @property
    def interval_disagrees(self) -> bool:
        return self.paired is not None and self.significant == (self.paired.low <= 0 <= self.paired.high)


def paired_cases(a: Filters, b: Filters, measure: Measure = ACCURACY) -> tuple[str, list[Any]]:
    """SQL for one row a case, with each side's mean over its repeats (`a`, `b`; NULL where it has none)."""
    sides, parameters = [], []
    for name, filters in (("a", a), ("b", b)):
        where, values = filters.where()
        sides.append(
            f"""SELECT case_hash, case_id, cluster, category, count(*) AS trials_{name},
                       count(*) FILTER ({measure.hit}) AS hits_{name}, hits_{name} / trials_{name} AS {name}
                FROM trials WHERE {where} AND {measure.among} GROUP BY ALL"""
        )
        parameters += values
    sql = f"""
        SELECT case_hash, coalesce(x.case_id, y.case_id) AS case_id,
               coalesce(x.cluster, y.cluster) AS cluster,
               coalesce(x.category, y.category) AS category, a, b, hits_a, trials_a, hits_b, trials_b
        FROM ({sides[0]}) AS x FULL JOIN ({sides[1]}) AS y USING (case_hash)"""
    return sql, parameters


def compare(db: Database, a: Side, b: Side, measure: Measure = ACCURACY) -> Comparison:
    return compare_tallies(a, b, *tally_sides(db, (a.filters, b.filters), measure))


def compare_tallies(a: Side, b: Side, first: Tally, second: Tally) -> Comparison:
    of_a, of_b = statuses(first, second)
    answered = None
    if of_a.without_answer or of_b.without_answer:
        answered = _comparison(a, b, first.answered(), second.answered())
    return replace(_comparison(a, b, first, second), statuses_a=of_a, statuses_b=of_b, answered=answered)


def compare_by_category(db: Database, a: Side, b: Side) -> dict[str, Comparison]:
    """The categories in which the sides share a case, adjusted as one family."""
    parts = by_category(db, *tally_sides(db, (a.filters, b.filters)))
    found = {name: compare_tallies(a, b, first, second) for name, first, second in parts}
    names = sorted(name for name in found if found[name].n)
    return dict(zip(names, with_holm([found[name] for name in names]), strict=True))


def over_tasks(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Those whose models and modes are also compared on another corpus."""

    def sides(c: Comparison) -> tuple[str, ...]:
        return c.a.arm.model, c.a.arm.mode, c.b.arm.model, c.b.arm.mode

    within = [c for c in comparisons if c.paired and c.a.arm.corpus == c.b.arm.corpus]
    corpora = Counter(pair for pair, _ in {(sides(c), c.a.arm.corpus) for c in within})
    return [c for c in within if corpora[sides(c)] > 1]


def _comparison(a: Side, b: Side, first: Tally, second: Tally) -> Comparison:
    shared = shared_clusters(first, second)
    means = [(x / of_x, y / of_y, count) for cases, count in shared for x, of_x, y, of_y in cases]
    n = sum(count for *_, count in means)
    left_out = first.cases + second.cases - 2 * n
    if not shared:
        return Comparison(a, b, 0, left_out, 0, 0, None, None, None)
    fixed, broken = sum(count for x, y, count in means if y > x), sum(count for x, y, count in means if y < x)
    mean_a, mean_b = (fsum(row[side] * row[2] for row in means) / n for side in (0, 1))
    paired = stats.paired_difference(shared)
    return Comparison(a, b, n, left_out, fixed, broken, mean_a, mean_b, paired, paired.p, clusters=shared)


def with_holm(comparisons: Sequence[Comparison], *, keep_untested: bool = False) -> list[Comparison]:
    """The comparisons that share a case, adjusted as one family, and on request the others after them."""
    tested = [(comparison, comparison.paired.p) for comparison in comparisons if comparison.paired]
    adjusted = stats.holm([p for _, p in tested])
    family = [replace(c, p_holm=p, family=len(tested)) for (c, _), p in zip(tested, adjusted, strict=True)]
    return family + [c for c in comparisons if keep_untested and not c.paired]


def mode_comparisons(
    db: Database, filters: Filters, a: str | None = None, b: str | None = None, measure: Measure = ACCURACY
) -> list[Comparison]:
    """One for each of `mode_pairs`, even if it shares no case, before Holm."""
    pairs = mode_pairs(db, filters, a, b)
    return compare_arms(db, filters, pairs, tally_arms(db, filters, measure)) if pairs else []


def compare_arms(
    db: Database, filters: Filters, pairs: Sequence[Pair], tallies: Mapping[str, Tally]
) -> list[Comparison]:
    rerun = rerun_arms(db, filters)

    def side(arm: ArmInfo) -> Side:
        return replace(Side.of(arm, filters), chosen=arm.id in rerun)

    return [compare_tallies(side(x), side(y), tallies[x.id], tallies[y.id]) for x, y in pairs]


def compare_modes(
    db: Database, filters: Filters, a: str | None = None, b: str | None = None, measure: Measure = ACCURACY
) -> list[Comparison]:
    return with_holm(mode_comparisons(db, filters, a, b, measure))


def rerun_arms(db: Database, filters: Filters) -> set[str]:
    """The arms whose figures include a rerun, which the reader must have selected."""
    if not filters.runs:
        return set()
    where, parameters = filters.where()
    sql = f"SELECT DISTINCT arm FROM trials WHERE {where} AND run_id IN (SELECT run_id FROM runs WHERE rerun)"
    return {row["arm"] for row in db.rows(sql, parameters)}


def _name_beside(arm: ArmInfo, other: ArmInfo) -> str:
    """As `--a` takes it."""
    if arm.model == other.model:
        return arm.mode
    return arm.model if arm.mode == other.mode else f"{arm.model}:{arm.mode}"


def as_json(comparison: Comparison) -> Json:
    a, b, paired = comparison.a.arm, comparison.b.arm, comparison.paired
    assert paired is not None
    answered = comparison.both_answered
    return {
        "corpus": a.corpus,
        "model": a.model if a.model == b.model else None,
        "a": _name_beside(a, b),
        "b": _name_beside(b, a),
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
        "bootstrap_low": paired.bootstrap[0],
        "bootstrap_high": paired.bootstrap[1],
        "clusters": paired.clusters,
        "left_out": comparison.left_out,
        "mean_a": comparison.mean_a,
        "mean_b": comparison.mean_b,
        "settings": a.settings,
        "variant": b.variant or a.variant,
        "a_model": a.model,
        "b_model": b.model,
        "a_mode": a.mode,
        "b_mode": b.mode,
        "a_run": comparison.a.run or None,
        "b_run": comparison.b.run or None,
        "significant": comparison.significant,
        "chosen_cases": comparison.chosen,
        "unanswered": {
            name: {status: side.trials[status] for status in (*COUNTED_WRONG, *UNSCORED)}
            for name, side in (("a", comparison.statuses_a), ("b", comparison.statuses_b))
        },
        "both_answered": {
            "n": answered.n,
            "difference": answered.paired.difference if answered.paired else None,
            "p_exact": answered.paired.p if answered.paired else None,
        },
        "explained_by": comparison.explained_by,
    }
