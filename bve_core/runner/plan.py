"""Turning what the user asked for into a plan, and checking that a stored run is still the same plan."""

import platform
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from bve_core.errors import InputError
from bve_core.providers import RULE, is_rule, split_model
from bve_core.providers.access import Access
from bve_core.providers.connection import NEW_RUN_TOKEN_LIMIT
from bve_core.records import Arm, Case, Corpus, CorpusInfo, Json, Mode, Run, Settings, Trial
from bve_core.registry import load_corpus, procedure_for, study_for, study_options
from bve_core.runner.loading import loaded_aside
from bve_core.runner.modes import available_modes
from bve_core.store.journal import Journal, Line
from bve_core.store.jsonl import now
from bve_core.store.naming import named_apart
from bve_core.store.results import Results
from bve_core.study import NOTHING_ASKED, AskedRules

MOST_TRIALS = 2_000_000


@dataclass(frozen=True)
class Plan:
    run: Run
    cases: tuple[Case, ...]
    repeats: int
    access: Access
    table: Corpus
    """All of the cases, of which `cases` may be the first few."""

    def lines(self) -> Iterator[Line]:
        """Case by case, so that a run that stops early has paired results."""
        yield from (Line(case=case) for case in self.cases)
        slots = (
            (arm, case.hash, repeat)
            for repeat in range(self.repeats)
            for case in self.cases
            for arm in range(len(self.run.arms))
        )
        for number, (arm, case_hash, repeat) in enumerate(slots):
            yield Line(trial=Trial(number=number, arm=arm, case=case_hash, repeat=repeat))


def load_cases(
    study: str,
    source: str | None,
    settings: Settings,
    limit: int | None = None,
    asked: AskedRules = NOTHING_ASKED,
    models: Sequence[str] = (),
) -> Corpus:
    """`models` are those that are about to be called."""
    if source == "":
        raise InputError("--cases is empty. Name a corpus, or leave the flag out.")
    corpus = loaded_aside(study, source, asked, models) or load_corpus(study, source, asked)
    if source and Path(source).expanduser().exists():
        corpus = named_apart(corpus, Path(source).expanduser().resolve(), Results.default())
    check_settings(corpus.info, settings)
    study_for(corpus.info).check(corpus, settings)
    return Corpus(info=corpus.info, cases=corpus.cases[:limit])


def build_settings(options: Mapping[str, Sequence[str] | bool | None] | None = None, **rest: Any) -> Settings:
    """`options` are the studies' own, as the user gave them."""
    kept: Json = {}
    for name, given in (options or {}).items():
        if not (option := study_options().get(name)):
            raise InputError(f"There is no option {name!r}. The studies have: {', '.join(study_options())}.")
        if given and isinstance(given, bool) == bool(option.stored):
            raise InputError(
                f"{name} takes {'a text or a list of texts' if option.stored else 'True or False'}."
            )
        if given:
            kept[name] = option.stored(given) if option.stored and given is not True else True
    return Settings(options=kept, **rest)


def check_settings(corpus: CorpusInfo, settings: Settings) -> None:
    study = procedure_for(corpus)
    unknown = [name for name in settings.options if name not in study_options(corpus.study)]
    if settings.judge and not study.takes_judge:
        unknown.append("judge")
    if unknown:
        raise InputError(f"--{unknown[0].replace('_', '-')} does not apply to the {corpus.study} study.")


def check_access(run: Run, access: Access) -> None:
    """Refuses a run that could not make its calls, before anything is stored."""
    servers = [access.server_for(model) for model in run.called_models]
    if run.delivery == "batch" and {server.provider for server in servers} != {"anthropic"}:
        raise InputError("--batch uses Anthropic's Message Batches, so it takes anthropic/ models only.")
    if run.delivery == "batch" and len(set(servers)) > 1:
        raise InputError("--batch takes the models of one server. Make one run for each.")
    for server in servers:
        server.key()
    procedure_for(run.corpus).instruments(run.settings)


