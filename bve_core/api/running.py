"""Asking models."""

import pandas as pd

from bve_core.api.arguments import Names, listed_options, names, rules, warn
from bve_core.api.reading import trials_of
from bve_core.api.tables import Source, Tables
from bve_core.errors import InputError
from bve_core.providers.access import Access
from bve_core.records import Json, KindName
from bve_core.registry import DEFAULT_STUDY
from bve_core.runner.asked import Asked, run_to_resume
from bve_core.runner.estimate import Estimate
from bve_core.runner.execute import Observer
from bve_core.runner.launch import Launch
from bve_core.runner.plan import build_settings
from bve_core.store.results import Results


def run(
    cases: Source | None = None,
    *,
    model: Names,
    mode: Names,
    study: str = DEFAULT_STUDY,
    corpus: str | None = None,
    task: Json | None = None,
    repeats: int = 1,
    limit: int | None = None,
    name: str | None = None,
    resume: bool = False,
    yes: bool = False,
    budget: float | None = None,
    base_url: str | dict[str, str] | None = None,
    key_env: str | dict[str, str] | None = None,
    timeout: float | None = None,
    concurrency: int | dict[str, int] | None = None,
    max_tokens: int | None = None,
    temperature: float | None = None,
    judge: str | None = None,
    answer: KindName | None = None,
    tolerance: float | str | None = None,
    extract: str | None = None,
    **options: Names | bool | None,
) -> pd.DataFrame:
    """Runs each model in each mode, as `bve run` does, and returns the run's trials.

    A run that can cost money needs `yes=True`; without it, the error gives the estimate. `corpus` names
    a DataFrame of cases, as a file's name would, and `task` holds the keys of its TOML file, where a
    mode's `examples` may be a DataFrame too.
    `base_url`, `key_env` and `concurrency` take one value for all models, or a dict by model.
    `options` are the study's own, named as its flags are.
    """
    lowest = min(concurrency.values(), default=None) if isinstance(concurrency, dict) else concurrency
    counts = {"repeats": repeats, "limit": limit, "concurrency": lowest, "max_tokens": max_tokens}
    if too_low := [option for option, count in counts.items() if count is not None and count < 1]:
        raise InputError(f"{too_low[0]} must be 1 or more.")
    if resume and not name:
        raise InputError("resume=True needs the name of the run.")

    def confirm(estimate: Estimate) -> None:
        if estimate.may_cost and not yes:
            raise InputError(f"{estimate} This run can cost money. Pass yes=True to go ahead.")

    results = Results.default()
    settings = build_settings(
        listed_options(options), max_tokens=max_tokens, temperature=temperature, judge=judge
    )
    stored = run_to_resume(results, name) if resume and name else None
    with Tables(results) as tables:
        asked = Asked(
            study=study,
            source=tables.cases(cases, corpus, task),
            models=names(model),
            modes=names(mode),
            rules=rules(answer, tolerance, extract),
            settings=settings,
            access=Access(base_url=base_url, key_env=key_env, concurrency=concurrency),
            repeats=repeats,
            limit=limit,
            name=name,
        ).resuming(stored)
        plan = asked.plan(results)
        observer = Observer(on_warning=warn, on_silence=lambda text: warn(text) if text else None)
        launch = Launch(results, asked.access, budget, confirm, observer, timeout=timeout)
        return trials_of(*(launch.resume(stored, plan) if stored else launch.start(plan)))
