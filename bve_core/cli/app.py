"""`bve app`."""

import gc
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Annotated

import typer

from bve_core.registry import DEFAULT_STUDY
from bve_core.terminal import options

if TYPE_CHECKING:
    from bve_core.intake.files import ImportOptions


def app(
    context: typer.Context,
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...", help="Files of answers, or journals, to open in place of the results."
        ),
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 8501.")
    ] = None,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="For sharing: no reruns, reviews or uploads.")
    ] = False,
    host: Annotated[
        str, typer.Option(help="The interface to listen on; any but loopback needs --read-only.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(help="Another name that browsers reach the app by, as through a proxy."),
    ] = None,
    study: options.Study = DEFAULT_STUDY,
    cases: options.FileCases = None,
    columns: options.Columns = None,
    scorer: options.Scorer = None,
    answer: options.AnswerKind = None,
    extract: options.Extract = None,
    tolerance: options.Tolerance = None,
) -> None:
    """Open the results in a browser."""
    from bve_core.config import APP_ROOT, READ_ONLY, read_toml
    from bve_core.errors import InputError
    from bve_core.study import AskedRules

    # Streamlit looks for its configuration in the working folder, which is the user's, so it goes as flags.
    flags = dict(_flatten(read_toml(APP_ROOT / ".streamlit" / "config.toml")))
    flags["server.address"] = [host]
    is_shared = host not in flags["server.allowedHosts"]
    if is_shared and not read_only:
        raise InputError(
            "The app can spend your API key, so it listens beyond this machine only with --read-only."
        )
    flags["server.allowedHosts"] += allow_host or (["*"] if is_shared else [])
    if port:
        flags["server.port"] = [port]
    if reading := options.reading_options(
        files, study, cases, columns, scorer, AskedRules(answer, tolerance, extract)
    ):
        os.environ["BVE_RESULTS"] = str(context.with_resource(_opened(files or [], reading)))
    if read_only:
        os.environ[READ_ONLY] = "1"
    arguments = [f"--{name}={value}" for name, values in flags.items() for value in values]

    from streamlit.web.cli import main as streamlit

    # The first page's imports take as long as the browser does to load, so they happen meanwhile.
    threading.Thread(target=import_module, args=["bve_core.reporting.export.report"], daemon=True).start()
    # By default a full collection falls in every few clicks, and adds a third to that wait.
    gc.set_threshold(50_000)
    streamlit(["run", str(APP_ROOT / "app.py"), *arguments], prog_name="streamlit")


@contextmanager
def _opened(files: list[Path], reading: "ImportOptions") -> Iterator[Path]:
    """A results folder that holds the files. It outlasts the app only if work was done in it."""
    from bve_core.inputs.files import read_bytes
    from bve_core.intake.adopt import LIMIT_MB, adopt_journal
    from bve_core.intake.side_by_side import import_side_by_side
    from bve_core.intake.uploads import is_journal
    from bve_core.store.access import signature_of
    from bve_core.store.database import Database
    from bve_core.store.results import Results
    from bve_core.terminal.console import console, print_reading, progress_bar

    results, as_opened = Results(Path(mkdtemp(prefix="bve-")).resolve()), None
    try:
        journals = list(filter(is_journal, files))
        for path in journals:
            adopt_journal(Database(results), read_bytes(path, LIMIT_MB), str(path))
        with progress_bar() as observer:
            others = [path for path in files if path not in journals]
            import_side_by_side(others, results, reading, observer, one_corpus=False)
        print_reading(Database(results))
        console.print("The files are open apart from your results. To add one to those, use bve import.")
        as_opened = signature_of(results)
        yield results.folder
    finally:
        if as_opened in (None, signature_of(results)):
            rmtree(results.folder, ignore_errors=True)
        else:
            console.print(
                f"Your work is in {results.folder}. Move it, and open it with BVE_RESULTS=FOLDER bve app."
            )


def _flatten(section: dict[str, object], prefix: str = "") -> Iterator[tuple[str, list[object]]]:
    for name, value in section.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value if isinstance(value, list) else [value]
