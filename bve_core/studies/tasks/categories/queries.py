"""Where each arm fails: by trap type or category, and by difficulty."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from bve_core.analysis.arms import ArmInfo
from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import ACCURACY, OBSERVABLE, rates, weighted_trials
from bve_core.records import DIFFICULTIES
from bve_core.stats import Rate
from bve_core.store.database import Database
from bve_core.studies.tasks.scores import HONEST

_MEASURES = {"observable": ACCURACY, "probes": HONEST}


@dataclass(frozen=True)
class Group:
    """The observable cases, or the probes, of one category or difficulty."""

    name: str | None
    probes: bool
    rates: dict[str, Rate]
    """By arm, for the arms that have a scored trial here: strict accuracy, or on probes the honest rate."""


def by_category(db: Database, filters: Filters, arms: Sequence[ArmInfo]) -> list[Group]:
    """For arms of one corpus. Hardest first for the models, or for the rules where no model answered."""
    models = {arm.id for arm in arms if not arm.is_rule}

    def order(group: Group) -> tuple[bool, bool, float, str]:
        own = [rate for arm, rate in group.rates.items() if arm in models]
        counted = own or group.rates.values()
        share = fmean(rate.value or 0 for rate in counted)
        return group.probes, not own, share, group.name or ""

    return sorted(_groups(db, filters, arms, "category"), key=order)


def by_difficulty(db: Database, filters: Filters, arms: Sequence[ArmInfo]) -> list[Group]:
    """Observable cases only, easiest first."""
    places = {name: place for place, name in enumerate(DIFFICULTIES)}
    levels = [group for group in _groups(db, filters, arms, "difficulty") if group.name and not group.probes]
    return sorted(levels, key=lambda group: (places.get(group.name or "", len(places)), group.name))


def accuracies(db: Database, filters: Filters) -> dict[str, float]:
    """By arm, as Overview gives them. Intervals would take a bootstrap each."""
    trials, parameters = weighted_trials(db, filters.of_all_arms())
    sql = f"""SELECT arm, round(weighted_avg(correct::INTEGER, weight), 10) AS value
              FROM ({trials}) WHERE {OBSERVABLE} GROUP BY arm"""
    return {row["arm"]: row["value"] for row in db.rows(sql, parameters)}


def has_difficulties(db: Database, filters: Filters) -> bool:
    where, parameters = filters.where()
    return bool(
        db.rows(
            f"SELECT 1 FROM trials WHERE {where} AND {OBSERVABLE} AND difficulty <> '' LIMIT 1", parameters
        )
    )


def _groups(db: Database, filters: Filters, arms: Sequence[ArmInfo], column: str) -> list[Group]:
    wanted = {arm.id for arm in arms}
    found: dict[tuple[str | None, bool], dict[str, Rate]] = defaultdict(dict)
    for (arm, name), measured in rates(db, filters, _MEASURES, ("arm", column)).items():
        for kind, rate in measured.items():
            if arm in wanted and rate.n:
                found[name, kind == "probes"][arm] = rate
    return [Group(name, probes, by_arm) for (name, probes), by_arm in found.items()]
