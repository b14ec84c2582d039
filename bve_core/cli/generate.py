"""`bve generate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def generate(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    count: Annotated[int, typer.Option(min=1, help="How many cases, twins and probes included.")] = 100,
    seed: Annotated[int, typer.Option(help="The same seed gives the same bytes.")] = 0,
    trap: Annotated[list[str] | None, typer.Option(help="Only this trap type. Repeatable.")] = None,
    difficulty: Annotated[
        Literal["easy", "medium", "hard"] | None, typer.Option(help="Default: a mix.")
    ] = None,
    hints: Annotated[bool, typer.Option("--hints", help="Add a note that names each flaw.")] = False,
) -> None:
    """Write A/B cases whose verdict follows from their evidence alone."""
    from bve_core.studies.verdicts import factory

    types = [name.strip() for given in trap for name in given.split(",")] if trap else None
    factory.write_cases(
        factory.generate(count, seed, types=types, difficulty=difficulty, hints=hints), folder
    )
    typer.echo(f"Wrote {count:,} cases to {folder}.", err=True)
