"""`bve run` and `bve rescore`."""

from functools import partial
from typing import Annotated

import typer

from bve_core.cli.late_options import given_late
from bve_core.errors import InputError
from bve_core.registry import DEFAULT_STUDY, lineage
from bve_core.terminal import options


def run(
    context: typer.Context,
    study: options.Study = DEFAULT_STUDY,
    cases: options.Cases = None,
    model: Annotated[
        list[str] | None, typer.Option(help="anthropic/NAME, openai/NAME or rule/NAME. Repeatable.")
    ] = None,
    mode: Annotated[
        list[str] | None, typer.Option(help="Such as direct, cot or one of your own. Repeatable.")
    ] = None,
    repeats: Annotated[int, typer.Option(min=1, help="How often each case is asked.")] = 1,
    limit: options.Limit = None,
    concurrency: options.Concurrency = None,
    base_url: options.BaseUrl = None,
    key_env: options.KeyEnv = None,
    timeout: options.Timeout = None,
    name: options.Name = None,
    resume: Annotated[bool, typer.Option("--resume", help="Finish the run with this --name.")] = False,
    yes: options.Yes = False,
    budget: Annotated[
        float | None, typer.Option(min=0, help="The most dollars that the whole run may cost.")
    ] = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Submit as Anthropic Message Batches; collect with --resume.")
    ] = False,
    resubmit: Annotated[
        bool, typer.Option("--resubmit", help="Give up on batches that are still out, and pay again.")
    ] = False,
    max_tokens: Annotated[
        int | None, typer.Option(min=1, help="The longest reply, thinking included (default: 32000).")
    ] = None,
    temperature: Annotated[
        float | None, typer.Option(min=0, max=2, help="Sent only when given, as recent models reject it.")
    ] = None,
    enforce_schema: Annotated[
        bool, typer.Option("--enforce-schema", help="Have the provider enforce the answer's schema.")
    ] = False,
    answer: options.AnswerKind = None,
    tolerance: options.Tolerance = None,
    extract: options.Extract = None,
    judge: options.Judge = None,
    note: options.Note = None,
) -> None:
    """Run models blind on a corpus and score them."""
    from bve_core.runner.asked import Asked, run_to_resume
    from bve_core.runner.launch import Launch
    from bve_core.runner.plan import build_settings
    from bve_core.store.results import Results
    from bve_core.study import AskedRules
    from bve_core.terminal.console import confirm_cost, finish, print_kind, progress_bar
    from bve_core.terminal.servers import build_access

    if resume and not name:
        raise InputError("--resume needs the --name of the run.")
    results = Results.default()
    stored = run_to_resume(results, name) if resume and name else None
    if resume and not (stored or model):
        raise InputError(f"There is no run named {name!r} in {results.runs}.")
    if stored and batch and stored.run.delivery != "batch":
        raise InputError(f"{name!r} was not started with --batch, so it cannot be finished with it.")
    settings = build_settings(
        given_late(context),
        max_tokens=max_tokens,
        temperature=temperature,
        enforce_schema=enforce_schema,
        judge=judge,
    )
    plan, rules = None, AskedRules(answer, tolerance, extract)
    called = list(model or (stored.run.called_models if stored else ()))
    called += [judge] if judge and judge not in called else []
    access = build_access(called, base_url, key_env, concurrency)
    restated = model or mode or cases or limit or repeats > 1 or max_tokens or settings.chosen() or any(rules)
    if restated or not stored:
        asked = Asked(
            study=study,
            source=cases,
            models=model or (),
            modes=mode or (),
            rules=rules,
            settings=settings,
            access=access,
            repeats=repeats,
            limit=limit,
            name=name,
            note=note,
            delivery="batch" if batch else "live",
        ).resuming(stored)
        plan, access = asked.plan(results), asked.access
        print_kind(plan.table.info)
    with progress_bar() as observer:
        launch = Launch(results, access, budget, partial(confirm_cost, yes=yes), observer, resubmit, timeout)
        if stored:
            outcome = launch.resume(stored, plan)
        else:
            assert plan is not None
            outcome = launch.start(plan)
    finish(*outcome, access)
    run, state = outcome[0].run, outcome[1]
    is_experiment = len(lineage(run.corpus.study)) > 1
    has_finding = is_experiment or len({arm.mode.name for arm in run.arms}) > 1
    if has_finding and run.called_models and not state.open_count():
        from bve_core.terminal.comparisons import print_findings_of, print_lead_of

        (print_lead_of if is_experiment else print_findings_of)(run)


def rescore(run: Annotated[list[str] | None, typer.Option("--run", help="Only this run.")] = None) -> None:
    """Score stored replies again with today's scorers and expected answers. No model is called."""
    from bve_core.runner.editions import follow_table, table_of
    from bve_core.runner.rescore import rescore as rescore_journal
    from bve_core.store.naming import named_journals
    from bve_core.store.results import Results

    results = Results.default()
    journals = [results.get(name) for name in run] if run else results.own_journals()
    runs, wanted = [j.run for j in named_journals(results)], {journal.run.id for journal in journals}
    latest = {(run.corpus.study, run.corpus.name): run for run in runs if run.source}
    for corpus in latest.keys() & {(run.corpus.study, run.corpus.name) for run in runs if run.id in wanted}:
        if table := table_of(latest[corpus]):
            follow_table(table, latest[corpus].source, results, partial(typer.echo, err=True))
    for journal in journals:
        with journal.appending() as appender:
            scored, changed = rescore_journal(journal, appender)
        typer.echo(f"{journal.run.name}: {scored:,} trials scored, {changed:,} changed.", err=True)
    if not journals:
        typer.echo("There are no runs of your own to rescore.", err=True)
