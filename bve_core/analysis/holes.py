"""Arms that lack too many answers to be set beside the others."""

from collections.abc import Sequence

from bve_core.analysis.arms import ArmInfo
from bve_core.analysis.filters import Filters
from bve_core.store.database import Database

LARGE_HOLE = 0.2


def holes(db: Database, filters: Filters, arms: Sequence[ArmInfo]) -> dict[str, str]:
    """What is missing, by arm, where that is over a fifth of its trials or of its corpus's tasks."""
    where, parameters = filters.where()
    rows = db.rows(
        f"""SELECT corpus, arm, count(DISTINCT case_id) AS planned,
                   count(DISTINCT case_id) FILTER (status = 'answered') AS answered
            FROM trials WHERE {where} GROUP BY GROUPING SETS ((corpus), (corpus, arm))""",
        parameters,
    )
    tasks = {row["corpus"]: row["planned"] for row in rows if row["arm"] is None}
    answered = {row["arm"]: row["answered"] for row in rows}
    found = {}
    for arm in arms:
        lost = {status: count for status, count in arm.counts.items() if count and status != "answered"}
        missing, total = sum(lost.values()), tasks[arm.corpus]
        if missing / arm.planned > LARGE_HOLE:
            reasons = ", ".join(f"{count:,} {status}" for status, count in lost.items())
            found[arm.id] = f"no answer in {missing:,} of {arm.planned:,} planned trials ({reasons})"
        elif (total - answered[arm.id]) / total > LARGE_HOLE:
            found[arm.id] = f"answers to only {answered[arm.id]:,} of the {total:,} tasks shown here"
    return found
