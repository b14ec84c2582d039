"""`bve init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from bve_core.errors import InputError

_EXAMPLE = Path(__file__).resolve().parents[1] / "studies" / "verdicts" / "own" / "example"
_FILES = ("cases.csv", "task.toml")


def init(
    folder: Annotated[Path, typer.Argument(help="Where to write it.")] = Path("my-task"),
) -> None:
    """Write a working example of a task of your own: a table of cases and its TOML file."""
    if taken := [folder / name for name in _FILES if (folder / name).exists()]:
        raise InputError.at(taken[0], None, "already exists, so nothing was written. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name in _FILES:
        with (folder / name).open("xb") as file:
            file.write((_EXAMPLE / name).read_bytes())
    run = f"bve run --cases {shlex.quote(str(folder))}"
    typer.echo(
        f"Wrote {' and '.join(str(folder / name) for name in _FILES)}: refund requests and their policy.\n"
        "Replace them with your own cases and labels, or try them as they are:\n\n"
        f"  {run} --model rule/always-deny --mode free\n"
        f"  {run} --model anthropic/claude-haiku-4-5 --mode free --mode sgr\n"
        "  bve compare\n"
        "  bve app\n\n"
        "The first needs no key; the second needs ANTHROPIC_API_KEY."
    )
