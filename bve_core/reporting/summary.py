"""What `bve report` prints, as JSON and in brief."""

from collections.abc import Sequence

from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.ranking import Standing
from bve_core.analysis.rates import ACCURACY, rates
from bve_core.records import Json
from bve_core.registry import get_report
from bve_core.reporting.ranking import rank_cell, ties_cell
from bve_core.store.database import Database


def report(db: Database, filters: Filters) -> list[Json]:
    figures = get_report(filters.study).figures(db, filters)
    listed = {arm: rows if isinstance(rows, list) else [rows] for arm, rows in figures.items()}
    return [_heading(arm) | row for arm in list_arms(db, filters) for row in listed.get(arm.id, [{}])]


def _heading(arm: ArmInfo) -> Json:
    return {
        "corpus": arm.corpus,
        "model": arm.model,
        "server": arm.server,
        "mode": arm.mode,
        "mode_hash": arm.mode_hash,
        "settings": arm.settings,
        "prompt_recorded": arm.prompt_recorded,
        "planned": arm.planned,
        **{str(status): count for status, count in arm.counts.items()},
    }


def summary_rows(db: Database, filters: Filters, standings: Sequence[Standing]) -> list[dict[str, str]]:
    """The report in brief, for a terminal. Without `standings`, the rows have no ranks."""
    if not standings:
        accuracy = rates(db, filters, {"right": ACCURACY})
        standings = [Standing(arm, accuracy[arm.id,]["right"]) for arm in list_arms(db, filters)]
    ranked, tied = any(row.ranks for row in standings), any(row.ties for row in standings)
    return [
        {
            "Corpus": row.arm.corpus,
            "Model": row.arm.model,
            "Mode": f"{row.arm.mode} ({row.arm.variant})" if row.arm.variant else row.arm.mode,
            "Trials": row.arm.counts_text,
            get_report(filters.study).right_title: str(row.rate),
        }
        | ({"Rank": str(rank_cell(row))} if ranked else {})
        | ({"Ties": ties_cell(row)} if tied else {})
        for row in standings
    ]
