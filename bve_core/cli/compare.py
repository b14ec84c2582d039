"""`bve compare`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bve_core.errors import InputError
from bve_core.registry import DEFAULT_STUDY, get_report
from bve_core.terminal import options

if TYPE_CHECKING:
    from bve_core.analysis.compare import Comparison
    from bve_core.analysis.filters import Filters
    from bve_core.store.database import Database

REGRESSION_EXIT = 3


def compare(
    context: typer.Context,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE FILE]", help="Side A and side B, of any kind that bve import takes."),
    ] = None,
    as_json: options.AsJson = False,
    study: options.Study = DEFAULT_STUDY,
    a: options.SideA = None,
    b: options.SideB = None,
    by: Annotated[
        Literal["category"] | None, typer.Option("--by", help="Give each category's change, adjusted.")
    ] = None,
    rank: Annotated[bool, typer.Option("--rank", help="Rank every model and mode, with ties.")] = False,
    against: Annotated[
        str | None,
        typer.Option(
            "--against",
            help="Compare runs: each model and mode with itself in this run. Without --run, all other runs "
            "are pooled.",
        ),
    ] = None,
    fail_on_regression: Annotated[
        bool,
        typer.Option(
            "--fail-on-regression",
            help="Exit 3 on a significant loss, and 2 if there is too little to compare.",
        ),
    ] = False,
    corpus: options.CorpusFilter = None,
    model: options.ModelFilter = None,
    mode: options.ModeFilter = None,
    trap: options.TrapFilter = None,
    run: options.RunFilter = None,
    examples: options.Examples = False,
    cases: options.FileCases = None,
    columns: options.Columns = None,
    scorer: options.Scorer = None,
    answer: options.AnswerKind = None,
    extract: options.Extract = None,
    tolerance: options.Tolerance = None,
) -> None:
    """Compare two files, or stored modes, models or runs, case by case."""
    from bve_core.analysis.choosing import choose_comparisons
    from bve_core.analysis.compare import with_holm
    from bve_core.analysis.filters import Filters
    from bve_core.analysis.gate import omissions
    from bve_core.analysis.sides import run_comparisons
    from bve_core.analysis.two_files import compare_files
    from bve_core.reporting.comparison_rows import comparison_rows
    from bve_core.study import AskedRules
    from bve_core.terminal.console import print_reading, progress_bar

    if rank and (a or b or by or against or fail_on_regression):
        raise InputError("--rank takes only filters, such as --model, and --json.")
    if against and (a or b):
        raise InputError("--against compares runs, and --a and --b name two sides. Give one or the other.")
    if files and (rank or against or corpus or run or examples):
        raise InputError(
            "--rank, --against, --corpus, --run and --examples are for stored results, not files."
        )
    rules, gaps = AskedRules(answer, tolerance, extract), list[str]()
    if reading := options.reading_options(files, study, cases, columns, scorer, rules):
        asked = Filters(study, (), tuple(model or ()), tuple(mode or ()), tuple(trap or ()))
        with progress_bar() as observer:
            compared = compare_files(files or [], reading, observer, asked, a, b)
            db, filters, attempted, gaps = context.with_resource(compared)
        print_reading(db)
    else:
        db, filters = options.open_results(study, corpus, model, mode, trap, run, examples)
        if rank:
            return _rank(db, filters, as_json)
        if against:
            baseline = _baseline(db, study, against)
            attempted = with_holm(run_comparisons(db, filters, baseline), keep_untested=True)
        else:
            # Of two models, neither is the baseline until one is named, so a gate cannot tell loss from gain.
            attempted = choose_comparisons(db, filters, a, b, models_by_default=not fail_on_regression)
    gaps += _gaps(db, filters, attempted, a, b, against)
    if against and fail_on_regression and attempted:
        gaps += [
            f"{arm.label} is in {against} but not in the {'selected' if run else 'newest'} runs. Run it, or "
            "say what to check with --model, --mode or --run."
            for arm in omissions(db, filters, baseline)
        ]
    tested = [comparison for comparison in attempted if comparison.paired]
    if as_json:
        typer.echo(json.dumps(comparison_rows(db, tested, by), indent=2))
    else:
        _print(db, filters, tested, by, named=bool(a or b or files))
    for gap in gaps:
        typer.echo(gap, err=True)
    if fail_on_regression:
        _gate(db, tested, complete=not gaps, runs_named=bool(run))


def _baseline(db: "Database", study: str, name: str) -> str:
    from bve_core.analysis.filters import select
    from bve_core.analysis.sides import latest_reading

    named = select(db, study, runs=[name]).runs
    if len(named) > 1:
        raise InputError(f"Several runs are named {name!r}. Give one's id: {', '.join(named)}.")
    return latest_reading(db, named[0])


def _print(
    db: "Database", filters: "Filters", tested: "list[Comparison]", by: str | None, *, named: bool
) -> None:
    """Many models that nobody named are ranked, since their pairs are too many to read."""
    from bve_core.terminal.comparisons import print_comparisons, print_ranking

    corpora = [c.a.arm.corpus for c in tested if c.a.arm.model != c.b.arm.model]
    ranked = () if named or by or len(corpora) == len(set(corpora)) else tuple(dict.fromkeys(corpora))
    print_comparisons(db, [c for c in tested if c.a.arm.corpus not in ranked], by)
    if ranked:
        print_ranking(db, filters.but(corpora=ranked))


def _rank(db: "Database", filters: "Filters", as_json: bool) -> None:
    from bve_core.reporting.comparison_rows import NOTHING_TO_RANK, ranking_rows
    from bve_core.terminal.comparisons import print_ranking

    if not (rows := ranking_rows(db, filters)):
        typer.echo(NOTHING_TO_RANK, err=True)
    if as_json:
        typer.echo(json.dumps(rows, indent=2))
    else:
        print_ranking(db, filters)


def _gaps(
    db: "Database",
    filters: "Filters",
    attempted: "list[Comparison]",
    a: str | None,
    b: str | None,
    against: str | None,
) -> list[str]:
    """What was asked for and could not be compared."""
    from bve_core.analysis.choosing import nothing_to_compare
    from bve_core.reporting.findings import finding

    gaps = [finding(c, get_report(filters.study).wording) for c in attempted if not c.paired]
    need = f"the same mode in {against} and in another run" if against else None
    for kind, names in (("model", filters.models), ("corpus", filters.corpora), ("mode", filters.modes)):
        compared = {getattr(side.arm, kind) for c in attempted for side in (c.a, c.b)}
        gaps += [nothing_to_compare(db, filters, a, b, name, need) for name in names if name not in compared]
    return gaps if attempted or gaps else [nothing_to_compare(db, filters, a, b, need=need)]


def _gate(db: "Database", tested: "list[Comparison]", *, complete: bool, runs_named: bool) -> None:
    from bve_core.analysis.gate import is_of_examples, regression, shortfall
    from bve_core.reporting.findings import explanation

    own = [comparison for comparison in tested if not is_of_examples(db, comparison)]
    if regressions := [found for comparison in own if (found := regression(db, comparison))]:
        for c in regressions:
            typer.echo(f"Significant regression: {c.a.label} → {c.b.label}{explanation(c, ', ')}.", err=True)
        raise typer.Exit(REGRESSION_EXIT)
    if not complete:
        raise InputError("--fail-on-regression cannot pass on a comparison that could not be made.")
    if not own:
        raise InputError(
            "--fail-on-regression cannot pass on the shipped examples. Run your own cases first."
        )
    if lacking := dict.fromkeys(filter(None, (shortfall(db, c, runs_named=runs_named) for c in own))):
        raise InputError("\n".join(["--fail-on-regression cannot pass on so little.", *lacking]))
    typer.echo(f"No significant regression. Comparisons made: {len(own)}.", err=True)
