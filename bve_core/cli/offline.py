"""`bve prompts` and `bve import`: the two halves of answering offline."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from bve_core.cli.late_options import given_late
from bve_core.errors import InputError
from bve_core.registry import DEFAULT_STUDY
from bve_core.terminal import options

Continued = Annotated[
    str | None, typer.Option("--run", help="An imported run that waits for a next turn or a judge.")
]


def prompts(
    context: typer.Context,
    study: options.Study = DEFAULT_STUDY,
    cases: options.Cases = None,
    mode: Annotated[
        list[str] | None, typer.Option(help="Such as direct, cot or one of your own. Repeatable.")
    ] = None,
    limit: options.Limit = None,
    run: Continued = None,
) -> None:
    """Write prompts as JSON Lines, to be answered elsewhere. Only `prompt` is for the model."""
    from bve_core.intake.offline import awaited_prompts, opening_prompts
    from bve_core.runner.modes import available_modes, pick_mode
    from bve_core.runner.plan import build_settings, load_cases
    from bve_core.store.results import Results

    results = Results.default()
    lines: Iterable[dict[str, Any]]
    if run:
        lines = awaited_prompts(results.get(run))
    else:
        settings = build_settings(given_late(context))
        corpus = load_cases(study, cases, settings, limit)
        modes = available_modes(corpus.info, results)
        if not mode:
            raise InputError(f"Name a --mode: {', '.join(modes)}.")
        lines = opening_prompts(corpus, [pick_mode(given, modes) for given in mode], settings)
    options.print_json_lines(lines)


def import_(
    context: typer.Context,
    answers: Annotated[
        Path,
        typer.Argument(help="A table of answers (CSV, TSV, xlsx, JSON, also zipped) or another tool's log."),
    ],
    study: options.Study = DEFAULT_STUDY,
    cases: options.FileCases = None,
    corpus: Annotated[
        str | None, typer.Option(help="The corpus to add to (default: the file's name).")
    ] = None,
    model: Annotated[str | None, typer.Option(help="The model that answered.")] = None,
    mode: Annotated[str | None, typer.Option(help="Any name for the way it was asked.")] = None,
    columns: options.Columns = None,
    scorer: options.Scorer = None,
    answer: options.AnswerKind = None,
    extract: options.Extract = None,
    tolerance: options.Tolerance = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="The file corrects an earlier import of its models and modes.")
    ] = False,
    again: Annotated[bool, typer.Option("--again", help="They were asked again: add repeats.")] = False,
    name: options.Name = None,
    note: options.Note = None,
    per_conversation: Annotated[
        int | None, typer.Option(min=1, help="How many prompts shared a conversation.")
    ] = None,
    judge: options.Judge = None,
    run: Continued = None,
) -> None:
    """Score answers that were obtained elsewhere."""
    from bve_core.importers.table.answers import AnswerTable
    from bve_core.intake.files import ImportOptions, import_file
    from bve_core.intake.offline import continue_run
    from bve_core.runner.plan import build_settings
    from bve_core.store.results import Results
    from bve_core.study import AskedRules
    from bve_core.terminal.console import console, finish, print_kind, progress_bar

    results = Results.default()
    shared = f"Up to {per_conversation} prompts shared a conversation." if per_conversation else None
    given = ImportOptions(
        build_settings(given_late(context), judge=judge),
        study=study,
        cases=cases,
        corpus=corpus,
        model=model,
        mode=mode,
        columns=columns or (),
        scorer=scorer,
        rules=AskedRules(answer, tolerance, extract),
        replace=replace,
        again=again,
        name=name,
        note=" ".join(filter(None, (note, shared))),
    )
    if run:
        table = AnswerTable(answers, given.told._replace(cases_named=True))
        imported = continue_run(results.get(run), list(table.answers()))
    else:
        with progress_bar() as observer:
            imported = import_file(answers, results, given, observer)
        if imported.journal:
            console.print(f"Corpus: {imported.journal.run.corpus.name}.")
            print_kind(imported.journal.run.corpus)
    if imported.known:
        console.print(f"{imported.known:,} answers were already stored and are not counted again.")
    if imported.journal and imported.state:
        finish(imported.journal, imported.state)
