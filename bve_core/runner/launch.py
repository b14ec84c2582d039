"""Starting or resuming a run: the checks, the cost question, then the calls."""

from collections.abc import Callable
from dataclasses import dataclass

from bve_core.errors import InputError
from bve_core.providers import is_rule
from bve_core.runner.editions import follow_table
from bve_core.runner.estimate import Estimate, estimate
from bve_core.runner.execute import DEFAULT_CONCURRENCY, SILENT, Observer, check_budget, execute
from bve_core.runner.plan import Plan, check_access, check_same_plan, check_still_current
from bve_core.runner.state import RunState
from bve_core.store.journal import Journal
from bve_core.store.results import Results


@dataclass(frozen=True)
class Launch:
    """How to make the calls. None of it changes what is measured."""

    results: Results
    base_url: str | None = None
    concurrency: int = DEFAULT_CONCURRENCY
    budget: float | None = None
    confirm: Callable[[Estimate], None] = lambda estimate: None
    """Raises to call the run off."""
    observer: Observer = SILENT
    resubmit: bool = False
    """Give up on batches that are still out, and send their requests again."""

    def start(self, plan: Plan) -> tuple[Journal, RunState]:
        check_access(plan.run, self.base_url)
        check_budget(plan.run, self.budget)
        self.results.check_name_is_free(plan.run.name)
        self.confirm(estimate(plan.run, plan.cases, self.base_url))
        follow_table(plan.run, self.results, self.observer.on_news)
        journal = self.results.create(plan.run, plan.lines())
        self.observer.on_news(f"Started {plan.run.name}.")
        try:
            return journal, self._execute(journal, lambda requests: None)
        except InputError:
            # A mistyped key or model would otherwise leave a row of pending trials in every report.
            if not _may_have_paid(journal):
                journal.path.unlink()
            raise

    def resume(self, journal: Journal, plan: Plan | None = None) -> tuple[Journal, RunState]:
        run = journal.run
        if run.delivery == "import":
            raise InputError(
                f"{run.name!r} was imported. Continue it with `bve prompts --run` and `bve import --run`."
            )
        if plan:
            check_same_plan(journal, plan)
        else:
            check_still_current(journal, self.results)
        # A journal can come from anyone, so the address that it names never receives the key unasked.
        if run.base_url and not self.base_url:
            raise InputError(f"{run.name!r} ran against {run.base_url}. Give --base-url again to resume it.")
        check_access(run, self.base_url)
        check_budget(run, self.budget)

        def confirm(trials: int | None = None) -> None:
            self.confirm(estimate_rest(journal, self.base_url, trials))

        # Collecting a batch costs nothing, so there the question waits until something is to be sent.
        if run.delivery != "batch":
            confirm()
        return journal, self._execute(journal, confirm)

    def _execute(self, journal: Journal, confirm_batch: Callable[[int], None]) -> RunState:
        if journal.run.delivery == "batch":
            from bve_core.runner.batch import run_round

            return run_round(
                journal, self.base_url, self.budget, self.observer, confirm_batch, resubmit=self.resubmit
            )
        return execute(
            journal,
            base_url=self.base_url,
            concurrency=self.concurrency,
            budget=self.budget,
            observer=self.observer,
        )


def estimate_rest(journal: Journal, base_url: str | None, trials: int | None = None) -> Estimate:
    state = RunState.read(journal)
    return estimate(journal.run, list(state.cases.values()), base_url, trials or state.open_count())


def _may_have_paid(journal: Journal) -> bool:
    batches = 0
    for line in journal.lines():
        if line.call and line.call.reply and not is_rule(line.call.model):
            return True
        if line.note:
            batches += {"batch_intended": 1, "batch_closed": -1}.get(line.note.kind, 0)
    return batches > 0
