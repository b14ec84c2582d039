"""The commands, and how errors become exit codes."""

import atexit
import codecs
import gc
import io
import os
import sys

import typer

from bve_core.cli import app as app_command
from bve_core.cli import compare, export, offline, plan, report, run
from bve_core.cli.late_options import LateCommand
from bve_core.cli.narrowing import NarrowingCommand
from bve_core.errors import InputError
from bve_core.registry import study_commands

cli = typer.Typer(
    help="Blind Verdict Evals: does the technique help, and can you trust what the model says of its answer?",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
cli.command(cls=LateCommand)(run.run)
cli.command()(app_command.app)
cli.command()(report.report)
cli.command()(compare.compare)
cli.command()(plan.plan)
cli.command(cls=NarrowingCommand)(export.export)
cli.command(cls=LateCommand)(offline.prompts)
cli.command("import", cls=LateCommand)(offline.import_)
cli.command()(run.rescore)
for commands in study_commands():
    cli.add_typer(commands)


def _plain_signs(error: UnicodeError) -> tuple[str, int]:
    """Where the output's encoding lacks a character. A minus must not become a question mark."""
    assert isinstance(error, UnicodeEncodeError)
    signs = {"−": "-", "–": "-", "→": "->", "·": "|", "…": "...", "×": "x"}
    return "".join(signs.get(sign, "?") for sign in error.object[error.start : error.end]), error.end


def main() -> None:
    # An SDK brings many objects, which the default threshold would walk again and again, and at the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Arrow's own allocator holds on to far more than a fold uses.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    codecs.register_error("plain", _plain_signs)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="plain")
    try:
        cli(prog_name="bve")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except OSError as error:
        typer.echo(f"Error: {error.filename or 'a file'}: {error.strerror or error}", err=True)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
