"""What a run shows on the terminal. All of it goes to standard error."""

import math
import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from bve_core.analysis.arms import planned_text
from bve_core.errors import InputError
from bve_core.importers.base import is_foreign
from bve_core.money import dollars
from bve_core.providers.access import Access
from bve_core.records import CorpusInfo, Run
from bve_core.registry import DEFAULT_STUDY, lineage
from bve_core.reporting.reading import rules_text, unreadable_warnings
from bve_core.runner.estimate import Estimate
from bve_core.runner.execute import Observer
from bve_core.runner.state import RunState
from bve_core.store.database import Database
from bve_core.store.journal import Journal

_SECONDS_BETWEEN_NOTICES = 55
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def confirm_cost(estimate: Estimate, *, yes: bool) -> None:
    console.print(str(estimate))
    if yes or not estimate.may_cost:
        return
    if not sys.stdin.isatty():
        raise InputError("This run can cost money and there is no terminal to ask on. Add --yes to go ahead.")
    try:
        agreed = typer.confirm("Go ahead?", err=True)
    except typer.Abort:
        raise typer.Exit(130) from None
    if not agreed:
        console.print("Nothing was run.")
        raise typer.Exit(0)


@contextmanager
def progress_bar() -> Iterator[Observer]:
    columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), TextColumn("{task.description}"))
    silence_column = TextColumn("{task.fields[silence]}")
    bar = Progress(
        *columns, silence_column, console=console, refresh_per_second=4, disable=not console.is_terminal
    )
    task, last_notice = bar.add_task("", silence=""), -math.inf

    def start(done: int, planned: int) -> None:
        bar.update(task, completed=done, total=planned)
        bar.start()

    def step(state: RunState) -> None:
        bar.update(task, advance=1, description=dollars(state.spent) if state.spent else "")

    def silence(text: str) -> None:
        nonlocal last_notice
        bar.update(task, silence=text)
        if text and not console.is_terminal and time.monotonic() - last_notice > _SECONDS_BETWEEN_NOTICES:
            console.print(text)
            last_notice = time.monotonic()

    try:
        yield Observer(start, step, lambda text: console.print(f"Warning: {text}"), console.print, silence)
    except KeyboardInterrupt:
        console.print(
            "Interrupted. Finished trials are kept. Resume a run by its --name, or import the file again."
        )
        raise typer.Exit(130) from None
    finally:
        if console.is_terminal:
            bar.stop()


def print_kind(corpus: CorpusInfo, opening: str = "") -> None:
    if DEFAULT_STUDY in lineage(corpus.study):
        console.print(printable(opening + rules_text(corpus)))


def print_reading(db: Database) -> None:
    """For a folder that holds nothing but the files that were just read."""
    runs = [journal.run for journal in db.results.own_journals()]
    corpora = {run.corpus.name: run.corpus for run in sorted(runs, key=lambda run: run.created)}
    named = {name: f"{name}: " * (len(corpora) > 1) for name in corpora}
    for name, corpus in corpora.items():
        print_kind(corpus, named[name])
    warnings = (named[run.corpus.name] + text for run in runs for text in unreadable_warnings(db, run))
    for warning in dict.fromkeys(warnings):
        console.print(f"Warning: {printable(warning)}")


def finish(journal: Journal, state: RunState, access: Access | None = None) -> None:
    """Says how the run ended, folds it into the database, and exits 1 if a trial failed."""
    counts, paid = state.counts(), journal.run.delivery != "import"
    calls = state.unpriced_calls * paid
    unpriced = f"{calls:,} call{'s' * (calls != 1)} of unknown cost" if calls else ""
    cost = " and ".join(filter(None, (dollars(state.spent) if state.spent else "", unpriced)))
    console.print(f"{journal.run.name}: {planned_text(counts)}." + (f" {cost}." if cost else ""))
    if left := state.open_count():
        step = _next_step(journal.run, access or Access()) + " --budget DOLLARS" * state.budget_reached
        console.print(f"{left:,} {'trial is' if left == 1 else 'trials are'} not finished. To go on: {step}")
    try:
        for warning in unreadable_warnings(Database(), journal.run):
            console.print(f"Warning: {printable(warning)}")
    except InputError as error:
        console.print(f"Warning: {error}")
    if counts["failed"]:
        raise typer.Exit(1)


def _next_step(run: Run, access: Access) -> str:
    if any(is_foreign(arm.mode) for arm in run.arms):
        return "import the file again once it has their replies"
    if run.delivery == "import":
        return shlex.join(["bve", "prompts", "--run", run.name])
    return shlex.join(["bve", "run", "--name", run.name, "--resume", *access.flags(run.called_models)])


def print_table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*map(str, row))
    Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 220).print(
        table
    )


def printable(text: str) -> str:
    """A model's text must not steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def styled(finding: str) -> str:
    """The plain words stand out from the statistics under them. A pipe gets no styles."""
    plain, *details = printable(finding).split("\n")
    return "\n".join([typer.style(plain, bold=True), *(typer.style(line, dim=True) for line in details)])
