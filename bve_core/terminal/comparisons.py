"""Comparisons and rankings as text, on standard output."""

import shlex
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

import typer

from bve_core.analysis.choosing import choose_comparisons
from bve_core.analysis.compare import Comparison, over_tasks
from bve_core.analysis.costs import costs
from bve_core.analysis.filters import Filters, select
from bve_core.analysis.ranking import rank_arms
from bve_core.analysis.tallies import tally_arms
from bve_core.errors import InputError
from bve_core.records import Run
from bve_core.registry import DEFAULT_STUDY, get_report
from bve_core.reporting import breakdown
from bve_core.reporting.blocks import Table
from bve_core.reporting.compare import wording_of
from bve_core.reporting.comparison_rows import broken_down
from bve_core.reporting.costs import NO_USAGE, costs_table, is_recorded
from bve_core.reporting.findings import method_note, points, settings_note
from bve_core.reporting.headlines import lead, says_most
from bve_core.reporting.ranking import RANKS_NOTE, winner_finding
from bve_core.reporting.summary import summary_rows
from bve_core.store.database import Database
from bve_core.terminal.console import print_table, printable, styled

_WIDTH, _PLOT_WIDTH, _LABEL_WIDTH = 80, 45, 32
_MOST_TASKS_IN_FULL = 2


def print_comparisons(db: Database, tested: Sequence[Comparison], by: str | None = None) -> None:
    if by:
        for comparison, parts in broken_down(db, tested, by):
            _print_finding(comparison)
            _print_breakdown(breakdown.by_category(comparison, parts))
        return
    tasks = over_tasks(tested)
    for comparison in sorted(tested, key=says_most):
        in_table = len(tasks) > _MOST_TASKS_IN_FULL and comparison in tasks
        if not in_table or comparison.explained_by or comparison.chosen or settings_note(comparison):
            _print_finding(comparison)
    if tasks:
        _print_breakdown(breakdown.by_task(tasks))
    recorded = [(c, found) for c in tested if is_recorded(found := costs(db, c))]
    for comparison, found in recorded:
        _print_table(costs_table(comparison, found, wording_of(comparison)))
    if len(recorded) < len(tested):
        typer.echo(f"For the others: {NO_USAGE.lower()}" if recorded else NO_USAGE)


def print_findings_of(run: Run) -> None:
    """What a finished run says of its modes. Like all that a run prints, it goes to standard error."""
    with suppress(InputError):
        db = Database()
        filters = select(db, run.corpus.study, runs=[run.id])
        tested = [c for c in choose_comparisons(db, filters, models_by_default=False) if c.paired]
        for comparison in sorted(tested, key=says_most):
            typer.echo(f"\n{styled(lead(comparison, wording_of(comparison)))}", err=True)
        if tested:
            study = ["--study", run.corpus.study] * (run.corpus.study != DEFAULT_STUDY)
            command = shlex.join(["bve", "compare", *study, "--run", run.name])
            typer.echo(printable(f"\nIn full: {command}"), err=True)


def print_lead_of(run: Run) -> None:
    """For a study whose finding lies within each row."""
    with suppress(InputError):
        db, study = Database(), run.corpus.study
        for found in get_report(study).lead(db, select(db, study, runs=[run.id])).findings:
            typer.echo(f"\n{styled(found.text)}", err=True)


def print_ranking(db: Database, filters: Filters) -> None:
    tallies = tally_arms(db, filters)
    ranked = [row for row in rank_arms(db, filters, tallies) if row.ranks]
    for _, group in groupby(ranked, lambda row: row.arm.corpus):
        standings = list(group)
        typer.echo(styled(winner_finding(standings, filters, tallies)[1].text))
        rows = summary_rows(db, filters, standings)
        columns = [name for name in rows[0] if name not in ("Corpus", "Trials")]
        print_table(columns, [[printable(row[name]) for name in columns] for row in rows])
    if ranked:
        typer.echo(textwrap.fill(f"{RANKS_NOTE} For one pair in full, give --a and --b.", _WIDTH))


def _print_finding(comparison: Comparison) -> None:
    wording = wording_of(comparison)
    typer.echo(styled(f"{lead(comparison, wording)}\n{method_note(comparison, wording)}") + "\n")


def _print_table(table: Table) -> None:
    typer.echo(printable(table.title))
    print_table(
        list(map(printable, table.frame.columns)), [list(map(printable, row)) for row in table.frame.values]
    )
    typer.echo(f"{textwrap.fill(table.note, _WIDTH)}\n")


def _print_breakdown(found: breakdown.Breakdown) -> None:
    typer.echo(f"{styled(found.finding)}\n")
    _print_table(found.table)
    if found.chart is None:
        return
    data = found.chart.data
    lowest, highest = min(0, data["low"].min()), max(0, data["high"].max())

    def place(change: float) -> int:
        return round((change - lowest) / (highest - lowest) * (_PLOT_WIDTH - 1))

    lines = [textwrap.wrap(printable(label), _LABEL_WIDTH) or [""] for label in data["label"]]
    indent = max(len(line) for label in lines for line in label) + 2
    for (first, *rest), (low, change, high) in zip(
        lines, data[["low", "difference", "high"]].values, strict=True
    ):
        marks = dict.fromkeys(range(place(low), place(high) + 1), "-") | {place(0): "|", place(change): "o"}
        bar = "".join(marks.get(column, " ") for column in range(_PLOT_WIDTH))
        typer.echo("\n".join([f"{first:<{indent}}{bar}".rstrip(), *rest]))
    left, right = points(lowest), points(highest)
    typer.echo(f"{'':<{indent}}{left}{right:>{_PLOT_WIDTH - len(left)}}")
    typer.echo("o is the change in points, --- its 95% interval, and | no change.\n")
