"""Who did best on each corpus, and which rows cannot be told apart."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from bve_core import stats
from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.compare import rerun_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.tallies import Tally, shared_clusters
from bve_core.store.database import Database


@dataclass(frozen=True)
class Standing:
    arm: ArmInfo
    rate: stats.Rate
    ranks: tuple[int, int] | None = None
    """The best and the worst place that the tests leave open. None for a row that has no rival or rank."""
    beats: frozenset[str] = frozenset()
    """The arms that are clearly worse."""
    ties: tuple[int, ...] = ()
    """Its groups, numbered through all corpora. No two rows of a group can be told apart, which is also so
    where they share no case."""


def rank_arms(db: Database, filters: Filters, tallies: Mapping[str, Tally]) -> list[Standing]:
    """By accuracy. `tallies` are those of `tally_arms`."""
    arms = list_arms(db, filters)
    rates = {arm.id: stats.side_rates(shared_clusters(tallies[arm.id], tallies[arm.id]))[0] for arm in arms}
    return standings(arms, rates, tallies, rerun_arms(db, filters))


def standings(
    arms: Sequence[ArmInfo],
    rates: Mapping[str, stats.Rate],
    tallies: Mapping[str, Tally],
    unranked: Collection[str] = (),
) -> list[Standing]:
    """By corpus, the best first and rules last. Only models are ranked, and only within their corpus.

    Every pair gets the paired test of a comparison, and Holm runs over the pairs of all corpora. That family
    holds each family of modes, so a ranking never tells apart what a finding does not.
    """
    corpora = defaultdict(list)
    for arm in sorted(arms, key=lambda arm: (arm.corpus, arm.is_rule, -(rates[arm.id].value or 0))):
        corpora[arm.corpus].append(arm)
    fields = {
        corpus: [arm.id for arm in own if rates[arm.id].n and not arm.is_rule and arm.id not in unranked]
        for corpus, own in corpora.items()
    }
    beats = _clear_wins([pair for field in fields.values() for pair in combinations(field, 2)], tallies)
    rows = []
    groups: list[set[str]] = []
    for corpus, own in corpora.items():
        field = fields[corpus] if len(fields[corpus]) > 1 else []
        ranks = {x: (1 + sum(x in beats[y] for y in field), len(field) - len(beats[x])) for x in field}
        field.sort(key=ranks.__getitem__)
        groups += _tied_groups(field, beats)
        for arm in sorted(own, key=lambda arm: (arm.id not in ranks, ranks.get(arm.id, ()))):
            ties = tuple(number for number, group in enumerate(groups) if arm.id in group)
            rows.append(Standing(arm, rates[arm.id], ranks.get(arm.id), frozenset(beats[arm.id]), ties))
    return rows


def _clear_wins(pairs: Sequence[tuple[str, str]], tallies: Mapping[str, Tally]) -> dict[str, set[str]]:
    tested = {
        (x, y): stats.paired_difference(shared)
        for x, y in pairs
        if (shared := shared_clusters(tallies[x], tallies[y]))
    }
    beats = defaultdict(set)
    adjusted = stats.holm([paired.p for paired in tested.values()])
    for ((x, y), paired), p in zip(tested.items(), adjusted, strict=True):
        if p < stats.ALPHA:
            winner, loser = (y, x) if paired.difference > 0 else (x, y)
            beats[winner].add(loser)
    return beats


def _tied_groups(field: Sequence[str], beats: Mapping[str, set[str]]) -> list[set[str]]:
    """Two arms share a group exactly when neither beats the other."""

    def tied(x: str, y: str) -> bool:
        return x not in beats[y] and y not in beats[x]

    groups: list[set[str]] = []
    for x, y in combinations(field, 2):
        if tied(x, y) and not any({x, y} <= group for group in groups):
            group = {x, y}
            for other in field:
                if all(tied(other, member) for member in group):
                    group.add(other)
            groups.append(group)
    return groups
