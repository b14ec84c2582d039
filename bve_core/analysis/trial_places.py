"""Where a trial stands in a list. Rows are found by their keys, so that a late sheet is cheap too."""

from dataclasses import dataclass

from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import PAGE_SIZE, TrialQuery, count_trials, trial_id
from bve_core.records import Json
from bve_core.store.database import Database


@dataclass(frozen=True)
class Place:
    total: int
    before: int
    """How many of the listed trials come before it."""
    is_listed: bool
    sheet: list[Json]
    """The rows of `trials` that are shown with it."""
    previous: Json | None
    following: Json | None
    above_sheet: Json | None
    below_sheet: Json | None


def place_of(
    db: Database,
    filters: Filters,
    query: TrialQuery,
    trial: Json | None,
    order: str | None = None,
    columns: str = "*",
) -> Place:
    """Of this row of `trials`, which need not be listed, or else of the first that is."""
    where, parameters = query.where(filters)
    order, total = order or query.order, count_trials(db, filters, query)

    def beside(row: Json, sign: str, select: str, ending: str = "") -> list[Json]:
        [key] = db.rows(
            f"SELECT row({order}) AS parts FROM trials WHERE run_id = ? AND trial = ?",
            [row["run_id"], row["trial"]],
        )
        compared = f"row({order}) {sign} row({', '.join('?' * len(key['parts']))})"
        sql = f"SELECT {select} FROM trials WHERE {where} AND {compared} {ending}"
        return db.rows(sql, [*parameters, *key["parts"]])

    ascending = f"ORDER BY {order} LIMIT {PAGE_SIZE + 1}"
    # Sorting whole rows takes twice as long.
    first = f"SELECT rowid FROM trials WHERE {where} {ascending}"
    rows = db.rows(f"SELECT {columns} FROM trials WHERE rowid IN ({first}) {ascending}", parameters)
    above, ids = None, [*map(trial_id, rows[:PAGE_SIZE])]
    if trial is None or trial_id(trial) in ids:
        before = ids.index(trial_id(trial)) if trial else 0
    else:
        before = beside(trial, "<", "count(*) AS n")[0]["n"]
    start = min(before, max(0, total - 1)) // PAGE_SIZE * PAGE_SIZE
    if trial and start:
        above = beside(trial, "<", columns, f"ORDER BY row({order}) DESC LIMIT {before - start + 1}")[-1]
        rows = beside(above, ">", columns, ascending)

    around: dict[int, Json | None] = dict(enumerate([above, *rows], start - 1))
    found = around.get(before)
    is_listed = found is not None and (trial is None or trial_id(found) == trial_id(trial))
    return Place(
        total,
        before,
        is_listed,
        rows[:PAGE_SIZE],
        around.get(before - 1),
        around.get(before + is_listed),
        above,
        around.get(start + PAGE_SIZE),
    )
