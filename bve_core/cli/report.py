"""`bve report`."""

import json
import textwrap
from typing import TYPE_CHECKING

import typer

from bve_core.registry import DEFAULT_STUDY, STUDIES, get_report
from bve_core.terminal import options

if TYPE_CHECKING:
    from bve_core.analysis.filters import Filters
    from bve_core.reporting.blocks import Table
    from bve_core.store.database import Database

_WIDTH = 80


def report(
    as_json: options.AsJson = False,
    study: options.Study = DEFAULT_STUDY,
    corpus: options.CorpusFilter = None,
    model: options.ModelFilter = None,
    mode: options.ModeFilter = None,
    trap: options.TrapFilter = None,
    run: options.RunFilter = None,
    examples: options.Examples = False,
) -> None:
    """What was found, then the counts, scores and rank of each corpus, model, mode and settings."""
    from bve_core.analysis.arms import list_arms
    from bve_core.analysis.contents import contents
    from bve_core.analysis.filters import run_names
    from bve_core.reporting.summary import report as build_report

    db, filters = options.open_results(study, corpus, model, mode, trap, run, examples, may_be_empty=True)
    if as_json:
        typer.echo(json.dumps(build_report(db, filters), indent=2))
    elif list_arms(db, filters):
        _print_report(db, filters)
    else:
        names = ", ".join(list(run_names(db, study).values())[:5])
        advice = f"Reruns, archived runs and withdrawn cases need --run: {names}." if names else ""
        if others := [name for name in contents(db, filters) if name in STUDIES and name != study]:
            advice = advice or f"There are results under --study {' and --study '.join(others)}."
        typer.echo(f"No trials match. {advice or f'Start with: {get_report(study).first_run}'}", err=True)


def _print_report(db: "Database", filters: "Filters") -> None:
    from bve_core.reporting.ranking import RANKS_NOTE
    from bve_core.reporting.summary import summary_rows
    from bve_core.terminal.console import print_table, styled

    study = get_report(filters.study)
    lead = study.lead(db, filters)
    for finding in lead.findings:
        typer.echo(f"{styled(finding.text)}\n")
    rows = summary_rows(db, filters, lead.standings)
    print_table(list(rows[0]), [list(row.values()) for row in rows])
    if note := f"{RANKS_NOTE * ('Rank' in rows[0])} {lead.note}".strip():
        typer.echo(f"{textwrap.fill(note, _WIDTH)}\n")
    for table in study.summary_tables(db, filters):
        _print_lengthwise(table)


def _print_lengthwise(table: "Table") -> None:
    """A line for each figure, since a narrow terminal would break a wide table's numbers in two."""
    from bve_core.terminal.console import print_table, printable

    first, *titles = table.frame.columns
    rows = [
        [printable(name.partition("\n")[0]) * (not position), title, *cell.partition("\n")[::2]]
        for name, *cells in table.frame.values
        for position, (title, cell) in enumerate(zip(titles, cells, strict=True))
    ]
    typer.echo(table.title)
    print_table([first, "Figure", "", ""], rows)
    typer.echo(f"{textwrap.fill(table.note, _WIDTH)}\n")
