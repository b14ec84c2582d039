"""Starting or resuming a run: the checks, the cost question, then the calls."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain

from bve_core.errors import InputError
from bve_core.providers import is_rule
from bve_core.providers.access import Access
from bve_core.runner.batch_budget import first_round_notice
from bve_core.runner.budget import LIFTED, budget_note, budget_notice, check_budget
from bve_core.runner.editions import check_new_labels, follow_table, table_of
from bve_core.runner.estimate import Estimate, estimate, estimate_rest
from bve_core.runner.execute import SILENT, Observer, execute
from bve_core.runner.plan import Plan, check_access, check_same_plan, check_still_current
from bve_core.runner.retries import deadline
from bve_core.runner.state import RunState
from bve_core.store.journal import Journal, Line
from bve_core.store.results import Results


@dataclass(frozen=True)
class Launch:
    """How to make the calls. None of it changes what is measured."""

    results: Results
    access: Access = field(default_factory=Access)
    budget: float | None = None
    """None keeps the run's own, if it has one."""
    confirm: Callable[[Estimate], None] = lambda estimate: None
    """Raises to call the run off."""
    observer: Observer = SILENT
    resubmit: bool = False
    """Give up on batches that are still out, and send their requests again."""
    timeout: float | None = None
    """Seconds for one call; None leaves it to bve.toml."""

    def __post_init__(self) -> None:
        deadline(self.timeout)

    def start(self, plan: Plan) -> tuple[Journal, RunState]:
        check_access(plan.run, plan.access)
        check_budget(plan.run, self.budget)
        self.results.check_name_is_free(plan.run.name)
        budget = None if self.budget == LIFTED else self.budget
        quote = estimate(plan.run, plan.cases, self.results)
        if budget is not None and plan.run.delivery == "batch":
            quote = quote.saying(first_round_notice(plan, budget, quote))
        self.confirm(quote)
        follow_table(plan.table, plan.run.source, self.results, self.observer.on_news)
        # With the plan, so that no interruption leaves a run without its budget.
        ceiling = [] if budget is None else [Line(note=budget_note(budget))]
        journal = self.results.create(plan.run, chain(plan.lines(), ceiling))
        self.observer.on_news(f"Started {plan.run.name}. {plan.run.obtained}")
        try:
            return journal, self._execute(journal, plan.access, lambda quote: None)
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
        table = plan.table if plan else table_of(run)
        if plan:
            check_new_labels(plan.table, run.model_copy(update={"source": plan.run.source}))
        # A plan that reads the answers by other rules is refused below, and must change nothing.
        if table and table.info.answers == run.corpus.answers:
            follow_table(table, (plan.run if plan else run).source, self.results, self.observer.on_news)
        if plan:
            check_same_plan(journal, plan)
        else:
            check_still_current(journal, table, self.results)
        access = self.access.resuming(run)
        check_access(run, access)
        check_budget(run, self.budget)
        # Collecting a batch costs nothing, so there the question waits until something is to be sent.
        if run.delivery != "batch":
            rest = estimate_rest(journal, results=self.results)
            self.confirm(rest.saying(budget_notice(journal, self.budget)))
        return journal, self._execute(journal, access, self.confirm)

    def _execute(
        self, journal: Journal, access: Access, confirm_batch: Callable[[Estimate], None]
    ) -> RunState:
        timeout = deadline(self.timeout)
        if journal.run.delivery == "batch":
            from bve_core.runner.batch import run_round

            return run_round(
                journal, access, self.budget, self.observer, confirm_batch, timeout, resubmit=self.resubmit
            )
        return execute(journal, access, budget=self.budget, timeout=timeout, observer=self.observer)


def _may_have_paid(journal: Journal) -> bool:
    batches = 0
    for line in journal.lines():
        if line.call and (line.call.reply or line.call.cost) and not is_rule(line.call.model):
            return True
        if line.note:
            batches += {"batch_intended": 1, "batch_closed": -1}.get(line.note.kind, 0)
    return batches > 0
