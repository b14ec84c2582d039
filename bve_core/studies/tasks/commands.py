"""`bve init` and `bve judge`."""

import shlex
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bve_core.errors import InputError
from bve_core.terminal import options

if TYPE_CHECKING:
    from bve_core.analysis.filters import Filters
    from bve_core.store.database import Database

COMMANDS = typer.Typer()
_MOST_PRINTED = 50
_EXAMPLES = {
    "label": ("refund requests and their policy", "always-deny", "free", "sgr"),
    "choice": ("multiple-choice puzzles", "always-A", "direct", "cot"),
    "number": ("word problems", "always-0", "direct", "cot"),
}
"""What each holds, a rule that it has, and its two modes."""
_FILES = ("cases.csv", "task.toml")


@COMMANDS.command()
def init(
    folder: Annotated[Path, typer.Argument(help="Where to write it.")] = Path("my-task"),
    answer: Annotated[
        Literal["label", "choice", "number"],
        typer.Option(case_sensitive=False, help="The example's kind of answer."),
    ] = "label",
) -> None:
    """Write a working example of a task of your own: a table of cases and its TOML file."""
    if taken := [folder / name for name in _FILES if (folder / name).exists()]:
        raise InputError.at(taken[0], None, "already exists, so nothing was written. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name in _FILES:
        with (folder / name).open("xb") as file:
            file.write((Path(__file__).with_name("examples") / answer / name).read_bytes())
    run, (holds, rule, plain, other) = f"bve run --cases {shlex.quote(str(folder))}", _EXAMPLES[answer]
    typer.echo(
        f"Wrote {' and '.join(str(folder / name) for name in _FILES)}: {holds}.\n"
        "Replace them with your own cases and answers, or try them as they are:\n\n"
        f"  {run} --model rule/{rule} --mode {plain}\n"
        f"  {run} --model anthropic/claude-haiku-5-5 --mode {plain} --mode {other}\n"
        "  bve compare\n"
        "  bve app\n\n"
        "The first needs no key; the second needs ANTHROPIC_API_KEY.\n"
        f"For another example, add --answer {' or '.join(kind for kind in _EXAMPLES if kind != answer)}."
    )


@COMMANDS.command()
def judge(
    model: Annotated[str, typer.Option(help="The judge: anthropic/NAME or openai/NAME.")],
    subject: Annotated[list[str] | None, typer.Option(help="Only this model's answers.")] = None,
    corpus: options.CorpusFilter = None,
    mode: options.ModeFilter = None,
    trap: options.TrapFilter = None,
    run: options.RunFilter = None,
    examples: options.Examples = False,
    limit: Annotated[
        int | None, typer.Option(min=1, max=10**9, help="Only the first answers, strongest flags first.")
    ] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="The longest reply of the judge.")] = None,
    enforce_schema: Annotated[
        bool, typer.Option("--enforce-schema", help="Have the server hold the judge to its JSON format.")
    ] = False,
    concurrency: options.Concurrency = None,
    base_url: options.BaseUrl = None,
    key_env: options.KeyEnv = None,
    timeout: options.Timeout = None,
    yes: options.Yes = False,
) -> None:
    """Get an LLM's second opinion on what the stored reasoning concludes."""
    from bve_core.providers import RULE, split_model
    from bve_core.records import Settings
    from bve_core.runner.judging import ask_judge
    from bve_core.runner.launch import Launch
    from bve_core.store.database import Database
    from bve_core.studies.tasks.mismatches.judge_cases import cases_to_judge
    from bve_core.terminal.console import confirm_cost, console, finish, progress_bar
    from bve_core.terminal.servers import build_access

    if split_model(model)[0] == RULE:
        raise InputError("A rule cannot be the judge. Use anthropic/NAME or openai/NAME.")
    db, filters = options.open_results("verdicts", corpus, subject, mode, trap, run, examples)
    cases, judged = cases_to_judge(db, filters, model, limit)
    if not cases and not judged:
        raise InputError("No stored answer with reasoning matches. Run a model first, or remove a filter.")
    console.print(f"{len(cases):,} texts to judge; {judged:,} judged before by {model}.")
    with progress_bar() as observer:
        access, confirm = (
            build_access([model], base_url, key_env, concurrency),
            partial(confirm_cost, yes=yes),
        )
        launch = Launch(db.results, access, None, confirm, observer, timeout=timeout)
        settings = Settings(max_tokens=max_tokens, enforce_schema=enforce_schema)
        outcomes = list(ask_judge(launch, model, cases, settings))
    exit_code = 0
    for outcome in outcomes:
        try:
            finish(*outcome, access)
        except typer.Exit as stop:
            exit_code = stop.exit_code
    _print_opinions(Database(), filters, model)
    raise typer.Exit(exit_code)


def _print_opinions(db: "Database", filters: "Filters", model: str) -> None:
    from bve_core.studies.tasks.mismatches.opinion_blocks import agreement, disagreement_rows
    from bve_core.studies.tasks.mismatches.opinions import DISAGREEING, STANDINGS, disagreements, standings
    from bve_core.terminal.console import print_table, printable

    counts = standings(db, filters).get(model)
    if counts is None:
        return
    typer.echo(agreement(model, counts))
    print_table(["Outcome", "Answers"], [[name, f"{counts[key]:,}"] for key, name in STANDINGS.items()])
    if rows := disagreement_rows(db, disagreements(db, filters, _MOST_PRINTED, model)):
        print_table(list(rows[0]), [[printable(cell) for cell in row.values()] for row in rows])
    if (more := sum(counts[key] for key in DISAGREEING) - len(rows)) > 0:
        typer.echo(f"{more:,} more disagreements: see the Mismatches page, or add a filter.")
