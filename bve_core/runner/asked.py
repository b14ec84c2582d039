"""A run as the command line or Python asks for it, and the plan that follows from that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bve_core.errors import InputError
from bve_core.providers.access import Access
from bve_core.records import Settings
from bve_core.registry import DEFAULT_STUDY
from bve_core.runner.modes import available_modes, pick_mode
from bve_core.runner.plan import Plan, load_cases, plan_run
from bve_core.store.journal import Journal
from bve_core.store.results import Results
from bve_core.study import AskedRules


def run_to_resume(results: Results, name: str) -> Journal | None:
    stored = results.find(name)
    if not stored and (refusals := results.scan()[1]):
        # It may be this run's journal, and starting afresh would pay for it again.
        raise InputError(refusals[0])
    return stored


@dataclass(frozen=True, kw_only=True)
class Asked:
    study: str
    source: str | None
    models: Sequence[str]
    modes: Sequence[str]
    rules: AskedRules
    settings: Settings
    access: Access
    repeats: int
    limit: int | None
    name: str | None
    note: str | None = None
    delivery: Literal["live", "batch"] = "live"

    def resuming(self, stored: Journal | None) -> "Asked":
        """A plan that restates a stored run keeps whatever it does not name."""
        if stored is None:
            return self
        run = stored.run
        return replace(
            self,
            study=run.corpus.study if self.study == DEFAULT_STUDY else self.study,
            source=run.source if self.source is None else self.source,
            rules=self.rules if any(self.rules) else AskedRules.of(run.corpus),
            settings=self.settings.model_copy(
                update={"max_tokens": self.settings.max_tokens or run.settings.token_limit}
            ),
            access=self.access.resuming(run),
        )

    def plan(self, results: Results) -> Plan:
        called = [*self.models, *filter(None, [self.settings.judge])]
        corpus = load_cases(self.study, self.source, self.settings, asked=self.rules, models=called)
        known = available_modes(corpus.info, results)
        return plan_run(
            corpus,
            self.models,
            [pick_mode(given, known) for given in self.modes],
            settings=self.settings,
            repeats=self.repeats,
            limit=self.limit,
            name=self.name,
            source=self.source,
            access=self.access,
            note=self.note,
            delivery=self.delivery,
        )
