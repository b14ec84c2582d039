"""What each side of a comparison used for a trial, and the extra for each right answer gained.

Seconds are summed over a trial's replies, as if a vote were asked one reply after another. They depend on the
server's load, and a batch has none.
"""

from dataclasses import dataclass
from typing import ClassVar

from bve_core.analysis.compare import Comparison
from bve_core.analysis.rates import OBSERVABLE
from bve_core.analysis.usage import PROMPT_TOKENS
from bve_core.records import SUBJECT, Json
from bve_core.store.database import Database

# No prompt is empty, so a count of zero stands for one that was not reported.
_OF_A_REPLY = {
    "tokens": f"nullif({PROMPT_TOKENS}, 0) + output_tokens",
    "output_tokens": f"if({PROMPT_TOKENS} + output_tokens = 0, NULL, output_tokens)",
    "dollars": f"if({PROMPT_TOKENS} + output_tokens = 0, NULL, cost)",
    "seconds": "latency",
}


@dataclass(frozen=True)
class Cost:
    """Of one resource. A side's figure is a trial's mean, and None unless all of its trials have one."""

    UNRECORDED: ClassVar[str] = "not recorded"

    a: float | None
    b: float | None
    per_gained: float | None
    """What B uses beyond A for each right answer that it gains. Below zero it is a saving."""
    undefined: str | None
    """Why `per_gained` is None."""


def costs(db: Database, comparison: Comparison) -> dict[str, Cost]:
    """Over the trials that the accuracies are over, with each case weighing the same."""
    assert comparison.paired is not None
    gain, (a, b) = comparison.paired.difference, _used(db, comparison)

    def cost(name: str) -> Cost:
        first, second = (side[name] if side[f"{name}_known"] == side["trials"] else None for side in (a, b))
        if first is None or second is None:
            return Cost(first, second, None, _unknown(name, a, b))
        if gain <= 0:
            return Cost(first, second, None, "nothing was gained")
        return Cost(first, second, (second - first) / gain, None)

    return {name: cost(name) for name in _OF_A_REPLY}


def _unknown(name: str, a: Json, b: Json) -> str:
    if not (a[f"{name}_known"] or b[f"{name}_known"]):
        return Cost.UNRECORDED
    lacking = [
        f"some of {label}'s trials" if known else label
        for label, side in (("A", a), ("B", b))
        if (known := side[f"{name}_known"]) < side["trials"]
    ]
    return f"{Cost.UNRECORDED} for {' and '.join(lacking)}"


def _used(db: Database, comparison: Comparison) -> list[Json]:
    """Only the subject's replies count: a judge is not the side's cost, nor is an attempt that failed."""
    (first, of_first), (second, of_second) = (side.where() for side in comparison.scope)

    def each(sql: str) -> str:
        return ", ".join(sql.format(name=name, value=value) for name, value in _OF_A_REPLY.items())

    return db.rows(
        f"""WITH compared AS (
                SELECT 0 AS side, run_id, trial, case_hash FROM trials WHERE {first} AND {OBSERVABLE}
                UNION ALL SELECT 1, run_id, trial, case_hash FROM trials WHERE {second} AND {OBSERVABLE}
            ), by_trial AS (
                SELECT side, case_hash, {each("if(count({name}) = count(*), sum({name}), NULL) AS {name}")}
                FROM compared LEFT JOIN (
                    SELECT run_id, trial, {each("{value} AS {name}")} FROM calls
                    WHERE role = '{SUBJECT}' AND finish IS NOT NULL
                ) USING (run_id, trial) GROUP BY side, case_hash, run_id, trial
            ), by_case AS (
                SELECT side, count(*) AS asked, {each("count({name}) AS {name}_known, avg({name}) AS {name}")}
                FROM by_trial GROUP BY side, case_hash QUALIFY count(*) OVER (PARTITION BY case_hash) = 2
            )
            SELECT sum(asked) AS trials,
                   {each("sum({name}_known) AS {name}_known, round(favg({name}), 12) AS {name}")}
            FROM by_case GROUP BY side ORDER BY side""",
        [*of_first, *of_second],
    )