def plan_run(
    corpus: Corpus,
    models: Sequence[str],
    modes: Sequence[Mode],
    *,
    settings: Settings | None = None,
    repeats: int = 1,
    limit: int | None = None,
    name: str | None = None,
    source: str | None = None,
    access: Access | None = None,
    rerun: bool = False,
    delivery: Literal["live", "batch"] = "live",
    note: str | None = None,
) -> Plan:
    settings = settings or Settings()
    if not models or not modes:
        raise InputError("Name at least one --model and one --mode.")
    check_settings(corpus.info, settings)
    _check_models(corpus.info, models, settings.judge)
    cases = corpus.cases[:limit]
    distinct_modes = {mode.hash: mode for mode in modes}.values()
    arms = tuple(Arm(model=model, mode=mode) for model in dict.fromkeys(models) for mode in distinct_modes)
    planned = len(arms) * len(cases) * repeats
    if not 0 < planned <= MOST_TRIALS:
        raise InputError(f"The plan has {planned:,} trials; a run holds from 1 to {MOST_TRIALS:,}.")
    called = [model for model in (*models, settings.judge) if model and not is_rule(model)]
    access = (access or Access()).settled(called)
    addresses = {model: server.address for model, server in access.chosen.items()}
    if called:
        settings = settings.model_copy(update={"max_tokens": settings.max_tokens or NEW_RUN_TOKEN_LIMIT})
    run_id = uuid.uuid4().hex[:12]
    run = Run(
        id=run_id,
        name=name or default_name("rerun" if rerun else "run", run_id),
        created=now(),
        corpus=corpus.info,
        arms=arms,
        settings=settings,
        planned=planned,
        rerun=rerun,
        delivery=delivery,
        obtained=" ".join(filter(None, [_obtained(models, addresses, delivery), note])),
        source=source_name(source),
        base_url=next(filter(None, addresses.values()), None),
        servers=addresses if len(set(addresses.values())) > 1 else {},
        key_envs={model: server.key_name for model, server in access.chosen.items() if server.key_name},
        versions=versions(),
    )
    return Plan(run, cases, repeats, access, corpus)


def default_name(kind: str, run_id: str) -> str:
    return f"{kind}-{datetime.now():%Y%m%d-%H%M}-{run_id[:4]}"


def source_name(source: str | None) -> str | None:
    path = Path(source).expanduser() if source else None
    return str(path.resolve()) if path and path.exists() else source


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in ("bve-explorer", "anthropic", "openai"):
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def check_same_plan(journal: Journal, plan: Plan) -> None:
    stored, wanted = journal.run, plan.run
    cases = {line.case.id: line.case.hash for line in journal.lines() if line.case}
    changed = sorted(
        {case_id for case_id, _ in cases.items() ^ {case.id: case.hash for case in plan.cases}.items()}
    )
    differences = {
        "the study differs": stored.corpus.study != wanted.corpus.study,
        f"the corpus changed: {len(changed)} of its cases differ, such as {changed and changed[0]}": changed,
        "its answers were read by other rules": stored.corpus.answers != wanted.corpus.answers,
        "its models or modes differ": _arm_names(stored) != _arm_names(wanted),
        "the prompt changed": {a.mode.hash for a in stored.arms} != {a.mode.hash for a in wanted.arms},
        f"its settings were {stored.settings.chosen()}": stored.settings.chosen() != wanted.settings.chosen(),
        "the number of repeats differs": stored.planned != wanted.planned,
    }
    for reason, holds in differences.items():
        if holds:
            raise cannot_resume(stored, reason)


def check_still_current(journal: Journal, corpus: Corpus | None, results: Results) -> None:
    """For a run resumed by name alone. The journal has its cases, so a source that has gone is no change."""
    run = journal.run
    info = run.corpus
    if corpus:
        info = corpus.info.model_copy(update={"name": info.name})
        current = {case.hash for case in corpus.cases}
        for line in journal.lines():
            if line.case and line.case.hash not in current:
                raise cannot_resume(run, f"the corpus changed: {line.case.id} is not as it was")
    modes = available_modes(info, results)
    if any(modes.get(arm.mode.name, arm.mode).hash != arm.mode.hash for arm in run.arms):
        raise cannot_resume(run, "the prompt changed")


def cannot_resume(run: Run, reason: str) -> InputError:
    return InputError(
        f"Cannot resume {run.name!r}: {reason}. Restore that, or start a run with another name."
    )


def _arm_names(run: Run) -> set[tuple[str, str]]:
    return {(arm.model, arm.mode.name) for arm in run.arms}


def _check_models(corpus: CorpusInfo, models: Sequence[str], judge: str | None) -> None:
    rules = procedure_for(corpus).baselines(corpus)
    for provider, name in map(split_model, models):
        if provider == RULE and name not in rules:
            choices = ", ".join(f"rule/{rule}" for rule in rules) or "none"
            raise InputError(f"Unknown model rule/{name}. The rules for this corpus: {choices}.")
    if judge and split_model(judge)[0] == RULE:
        raise InputError("A rule cannot be the judge.")


def _obtained(models: Sequence[str], addresses: Mapping[str, str | None], delivery: str) -> str:
    how = "Message Batches" if delivery == "batch" else "Live calls"
    ways = [
        "Computed by a fixed rule, with no model."
        if is_rule(model)
        else f"{how} to {addresses[model] or f'the {split_model(model)[0]} API'}."
        for model in models
    ]
    return " ".join(dict.fromkeys(ways))
