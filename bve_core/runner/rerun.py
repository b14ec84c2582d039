"""Planning and starting a rerun of chosen cases."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from bve_core.config import load_config
from bve_core.errors import InputError
from bve_core.importers.base import is_foreign
from bve_core.providers.access import Access, Server
from bve_core.records import Case, Corpus, CorpusInfo, Mode, Settings, content_hash
from bve_core.registry import procedure_for
from bve_core.runner.estimate import Estimate, estimate
from bve_core.runner.jobs import Job, check_writable, jobs, spawn
from bve_core.runner.modes import available_modes
from bve_core.runner.offers import Offer
from bve_core.runner.origin import ORIGIN, Source
from bve_core.runner.plan import Plan, check_access, default_name, plan_run
from bve_core.runner.trial import first_request
from bve_core.store.journal import Line, Note
from bve_core.store.jsonl import now
from bve_core.store.results import Results

UNSAFE = "unsafe_no_sandbox"
# Rules make no calls, so the cap does not bound them.
MOST_TRIALS = 20_000


@dataclass(frozen=True)
class Rerun:
    """One run for each server that the chosen models are on."""

    parts: tuple[Plan, ...]
    origin: Note
    differences: tuple[str, ...]
    """Where it could not keep the original's settings."""

    def estimate(self) -> Estimate:
        each = [estimate(plan.run, plan.cases) for plan in self.parts]
        return Estimate(
            trials=sum(part.trials for part in each),
            calls=sum(part.calls for part in each),
            dollars=sum(part.dollars for part in each),
            unpriced=tuple(dict.fromkeys(model for part in each for model in part.unpriced)),
            may_cost=any(part.may_cost for part in each),
        )


def plan_rerun(
    source: Source,
    cases: Sequence[Case],
    chosen: Sequence[Offer],
    offered: Sequence[Offer],
    modes: Sequence[Mode],
    repeats: int,
    token: str,
) -> Rerun:
    """The token stands for one filling of the form: plans with the same token are started only once."""
    if not chosen or not modes:
        raise InputError("Choose at least one model and one mode.")
    by_endpoint: dict[str | None, list[Offer]] = defaultdict(list)
    for offer in chosen:
        if offer.server:
            by_endpoint[offer.endpoint].append(offer)
    by_endpoint[next(iter(by_endpoint), None)] += [offer for offer in chosen if not offer.server]
    corpus, parts = Corpus(info=source.corpus, cases=tuple(cases)), []
    settings, judge_server, differences = _inherit(source, offered)
    for position, together in enumerate(by_endpoint.values()):
        run_id = content_hash([token, position])[:12]
        servers = judge_server | {offer.model: offer.server for offer in together if offer.server}
        plan = plan_run(
            corpus,
            [offer.model for offer in together],
            modes,
            settings=settings,
            repeats=repeats,
            name=default_name("rerun", run_id),
            access=Access(chosen=servers),
            rerun=True,
        )
        parts.append(replace(plan, run=plan.run.model_copy(update={"id": run_id})))
    origin = Note(
        at=now(),
        kind=ORIGIN,
        text=f"Asks again about cases from {', '.join(run.name for run in source.runs)}.",
        data={"runs": [run.id for run in source.runs], "arms": list(source.arms)},
    )
    return Rerun(tuple(parts), origin, tuple(differences))


def as_before(source: Source, model: str, offered: Sequence[Offer]) -> Offer | None:
    """Where several servers have one of the original's models, the one that answered it."""
    addresses = {run.server_of(model) for run in source.runs}
    having = [offer for offer in offered if offer.model == model]
    return min(having, key=lambda offer: offer.address not in addresses, default=None)


def check_size(planned: Estimate, cases: int = 0) -> None:
    """`cases` is how many were chosen, where the reader can still choose fewer."""
    cap = load_config().rerun_cap
    if planned.calls > cap:
        fitting = cases * cap // planned.calls
        fewer = (
            f"Take at most {fitting:,} of the cases" if fitting else "Choose fewer models, modes or repeats"
        )
        advice = f"{fewer}, or raise" if cases else "Raise"
        raise InputError(
            f"{planned.calls:,} calls is over the cap of {cap:,}. {advice} rerun_cap in bve.toml."
        )
    if planned.trials > max(cap, MOST_TRIALS):
        raise InputError(f"A rerun holds at most {MOST_TRIALS:,} trials. Use bve run for more.")


def check_no_rerun_is_going(results: Results) -> None:
    if any(job.is_alive() for job in _rerun_jobs(results)):
        raise InputError("A rerun is still going. Wait for it, or cancel it.")


def start_rerun(results: Results, rerun: Rerun) -> None:
    check_writable()
    check_size(rerun.estimate())
    for plan in rerun.parts:
        check_access(plan.run, plan.access)
    with results.lock("jobs"):
        if results.find(rerun.parts[0].run.id):
            return
        check_no_rerun_is_going(results)
        for job in _rerun_jobs(results):
            job.dismiss()
        for plan in rerun.parts:
            journal = results.create(plan.run, chain([Line(note=rerun.origin)], plan.lines()))
            spawn(results, journal, plan.access)


def mode_choices(source: Source, case: Case, results: Results) -> dict[str, Mode]:
    """By label: the original's modes as they were worded then, and today's."""
    found: dict[str, Mode] = {}
    # Another tool's prompt is not known, so nothing may be asked under its name.
    originals = [mode for mode in source.modes if not is_foreign(mode)]
    for mode in (*originals, *available_modes(source.corpus, results).values()):
        if mode not in found.values() and can_ask(source.corpus, case, mode, source.settings):
            found[f"{mode.name} (prompt {mode.hash[:6]})" if mode.name in found else mode.name] = mode
    return found


def can_ask(corpus: CorpusInfo, case: Case, mode: Mode, settings: Settings) -> bool:
    """An imported mode may be only a name, and a journal from elsewhere may hold anything."""
    try:
        first_request(procedure_for(corpus), case.shown, mode, settings)
    except (InputError, LookupError, TypeError, ValueError, AttributeError):
        return False
    return True


def _rerun_jobs(results: Results) -> list[Job]:
    return [job for job in jobs(results) if (progress := job.progress()) and progress.rerun]


def _inherit(source: Source, offered: Sequence[Offer]) -> tuple[Settings, dict[str, Server], list[str]]:
    """The original's settings, its judge's server, and what could not be kept."""
    settings, dropped = source.settings, []
    if settings.options.get(UNSAFE):
        dropped.append("The original ran code with no sandbox. A rerun always uses one.")
    judge = as_before(source, settings.judge, offered) if settings.judge else None
    if settings.judge and not judge:
        dropped.append(f"The judge, {settings.judge}, is not configured here, so there will be none.")
    # Imports and rules had no token limit to keep.
    had_limit = any(run.delivery != "import" and run.called_models for run in source.runs)
    kept = {
        "max_tokens": settings.token_limit if had_limit else settings.max_tokens,
        "judge": judge and judge.model,
        "options": {name: value for name, value in settings.options.items() if name != UNSAFE},
    }
    servers = {judge.model: judge.server} if judge and judge.server else {}
    return settings.model_copy(update=kept), servers, dropped
