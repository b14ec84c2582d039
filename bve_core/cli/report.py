"""`bve report` and `bve compare`."""

import json
from typing import Annotated

import typer

from bve_core.cli import options


def report(
    as_json: options.AsJson = False,
    study: options.Study = "verdicts",
    corpus: options.CorpusFilter = None,
    model: options.ModelFilter = None,
    mode: options.ModeFilter = None,
    trap: options.TrapFilter = None,
    run: options.RunFilter = None,
) -> None:
    """Counts and scores for each corpus, model, mode and settings."""
    from bve_core.analysis.report import report as build_report
    from bve_core.analysis.report import summary_rows

    db, filters = options.open_results(study, corpus, model, mode, trap, run)
    if as_json:
        typer.echo(json.dumps(build_report(db, filters), indent=2))
    elif rows := summary_rows(db, filters):
        from bve_core.cli.console import print_table

        print_table(list(rows[0]), [list(row.values()) for row in rows])
    else:
        typer.echo("No trials match. Start with: bve run --model rule/threshold --mode free", err=True)


def compare(
    as_json: options.AsJson = False,
    study: options.Study = "verdicts",
    a: Annotated[str | None, typer.Option("--a", help="The mode to measure against (default: free).")] = None,
    b: Annotated[str | None, typer.Option("--b", help="The mode to measure (default: sgr).")] = None,
    corpus: options.CorpusFilter = None,
    model: options.ModelFilter = None,
    trap: options.TrapFilter = None,
    run: options.RunFilter = None,
) -> None:
    """Compare two modes of each model, case by case."""
    from bve_core.analysis.compare import as_json as comparison_json
    from bve_core.analysis.compare import compare_modes

    db, filters = options.open_results(study, corpus, model, None, trap, run)
    comparisons = compare_modes(db, filters, a, b)
    typer.echo(json.dumps([comparison_json(comparison) for comparison in comparisons], indent=2))
