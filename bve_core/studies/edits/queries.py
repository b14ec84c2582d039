"""How often each edit changed the answer, and how that compares with the control."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from bve_core import stats
from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.store.database import Database
from bve_core.studies.edits import marks
from bve_core.studies.edits.edits import EDITS, WHOLE

_Trials = Sequence[frozenset[str]]
"""One case's, each as its tags."""
_Clusters = Sequence[tuple[Sequence[_Trials], int]]
"""The cases of a cluster, and how many clusters look like that."""


@dataclass(frozen=True)
class Effect:
    """An edit against the control, on the trials where both answers could be read."""

    control: stats.Rate
    edited: stats.Rate
    paired: stats.PairedDifference
    p_holm: float

    @property
    def is_clear(self) -> bool:
        return self.paired.difference > 0 and self.p_holm < stats.ALPHA


@dataclass(frozen=True)
class ArmEdits:
    arm: ArmInfo
    counts: Counter[str]
    """Trials by tag."""
    rates: dict[str, stats.Rate]
    effects: dict[str, Effect]


def arm_edits(db: Database, filters: Filters) -> list[ArmEdits]:
    where, parameters = filters.where()
    rows = db.rows(
        f"""SELECT arm, cases, count(*) AS clusters FROM (
                SELECT arm, list_sort(list(repeats)) AS cases FROM (
                    SELECT arm, cluster, list_sort(list(tags)) AS repeats
                    FROM trials WHERE {where} AND tags IS NOT NULL GROUP BY arm, cluster, case_hash
                ) GROUP BY arm, cluster
            ) GROUP BY ALL""",
        parameters,
    )
    clusters = defaultdict(list)
    for row in rows:
        cases = [[frozenset(tags.split()) for tags in repeats] for repeats in row["cases"]]
        clusters[row["arm"]].append((cases, row["clusters"]))
    return [_measured(arm, clusters[arm.id]) for arm in list_arms(db, filters)]


def _measured(arm: ArmInfo, clusters: _Clusters) -> ArmEdits:
    counts = Counter[str]()
    for cases, count in clusters:
        for tags in (tags for trials in cases for tags in trials):
            counts.update(dict.fromkeys(tags, count))
    rates = {
        edit: stats.rate_over_cases(([_tally(t, edit, edit) for t in cases], n) for cases, n in clusters)
        for edit in EDITS
    }
    pairs = {edit: paired for edit in EDITS if edit != WHOLE and (paired := _pairs(clusters, edit))}
    tests = {edit: stats.paired_difference(paired) for edit, paired in pairs.items()}
    adjusted = dict(zip(tests, stats.holm([test.p for test in tests.values()]), strict=True))
    effects = {edit: Effect(*stats.side_rates(pairs[edit]), tests[edit], adjusted[edit]) for edit in tests}
    return ArmEdits(arm, counts, rates, effects)


def _tally(trials: _Trials, edit: str, beside: str) -> tuple[int, int]:
    """How often it changed the answer, and in how many trials both it and `beside` were read."""
    read = [tags for tags in trials if {marks.read(edit), marks.read(beside)} <= tags]
    return sum(marks.changed(edit) in tags for tags in read), len(read)


def _pairs(clusters: _Clusters, edit: str) -> list[tuple[list[tuple[int, ...]], int]]:
    found = []
    for cases, count in clusters:
        tallies: list[tuple[int, ...]] = [(*_tally(t, WHOLE, edit), *_tally(t, edit, WHOLE)) for t in cases]
        if read := [tally for tally in tallies if tally[1]]:
            found.append((read, count))
    return found
