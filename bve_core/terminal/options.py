"""Options that several commands share."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bve_core.errors import InputError
from bve_core.registry import STUDIES

if TYPE_CHECKING:
    from bve_core.analysis.filters import Filters
    from bve_core.intake.files import ImportOptions
    from bve_core.store.database import Database
    from bve_core.study import AskedRules

STUDY_NAMES = f"One of {', '.join(STUDIES)}."
Study = Annotated[str, typer.Option("--study", help=STUDY_NAMES)]
Cases = Annotated[
    str | None,
    typer.Option(
        "--cases", help="A folder of cases, a table of your own, or a built-in corpus (default: quick)."
    ),
]
AnswerKind = Annotated[
    Literal["label", "choice", "number", "text"] | None,
    typer.Option("--answer", case_sensitive=False, help="The kind of answer (default: inferred)."),
]
Tolerance = Annotated[
    str | None, typer.Option("--tolerance", help="How far a number may be off, such as 0.01 or 1%.")
]
Extract = Annotated[
    str | None,
    typer.Option(
        "--extract",
        metavar="REGEX",
        help="Its last match, or that one's group, is the answer. ^ and $ match at each line.",
    ),
]
Columns = Annotated[
    list[str] | None, typer.Option("--map", metavar="ROLE=COLUMN", help="Such as reply=text. Repeatable.")
]
Scorer = Annotated[
    str | None,
    typer.Option("--scorer", help="Whose pass or fail counts, in a log with several (default: the first)."),
]
FileCases = Annotated[
    str | None, typer.Option("--cases", help="The cases, where a file does not hold its own.")
]
Limit = Annotated[int | None, typer.Option("--limit", min=1, help="Take only the first cases, by id.")]
Name = Annotated[str | None, typer.Option("--name", help="A name for the run.")]
Note = Annotated[
    str | None, typer.Option("--note", help="How the answers were obtained; shown with the results.")
]
Judge = Annotated[str | None, typer.Option("--judge", help="The model that judges, in a study that has one.")]
_EACH = "Once, or once for each model."
BaseUrl = Annotated[
    list[str] | None,
    typer.Option("--base-url", help=f"An address, or a name under endpoints in bve.toml. {_EACH}"),
]
KeyEnv = Annotated[
    list[str] | None, typer.Option("--key-env", help=f"The variable that holds that server's key. {_EACH}")
]
Timeout = Annotated[
    float | None, typer.Option("--timeout", help="Seconds for one whole call (default: 900).")
]
Concurrency = Annotated[
    list[int] | None,
    typer.Option("--concurrency", min=1, max=1024, help=f"Calls at once to a server (default: 8). {_EACH}"),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Skip the cost question.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
_SIDE = "The side to measure against: MODE, MODEL or MODEL:MODE, with @RUN for a single run."
SideA = Annotated[str | None, typer.Option("--a", help=_SIDE)]
SideB = Annotated[str | None, typer.Option("--b", help="The side to measure, named as for --a.")]

CorpusFilter = Annotated[list[str] | None, typer.Option("--corpus", help="Only this corpus.")]
ModelFilter = Annotated[list[str] | None, typer.Option("--model", help="Only this model.")]
ModeFilter = Annotated[list[str] | None, typer.Option("--mode", help="Only this mode.")]
TrapFilter = Annotated[list[str] | None, typer.Option("--category", "--trap", help="Only this category.")]
DifficultyFilter = Annotated[list[str] | None, typer.Option("--difficulty", help="Only this difficulty.")]
Examples = Annotated[bool, typer.Option("--examples", help="The shipped examples, in place of your runs.")]
RunFilter = Annotated[list[str] | None, typer.Option("--run", help="Only this run, even if it is a rerun.")]


def print_json_lines(lines: Iterable[object]) -> None:
    try:
        for line in lines:
            typer.echo(json.dumps(line))
    except BrokenPipeError:
        # `| head` has all that it wanted. Without this, Python fails again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def reading_options(
    files: list[Path] | None,
    study: str,
    cases: str | None,
    columns: list[str] | None,
    scorer: str | None,
    rules: "AskedRules",
) -> "ImportOptions | None":
    """For the commands that take files in place of the stored results. None without files."""
    if not files:
        if cases or columns or scorer or any(rules):
            raise InputError(
                "--cases, --map, --scorer, --answer, --extract and --tolerance need files to read."
            )
        return None
    from bve_core.intake.files import ImportOptions
    from bve_core.records import Settings

    return ImportOptions(Settings(), study, cases, columns=columns or (), scorer=scorer, rules=rules)


def open_results(
    study: str,
    corpora: list[str] | None,
    models: list[str] | None,
    modes: list[str] | None,
    traps: list[str] | None,
    runs: list[str] | None,
    examples: bool = False,
    *,
    difficulties: list[str] | None = None,
    may_be_empty: bool = False,
) -> tuple["Database", "Filters"]:
    from bve_core.analysis.filters import damage, select, unmatched
    from bve_core.store.database import Database

    db = Database()
    filters = select(
        db,
        study,
        corpora or (),
        models or (),
        modes or (),
        traps or (),
        runs or (),
        examples,
        difficulties or (),
    )
    if (problem := unmatched(db, filters)) and not may_be_empty:
        raise InputError(problem)
    for warning in filter(None, (problem, *damage(db))):
        typer.echo(f"Warning: {warning}", err=True)
    return db, filters
