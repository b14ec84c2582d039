"""The rows of `bve compare --json`, which the Python API returns too."""

from collections.abc import Sequence
from dataclasses import asdict

from bve_core.analysis.compare import Comparison, as_json, compare_by_category
from bve_core.analysis.costs import costs
from bve_core.analysis.filters import Filters
from bve_core.analysis.ranking import Standing, rank_arms
from bve_core.analysis.tallies import tally_arms
from bve_core.errors import InputError
from bve_core.records import Json
from bve_core.reporting.ranking import ties_cell
from bve_core.store.database import Database

NOTHING_TO_RANK = "Nothing to rank: it takes two models or modes with scored trials on one corpus."


def comparison_rows(db: Database, tested: Sequence[Comparison], by: str | None = None) -> list[Json]:
    if by:
        parts = (part for _, found in broken_down(db, tested, by) for part in found.items())
        return [{"category": name} | as_json(part) for name, part in parts]
    return [
        as_json(c) | {"cost": {name: asdict(cost) for name, cost in costs(db, c).items()}} for c in tested
    ]


def broken_down(
    db: Database, tested: Sequence[Comparison], by: str
) -> list[tuple[Comparison, dict[str, Comparison]]]:
    """Each comparison whose cases have categories, with its parts."""
    if by != "category":
        raise InputError(f"A comparison can be broken down by category, not by {by!r}.")
    found = [(c, parts) for c in tested if (parts := compare_by_category(db, c.a, c.b))]
    if tested and not found:
        raise InputError("The compared cases have no category. It is the category column of their table.")
    return found


def ranking_rows(db: Database, filters: Filters) -> list[Json]:
    ranked = [row for row in rank_arms(db, filters, tally_arms(db, filters)) if row.ranks]
    return [_ranking_row(row, ranked) for row in ranked]


def _ranking_row(row: Standing, ranked: Sequence[Standing]) -> Json:
    assert row.ranks is not None
    return {
        "corpus": row.arm.corpus,
        **_who(row),
        "n": row.rate.n,
        "accuracy": row.rate.value,
        "ci_low": row.rate.low,
        "ci_high": row.rate.high,
        "rank_best": row.ranks[0],
        "rank_worst": row.ranks[1],
        "ties": ties_cell(row).split(),
        "beats": [_who(other) for other in ranked if other.arm.id in row.beats],
    }


def _who(row: Standing) -> Json:
    return {"model": row.arm.model, "mode": row.arm.mode, "variant": row.arm.variant}
