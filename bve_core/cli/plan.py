"""`bve plan`."""

import json
from typing import Annotated

import typer

from bve_core.terminal import options


def plan(
    detect: Annotated[
        float, typer.Option(metavar="POINTS", help="The change in accuracy to detect, such as 3.")
    ],
    pilot: Annotated[
        list[str] | None, typer.Option("--from", metavar="RUN", help="A pilot run or import. Repeatable.")
    ] = None,
    as_json: options.AsJson = False,
    study: Annotated[str | None, typer.Option(help="Default: that of the pilot.")] = None,
    corpus: options.CorpusFilter = None,
    model: options.ModelFilter = None,
    mode: options.ModeFilter = None,
    concurrency: Annotated[int, typer.Option(min=1, help="Calls in flight at once.")] = 8,
) -> None:
    """How many cases and repeats it takes to detect a change, and what they cost. It calls no model."""
    from bve_core.analysis.planning import study_sizes
    from bve_core.reporting.planning import advice, design_rows, grounds, plan_json
    from bve_core.terminal.console import print_table, printable

    sizes = study_sizes(
        detect, concurrency, pilot or (), study, corpora=corpus or (), models=model or (), modes=mode or ()
    )
    if as_json:
        typer.echo(json.dumps([plan_json(size, concurrency) for size in sizes], indent=2))
        return
    for size in sizes:
        typer.secho(printable(advice(size)), bold=True)
        if len(rows := design_rows(size)) > 1:
            print_table(list(rows[0]), [list(row.values()) for row in rows])
        typer.echo("\n".join([*grounds(size, concurrency), ""]))
