"""The objects that `bve report --json` prints."""

from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import ACCURACY, rates
from bve_core.records import Json
from bve_core.registry import get_report
from bve_core.store.database import Database


def report(db: Database, filters: Filters) -> list[Json]:
    figures = get_report(filters.study).figures(db, filters)
    return [_heading(arm) | figures.get(arm.id, {}) for arm in list_arms(db, filters)]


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


def summary_rows(db: Database, filters: Filters) -> list[dict[str, str]]:
    """The report in brief, for a terminal."""
    accuracy = rates(db, filters, {"right": ACCURACY})
    return [
        {
            "Corpus": arm.corpus,
            "Model": arm.model,
            "Mode": f"{arm.mode} ({arm.variant})" if arm.variant else arm.mode,
            "Trials": arm.counts_text,
            get_report(filters.study).right_title: str(accuracy[arm.id,]["right"]),
        }
        for arm in list_arms(db, filters)
    ]
