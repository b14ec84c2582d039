"""`bve generate`, `bve audit` and `bve mismatch`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from bve_core.errors import InputError
from bve_core.registry import DEFAULT_STUDY, load_corpus
from bve_core.studies.tasks import words
from bve_core.terminal.options import AsJson, print_json_lines

COMMANDS = typer.Typer()


@COMMANDS.command()
def generate(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    corpus: Annotated[
        Literal["words", "words-choice"] | None,
        typer.Option(help="Word problems like those of this built-in corpus, in place of A/B cases."),
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(
            min=1, help=f"How many, twins and probes included. Default: 100, or {words.COUNT} word problems."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same bytes.")] = 0,
    trap: Annotated[list[str] | None, typer.Option(help="Only this trap type. Repeatable.")] = None,
    difficulty: Annotated[
        Literal["easy", "medium", "hard", "raw"] | None,
        typer.Option(help="Default: a mix of the first three."),
    ] = None,
    hints: Annotated[bool, typer.Option("--hints", help="Add a note that names each flaw.")] = False,
) -> None:
    """Write A/B cases whose verdict follows from their evidence alone, or word problems."""
    count = count or (words.COUNT if corpus else 100)
    if corpus:
        from bve_core.studies.tasks.words.corpus import write_table

        if trap or difficulty or hints:
            raise InputError("--trap, --difficulty and --hints are for A/B cases. Leave them out.")
        write_table(corpus, count, seed, folder)
    else:
        from bve_core.studies.ab import factory

        types = [name.strip() for given in trap for name in given.split(",")] if trap else None
        factory.write_cases(
            factory.generate(count, seed, types=types, difficulty=difficulty, hints=hints), folder
        )
    typer.echo(f"Wrote {count:,} cases to {folder}.", err=True)


@COMMANDS.command()
def audit(
    cases: Annotated[
        str,
        typer.Argument(metavar="DIR", help="A folder of cases, a table of your own, or a built-in corpus."),
    ],
    as_json: AsJson = False,
) -> None:
    """Check a corpus for shortcuts to the answer and for faults in its cases."""
    from bve_core.studies.ab.audit import audit_corpus
    from bve_core.studies.ab.audit.summary import summarise

    result = audit_corpus(load_corpus(DEFAULT_STUDY, cases))
    typer.echo(result.model_dump_json(indent=2) if as_json else summarise(result))


@COMMANDS.command()
def mismatch(
    file: Annotated[
        Path,
        typer.Argument(help="JSON Lines of id, reasoning, verdict, and any question, options or labels."),
    ],
) -> None:
    """Say, for each line of a file, whether the reasoning disagrees with the verdict."""
    from bve_core.studies.ab.mismatch_lines import assess_file

    print_json_lines(assess_file(file))
