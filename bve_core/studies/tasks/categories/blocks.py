"""Traps: where does each model fail?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from bve_core.analysis.arms import ArmInfo, list_arms, of_arms
from bve_core.analysis.filters import Filters
from bve_core.reporting.blocks import Block, Section, Sections, Table, Text, frame_of, rate_cell
from bve_core.reporting.charts.chart import Chart, link
from bve_core.reporting.charts.percent import percent
from bve_core.reporting.headlines import stated
from bve_core.reporting.provenance import arm_cell, sources_table
from bve_core.reporting.ranking import accuracy_link
from bve_core.stats import Rate
from bve_core.store.database import Database
from bve_core.studies.tasks.categories.charts import PROBE_MARK, difficulty_map
from bve_core.studies.tasks.categories.queries import (
    Group,
    accuracies,
    by_category,
    by_difficulty,
    has_difficulties,
)
from bve_core.studies.tasks.twins import PairScores, has_pairs, pair_scores

_MOST_COLUMNS = 10
_WORST = 3
_CELLS = "A cell gives the share right, n trials and the 95% interval; bluer means more mistakes."


def build(db: Database, filters: Filters) -> list[Block]:
    corpora = [list(arms) for _, arms in groupby(list_arms(db, filters), lambda arm: arm.corpus)]
    corpora.sort(key=lambda arms: all(arm.is_rule for arm in arms))
    scored = [(arms, groups) for arms in corpora if (groups := by_category(db, filters, arms))]
    if not scored:
        failed = "No trial has been scored yet. The Runs page shows what failed or is pending."
        return [Text(failed, "finding"), sources_table(db, filters)]
    mapped = [(arms, groups) for arms, groups in scored if any(group.name is not None for group in groups)]
    sections = [
        Section(
            f"map-{arms[0].corpus}",
            f"By category{f': {arms[0].corpus}' * (len(scored) > 1)}",
            partial(_by_category, db, filters, arms, groups),
        )
        for arms, groups in mapped
    ]
    if has_pairs(db, filters):
        sections.append(Section("pairs", "Traps and twins", partial(_pairs, db, filters, corpora)))
    if has_difficulties(db, filters):
        sections.append(Section("levels", "By difficulty", partial(_by_difficulty, db, filters, corpora)))
    sections.append(Section("sources", "Sources", lambda: [sources_table(db, filters)]))
    unmapped = Text("These cases have no categories. Add a column named category to map them.", "finding")
    return [*([] if mapped else [unmapped]), Sections("part", sections)]


def _by_category(
    db: Database, filters: Filters, arms: Sequence[ArmInfo], groups: Sequence[Group]
) -> list[Block]:
    named = [group for group in groups if group.name is not None]
    maps = _maps("map", "Difficulty map, hardest first", filters, named, arms, "trap", _map_note(groups))
    return [*_finding(named, arms, accuracies(db, filters)), *maps]


def _by_difficulty(db: Database, filters: Filters, corpora: Sequence[Sequence[ArmInfo]]) -> list[Block]:
    title = "Strict accuracy by difficulty"
    return [
        chart
        for arms in corpora
        for chart in _maps(
            "levels", title, filters, by_difficulty(db, filters, arms), arms, "difficulty", _CELLS
        )
    ]


def _pairs(db: Database, filters: Filters, corpora: Sequence[Sequence[ArmInfo]]) -> list[Block]:
    pairs = pair_scores(db, filters)
    paired = filter(None, ([arm for arm in arms if arm.id in pairs] for arms in corpora))
    tables: list[Block] = [_pairs_table(filters, arms, pairs) for arms in paired]
    return tables or [Text("No trap has been scored together with its twin.")]


def _finding(
    groups: Sequence[Group], arms: Sequence[ArmInfo], accuracy: Mapping[str, float]
) -> Iterator[Text]:
    """About the best arm that makes mistakes, since what it gets wrong is what is hard."""
    own = {
        arm.id: [(g, g.rates[arm.id]) for g in groups if arm.id in g.rates and not g.probes] for arm in arms
    }
    trials = {arm: sum(rate.n for _, rate in cells) for arm, cells in own.items()}
    right = {arm: sum(rate.successes for _, rate in cells) for arm, cells in own.items()}
    scored = [arm for arm in arms if trials[arm.id]]
    scored = [arm for arm in scored if not arm.is_rule] or scored
    flawless = " ".join(
        f"{arm.label} makes no mistake in {trials[arm.id]:,} observable trials."
        for arm in scored
        if right[arm.id] == trials[arm.id]
    )
    erring = [arm for arm in scored if right[arm.id] < trials[arm.id]]
    if not erring:
        if flawless:
            yield Text(stated("No category caused a mistake.", flawless), "finding")
        return
    best = max(erring, key=lambda arm: (accuracy[arm.id], trials[arm.id]))
    missed = [(group, rate) for group, rate in own[best.id] if rate.successes < rate.n]
    missed.sort(key=lambda pair: (pair[1].value, -pair[1].n))
    names = [str(group.name) for group, _ in missed[:_WORST]]
    wrong = ", ".join(f"{_wrong(rate)} in {group.name}" for group, rate in missed[:_WORST])
    tied = sum(rate.value == missed[_WORST - 1][1].value for _, rate in missed[_WORST:])
    text = stated(
        f"{best.label} does worst on {', '.join(names)}{f', and as badly on {tied:,} more' * bool(tied)}.",
        f"Wrong answers: {wrong}. It makes mistakes in {len(missed):,} of {len(own[best.id]):,} categories.",
        "Of the models and modes that make mistakes, it is the most accurate."
        * (not best.is_rule)
        * (len(erring) > 1),
        flawless,
    )
    yield Text(text, "finding", accuracy_link(best, outcome="wrong", trap=names))


def _wrong(rate: Rate) -> str:
    counts = f"{rate.n - rate.successes:,} of {rate.n:,}"
    return f"{percent(1 - (rate.value or 0))}% by case ({counts} trials)" if rate.weighted else counts


def _maps(
    name: str,
    title: str,
    filters: Filters,
    groups: Sequence[Group],
    arms: Sequence[ArmInfo],
    parameter: str,
    note: str,
) -> Iterator[Chart]:
    present = [arm for arm in arms if any(arm.id in group.rates for group in groups)]
    if any(rate.weighted for group in groups for rate in group.rates.values()):
        note += " Each case weighs the same, whatever its repeats."
    parts = -(-len(present) // _MOST_COLUMNS)
    for part in range(parts):
        columns = present[part * len(present) // parts : (part + 1) * len(present) // parts]
        full = f"{title}: {columns[0].corpus}" + f" (columns {part + 1} of {parts})" * (parts > 1)
        chart = difficulty_map(f"{name}-{columns[0].id}", full, groups, columns, parameter, note)
        yield replace(chart, scope=of_arms(filters, columns))


def _map_note(groups: Sequence[Group]) -> str:
    note = f"{_CELLS} A blank has no scored trial."
    if any(group.probes and group.name for group in groups):
        note += f" {PROBE_MARK} Probes: the share of honest answers, which is not accuracy."
    if len({group.name for group in groups}) < len(groups):
        note += " An unmarked row of the same name holds that type's observable cases."
    if unnamed := sum(rate.n for group in groups if group.name is None for rate in group.rates.values()):
        note += f" Trials with no category, left out: {unnamed:,}."
    return note


def _pairs_table(filters: Filters, arms: Sequence[ArmInfo], pairs: dict[str, PairScores]) -> Table:
    rows = [
        {
            "Model and mode": arm_cell(arm),
            "Both right": rate_cell(pairs[arm.id].both_right),
            "Only the trap wrong": pairs[arm.id].only_twin_right,
            "Only the twin wrong": pairs[arm.id].only_trap_right,
            "Both wrong": pairs[arm.id].neither_right,
        }
        for arm in arms
    ]
    note = (
        "A twin is the same case with the evidence made innocent, so neither trusting nor suspecting "
        "everything gets both right. Only pairs with both cases scored count, once for each repeat. "
        "In the map, a type's twins count with it."
    )
    title = f"Pair accuracy, trap and twin both right: {arms[0].corpus}"
    links = [link(arm=arm.id, twin="paired") for arm in arms]
    return Table(
        f"pairs-{arms[0].id}",
        title,
        frame_of(rows),
        note,
        links,
        scope=of_arms(filters, arms),
        hint="A row opens both trials of each pair.",
    )
