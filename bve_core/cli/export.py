"""`bve export`."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bve_core.cli.late_options import flag_of
from bve_core.cli.narrowing import narrowings, trial_query
from bve_core.errors import InputError
from bve_core.registry import DEFAULT_STUDY, STUDIES, get_report
from bve_core.terminal import options

if TYPE_CHECKING:
    from bve_core.analysis.filters import Filters
    from bve_core.store.database import Database

_VIEWS = "A page, such as overview or compare. Repeatable within one study. Default: the study's first."
_FORMATS = "html, md, png, svg, pdf, csv, tex, parquet or jsonl. Repeatable. Default: all."
_SPELLINGS = {"markdown": "md", "latex": "tex"}


def export(
    context: typer.Context,
    out_dir: Annotated[Path, typer.Argument(help="Files of the same names in it are replaced.")],
    view: Annotated[list[str] | None, typer.Option("--view", help=_VIEWS)] = None,
    format_: Annotated[list[str] | None, typer.Option("--format", help=_FORMATS)] = None,
    study: Annotated[
        str | None, typer.Option("--study", help=f"{options.STUDY_NAMES} Default: the view's.")
    ] = None,
    corpus: options.CorpusFilter = None,
    model: options.ModelFilter = None,
    mode: options.ModeFilter = None,
    trap: options.TrapFilter = None,
    difficulty: options.DifficultyFilter = None,
    run: options.RunFilter = None,
    examples: options.Examples = False,
    a: options.SideA = None,
    b: options.SideB = None,
    threshold: Annotated[
        float | None,
        typer.Option("--threshold", help="The smallest difference that matters, in points (default: 5)."),
    ] = None,
) -> None:
    """Write a view's report, charts and tables, and its trials, to a folder."""
    from bve_core.analysis.trials import count_trials
    from bve_core.reporting.export.folder import FORMATS, NEED_CHROME, view_studies, write_view
    from bve_core.reporting.export.images import INSTALL_CHROME, find_chrome
    from bve_core.reporting.export.trials import TRIAL_FORMATS

    narrowed, comparing = narrowings(context), (a, b, threshold) != (None, None, None)
    formats = _chosen("--format", format_, FORMATS) or list(TRIAL_FORMATS if narrowed else FORMATS)
    if narrowed and (view or comparing or set(formats) - set(TRIAL_FORMATS)):
        raise InputError(
            f"{flag_of(next(iter(narrowed)))} narrows the trials, which come as {', '.join(TRIAL_FORMATS)}. "
            "A view's figures would not follow it, so export the view on its own."
        )
    default = "compare" if comparing else next(iter(get_report(study or DEFAULT_STUDY).views), "runs")
    studies = view_studies()
    views = _chosen("--view", view, studies) or [default]
    if comparing and "compare" not in views:
        raise InputError("--a, --b and --threshold are for the compare view. Add --view compare.")
    for name in views:
        implied = studies[name]
        if implied and study not in (None, implied):
            raise InputError(f"The {name} view shows the {implied} study, not {study}. Export it on its own.")
        study = study or implied
    db, filters = options.open_results(
        study or _first_study(run, examples),
        corpus,
        model,
        mode,
        trap,
        run,
        examples,
        difficulties=difficulty,
    )
    if out_dir.resolve() == db.results.folder.resolve() / "runs":
        raise InputError.at(out_dir, None, "holds the journals. Choose another folder.")
    query = trial_query(filters.study, narrowed)
    if not count_trials(db, filters, query):
        nothing = f"No trials of the {filters.study} study match, so there is nothing to export."
        raise InputError(" ".join([nothing, *_offers(db, filters, narrowed)]))
    comparison = _comparison(db, filters, a, b, threshold)
    if not (format_ or narrowed or find_chrome()):
        formats = [kind for kind in formats if kind not in NEED_CHROME]
        typer.echo(f"Warning: {', '.join(NEED_CHROME)} are left out. {INSTALL_CHROME}", err=True)
    for path in write_view(db, filters, query, [] if narrowed else views, formats, out_dir, comparison):
        typer.echo(path)


def _offers(db: "Database", filters: "Filters", narrowed: Mapping[str, str]) -> list[str]:
    """What the app's boxes offer, in place of each value that is not among them."""
    from bve_core.analysis.trials import trial_choices

    return [
        f"{flag_of(control.name)} can be {', '.join(control.values)}."
        for control in get_report(filters.study).controls(trial_choices(db, filters))
        if control.values and narrowed.get(control.name) not in (None, *control.values)
    ]


def _comparison(
    db: "Database", filters: "Filters", a: str | None, b: str | None, threshold: float | None
) -> dict[str, object]:
    """The arguments of the compare view."""
    from bve_core.analysis.choosing import choose_comparisons, nothing_to_compare
    from bve_core.analysis.compare import Comparison

    if threshold is not None and not 0 < threshold <= 100:
        raise InputError("--threshold is in points: above 0, and at most 100.")
    size: dict[str, object] = {} if threshold is None else {"threshold": threshold / 100}
    if a is None and b is None:
        return size
    if not (family := choose_comparisons(db, filters, a, b)):
        raise InputError(nothing_to_compare(db, filters, a, b))
    # Of several, the one with the smallest p leads, as on the page.
    first = min(family, key=Comparison.interest)
    return size | {"a": first.a.id, "b": first.b.id}


def _first_study(runs: list[str] | None, examples: bool) -> str:
    """For a view that suits any study: the first that has results."""
    from bve_core.analysis.filters import Filters, run_names, runs_in_view
    from bve_core.store.database import Database

    db = Database()
    for study in STUDIES:
        names = run_names(db, study)
        in_view = runs or names.keys() & runs_in_view(db, Filters(examples=examples))
        if in_view and {*in_view} <= {*names, *names.values()}:
            return study
    return DEFAULT_STUDY


def _chosen(flag: str, given: list[str] | None, known: Collection[str]) -> list[str]:
    words = (word.strip().lower() for value in given or () for word in value.split(","))
    names = list(dict.fromkeys(_SPELLINGS.get(word, word) for word in words))
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"{flag} cannot be {unknown[0]!r}. Choose from {', '.join(known)}.")
    return names
