"""Clean against tagged, and one version against the next, case by case."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations

import pandas as pd
from scipy.special import stdtrit

from bve_core.analysis.compare import Comparison, Side, compare, rerun_arms, with_holm
from bve_core.analysis.filters import Filters
from bve_core.analysis.pairing import candidate_pairs, conditions
from bve_core.analysis.usage import PROMPT_TOKENS
from bve_core.records import SUBJECT
from bve_core.stats import ALPHA
from bve_core.store.database import Database
from bve_core.studies.markers.queries import ANSWER_PASSED, Layers, scored_details

AMOUNTS = ("reply_characters", "answer_characters", "input_tokens", "output_tokens", "cost")


@dataclass(frozen=True)
class Change:
    """An amount for each trial, averaged within a case and then over the cases where both sides know it."""

    n: int
    a: float
    b: float
    interval: tuple[float, float] | None
    """Of b − a. One cluster gives none."""


def clean_against_tagged(db: Database, filters: Filters, arms: Sequence[Layers]) -> list[Comparison]:
    designed = {(a.id, b.id) for a, b in candidate_pairs(db, filters)[0]}
    return _compare(db, filters, arms, lambda a, b: (a.arm.id, b.arm.id) in designed)


def version_against_version(db: Database, filters: Filters, arms: Sequence[Layers]) -> list[Comparison]:
    """Each version against the next that has results, in arms of the same kind."""

    def is_pair(a: Layers, b: Layers) -> bool:
        if a.is_tagged != b.is_tagged or not (a.version and b.version):
            return False
        present = {_name(other) for other in arms if other.arm.corpus == a.arm.corpus}
        order = [v["name"] for v in b.arm.info.meta["versions"] if v["name"] in present]
        return (_name(a), _name(b)) in pairwise(order)

    return _compare(db, filters, arms, is_pair)


def amount_changes(
    db: Database, filters: Filters, pairs: Sequence[Comparison]
) -> list[dict[str, Change | None]]:
    """For each pair, each of `AMOUNTS` in the subject's calls; None where it is unknown."""
    scored, parameters = scored_details(filters)
    cases = db.query(
        f"""SELECT arm, case_hash, cluster, avg(length(reply ->> 'text')) AS reply_characters,
                   avg(length(detail ->> 'text')) FILTER (status = 'answered') AS answer_characters,
                   avg({PROMPT_TOKENS}) AS input_tokens, avg(output_tokens) AS output_tokens,
                   avg(cost) AS cost
            FROM ({scored}) JOIN (
                SELECT * FROM calls WHERE role = '{SUBJECT}' AND finish IS NOT NULL
            ) USING (run_id, trial) GROUP BY ALL""",
        parameters,
    )
    changes = []
    for pair in pairs:
        a, b = (cases[cases["arm"] == side.arm.id] for side in (pair.a, pair.b))
        both = a.merge(b, on=["case_hash", "cluster"], suffixes=("_a", "_b"))
        changes.append(
            {name: change(both[f"{name}_a"], both[f"{name}_b"], both["cluster"]) for name in AMOUNTS}
        )
    return changes


def change(a: pd.Series, b: pd.Series, clusters: pd.Series) -> Change | None:
    """With a t interval on the cluster-robust error, which for single cases is the paired t interval."""
    known = a.notna() & b.notna()
    if not known.any():
        return None
    differences = (b - a)[known]
    mean, n = float(differences.mean()), len(differences)
    residuals = (differences - mean).groupby(clusters[known]).sum()
    interval, count = None, len(residuals)
    if count > 1:
        error = math.sqrt(float((residuals**2).sum()) * count / (count - 1)) / n
        margin = float(stdtrit(count - 1, 1 - ALPHA / 2)) * error
        interval = (mean - margin, mean + margin)
    return Change(n, float(a[known].mean()), float(b[known].mean()), interval)


def _compare(
    db: Database, filters: Filters, arms: Sequence[Layers], is_pair: Callable[[Layers, Layers], bool]
) -> list[Comparison]:
    rerun = rerun_arms(db, filters)

    def side(one: Layers) -> Side:
        return Side(one.arm, Side.of(one.arm, filters).filters, chosen=one.arm.id in rerun)

    return with_holm(
        [
            compare(db, side(a), side(b), ANSWER_PASSED)
            for a, b in permutations(arms, 2)
            if conditions(a.arm) == conditions(b.arm) and is_pair(a, b)
        ]
    )


def _name(one: Layers) -> str | None:
    return one.arm.wording.get("version")
