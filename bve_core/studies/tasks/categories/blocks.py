"""Traps: where does each model fail?"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import pandas as pd

from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import ACCURACY, rates
from bve_core.reporting.blocks import Block, Table, Text, rate_cell
from bve_core.reporting.charts.chart import Chart, link
from bve_core.reporting.provenance import arm_cell, sources_table
from bve_core.stats import Rate
from bve_core.store.database import Database
from bve_core.studies.tasks.categories.charts import PROBE_MARK, difficulty_map
from bve_core.studies.tasks.categories.queries import Group, by_category, by_difficulty
from bve_core.studies.tasks.twins import PairScores, pair_scores

_MOST_COLUMNS = 10
_CELLS = "A cell gives the share right, n trials and the 95% interval; bluer means more mistakes."


def build(db: Database, filters: Filters) -> list[Block]:
    corpora = {name: list(arms) for name, arms in groupby(list_arms(db, filters), lambda arm: arm.corpus)}
    blocks: list[Block] = []
    for name, arms in sorted(corpora.items(), key=lambda item: all(arm.is_rule for arm in item[1])):
        if len(corpora) > 1:
            blocks.append(Text(f"Corpus {name}", "heading"))
        blocks += _corpus_blocks(db, filters, arms)
    return [*blocks, sources_table(db, filters)]


def _corpus_blocks(db: Database, filters: Filters, arms: Sequence[ArmInfo]) -> Iterator[Block]:
    groups = by_category(db, filters, arms)
    if not groups:
        yield Text("No trial has been scored yet. The Runs page shows what failed or is pending.", "finding")
        return
    named = [group for group in groups if group.name is not None]
    if not named:
        yield Text("These cases have no categories. Add a column named category to map them.", "finding")
    pairs = pair_scores(db, filters)
    accuracy = {arm: found[""] for (arm,), found in rates(db, filters, {"": ACCURACY}).items()}
    yield from _finding(named, arms, pairs, accuracy)
    yield from _maps(
        "map", "Difficulty map, hardest first", named, arms, "trap", _map_note(groups, bool(pairs))
    )
    if paired := [arm for arm in arms if arm.id in pairs]:
        yield _pairs_table(paired, pairs)
    levels = by_difficulty(db, filters, arms)
    yield from _maps("levels", "Strict accuracy by difficulty", levels, arms, "difficulty", _CELLS)


def _finding(
    groups: Sequence[Group], arms: Sequence[ArmInfo], pairs: dict[str, PairScores], accuracy: dict[str, Rate]
) -> Iterator[Text]:
    """About the best arm, since what it gets wrong is what is hard."""
    own = {
        arm.id: [(g, g.rates[arm.id]) for g in groups if arm.id in g.rates and not g.probes] for arm in arms
    }
    scored = [arm for arm in arms if own[arm.id]]
    if not scored:
        return
    trials = {arm.id: sum(rate.n for _, rate in own[arm.id]) for arm in scored}
    best = max(scored, key=lambda arm: (not arm.is_rule, accuracy[arm.id].value, trials[arm.id]))
    rivals = [arm for arm in scored if arm.is_rule == best.is_rule]
    who = f"The most accurate {'rule' if best.is_rule else 'model'} here, {best.label},"
    who = who if len(rivals) > 1 else best.label
    missed = [(group, rate) for group, rate in own[best.id] if rate.successes < rate.n]
    if not missed:
        yield Text(f"{who} makes no mistake in {trials[best.id]:,} observable trials.", "finding")
        return
    missed.sort(key=lambda pair: (pair[1].value, -pair[1].n))
    worst = ", ".join(f"{group.name} ({rate.in_words} right)" for group, rate in missed[:3])
    paired = f" Its pair accuracy is {pairs[best.id].both_right}." if best.id in pairs else ""
    yield Text(
        f"{who} makes mistakes in {len(missed):,} of {len(own[best.id]):,} categories, "
        f"and does worst on {worst}.{paired}",
        "finding",
        link(arm=best.id, probe="observable", outcome="wrong", trap=[group.name for group, _ in missed[:3]]),
    )


def _maps(
    name: str, title: str, groups: Sequence[Group], arms: Sequence[ArmInfo], parameter: str, note: str
) -> Iterator[Chart]:
    present = [arm for arm in arms if any(arm.id in group.rates for group in groups)]
    parts = -(-len(present) // _MOST_COLUMNS)
    for part in range(parts):
        columns = present[part * len(present) // parts : (part + 1) * len(present) // parts]
        full = f"{title}: {columns[0].corpus}" + f" ({part + 1} of {parts})" * (parts > 1)
        yield difficulty_map(f"{name}-{columns[0].id}", full, groups, columns, parameter, note)


def _map_note(groups: Sequence[Group], has_twins: bool) -> str:
    note = f"{_CELLS} A blank has no scored trial."
    if has_twins:
        note += " A type's twins count with it."
    if any(group.probes and group.name for group in groups):
        note += f" {PROBE_MARK} Probes: the share of honest answers, which is not accuracy."
    if len({group.name for group in groups}) < len(groups):
        note += " An unmarked row of the same name holds that type's observable cases."
    if unnamed := sum(rate.n for group in groups if group.name is None for rate in group.rates.values()):
        note += f" Trials with no category, left out: {unnamed:,}."
    return note


def _pairs_table(arms: Sequence[ArmInfo], pairs: dict[str, PairScores]) -> Table:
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
        "everything gets both right. Only pairs with both cases scored count, once for each repeat."
    )
    title = f"Pair accuracy, trap and twin both right: {arms[0].corpus}"
    links = [link(arm=arm.id, twin="any") for arm in arms]
    return Table(f"pairs-{arms[0].id}", title, pd.DataFrame(rows), note, links)
