"""`bve export`."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from bve_core.cli import options
from bve_core.errors import InputError

_VIEWS = "overview (the default), compare, traps, mismatches, honesty, code, markers or runs. Repeatable."
_FORMATS = "html, md, png, svg, pdf, csv, tex, parquet or jsonl. Repeatable. Default: all."
_SPELLINGS = {"markdown": "md", "latex": "tex"}


def export(
    out_dir: Annotated[Path, typer.Argument(help="Files of the same names in it are replaced.")],
    view: Annotated[list[str] | None, typer.Option("--view", help=_VIEWS)] = None,
    format_: Annotated[list[str] | None, typer.Option("--format", help=_FORMATS)] = None,
    study: Annotated[
        str | None, typer.Option("--study", help="verdicts, code or markers. Default: the view's.")
    ] = None,
    corpus: options.CorpusFilter = None,
    model: options.ModelFilter = None,
    mode: options.ModeFilter = None,
    trap: options.TrapFilter = None,
    run: options.RunFilter = None,
) -> None:
    """Write a view's report, charts and tables, and its trials, to a folder."""
    from bve_core.analysis.trials import TrialQuery, count_trials
    from bve_core.export.folder import FORMATS, NEED_CHROME, VIEWS, write_view
    from bve_core.export.images import INSTALL_CHROME, find_chrome

    formats = _chosen("--format", format_, FORMATS) or list(FORMATS)
    views = _chosen("--view", view, VIEWS) or [study if study in ("code", "markers") else "overview"]
    for name in views:
        implied = VIEWS[name][1]
        if implied and study not in (None, implied):
            raise InputError(f"The {name} view shows the {implied} study, not {study}. Export it on its own.")
        study = study or implied
    db, filters = options.open_results(study or _first_study(run), corpus, model, mode, trap, run)
    if out_dir.resolve() == db.results.folder.resolve() / "runs":
        raise InputError.at(out_dir, None, "holds the journals. Choose another folder.")
    if not count_trials(db, filters, TrialQuery()):
        raise InputError(f"No trials of the {filters.study} study match, so there is nothing to export.")
    if not format_ and not find_chrome():
        formats = [kind for kind in formats if kind not in NEED_CHROME]
        typer.echo(f"Warning: {', '.join(NEED_CHROME)} are left out. {INSTALL_CHROME}", err=True)
    for path in write_view(db, filters, views, formats, out_dir):
        typer.echo(path)


def _first_study(runs: list[str] | None) -> str:
    """For a view that suits any study: the first that has results."""
    from bve_core.analysis.filters import run_names
    from bve_core.store.database import Database

    db = Database()
    for study in ("verdicts", "code", "markers"):
        names = run_names(db, study)
        if names and {*(runs or ())} <= {*names, *names.values()}:
            return study
    return "verdicts"


def _chosen(flag: str, given: list[str] | None, known: Collection[str]) -> list[str]:
    words = (word.strip().lower() for value in given or () for word in value.split(","))
    names = list(dict.fromkeys(_SPELLINGS.get(word, word) for word in words))
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"{flag} cannot be {unknown[0]!r}. Choose from {', '.join(known)}.")
    return names
