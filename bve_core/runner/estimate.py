"""What a run will cost, roughly, before it starts."""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import mean

from bve_core.money import dollars
from bve_core.providers import is_rule
from bve_core.providers.access import is_local
from bve_core.providers.prices import Prices
from bve_core.records import JUDGE, SUBJECT, Case, Request, Run, Usage
from bve_core.registry import procedure_for
from bve_core.runner.lengths import TYPICAL_ANSWER, UsualLengths
from bve_core.runner.state import RunState
from bve_core.runner.trial import opening_requests
from bve_core.store.journal import Journal
from bve_core.store.results import Results

_BYTES_PER_TOKEN = 3.3
# Servers add a chat template, and instructions for tools and schemas.
_MOST_ADDED_TOKENS = 1000
_SAMPLED_CASES = 20


@dataclass(frozen=True)
class Estimate:
    trials: int
    calls: int
    """Calls to models; for a mode of several turns, the most that it can make."""
    dollars: float
    """For the models that have a price."""
    unpriced: tuple[str, ...]
    may_cost: bool
    notices: tuple[str, ...] = ()
    """What else to know before agreeing to it."""

    def saying(self, *notices: str) -> "Estimate":
        return replace(self, notices=(*self.notices, *filter(None, notices)))

    def __str__(self) -> str:
        trials = f"{self.trials:,} trial{'s' * (self.trials != 1)}"
        if not self.calls:
            return f"{trials}, no model calls, no cost."
        priced = f"about {dollars(self.dollars)}" if self.dollars or not self.unpriced else ""
        unknown = f"no price is known for {', '.join(self.unpriced)}" if self.unpriced else ""
        calls = f"{self.calls:,} call{'s' * (self.calls != 1)}"
        return " ".join([f"{trials}, {calls}: {'; '.join(filter(None, (priced, unknown)))}.", *self.notices])


def input_tokens(request: Request) -> int:
    return round(len(request.text.encode(errors="replace")) / _BYTES_PER_TOKEN)


def most_cost(prices: Prices, model: str, request: Request, output: int) -> float:
    """No token is shorter than a byte."""
    written = json.dumps(request.model_dump(exclude_defaults=True), ensure_ascii=False)
    sent = "".join([written, *(turn.thinking or "" for turn in request.messages)]).encode(errors="replace")
    return prices.cost(model, Usage(input=len(sent) + _MOST_ADDED_TOKENS, output=output)) or 0


@dataclass(frozen=True)
class _Work:
    """Trials of one arm that have had the same number of turns."""

    arm: int
    turns_had: int
    trials: int
    cases: Sequence[Case]


def estimate(run: Run, cases: Sequence[Case], results: Results | None = None) -> Estimate:
    each_arm = run.planned // len(run.arms)
    return _price(run, [_Work(arm, 0, each_arm, cases) for arm in range(len(run.arms))], {}, results)


def estimate_rest(
    journal: Journal, only: Container[int] | None = None, results: Results | None = None
) -> Estimate:
    """For the open trials, or `only` some of them, with replies as long as the run's have been."""
    run, state = journal.run, RunState.read(journal)
    study, arm_of = procedure_for(run.corpus), {}
    most = [Counter(call.role for call in study.most_calls(arm.mode, run.settings)) for arm in run.arms]
    left: dict[tuple[int, int], list[Case]] = defaultdict(list)
    for trial in journal.trials():
        arm_of[trial.number] = trial.arm
        if (
            state.is_open(trial.number)
            and trial.case in state.cases
            and (only is None or trial.number in only)
        ):
            roles = Counter(call.role for call in state.replies.get(trial.number, {}).values())
            turns = most[trial.arm][SUBJECT]
            # Only playing a trial shows that it needs no more turns, so an open one counts at least one.
            had = turns + roles[JUDGE] if trial.number in state.waiting else min(roles[SUBJECT], turns - 1)
            left[trial.arm, had].append(state.cases[trial.case])
    lengths = defaultdict(list)
    for line in journal.lines():
        if (call := line.call) and call.reply and call.reply.usage:
            lengths[arm_of.get(call.trial, -1), call.model].append(call.reply.usage.output)
    work = [_Work(arm, had, len(cases), cases) for (arm, had), cases in left.items()]
    return _price(run, work, {key: round(mean(seen)) for key, seen in lengths.items()}, results)


def _price(
    run: Run, work: Sequence[_Work], lengths: Mapping[tuple[int, str], int], results: Results | None
) -> Estimate:
    study, prices, settings = procedure_for(run.corpus), Prices(run), run.settings
    calls, total, usual = 0, 0.0, UsualLengths(run, results or Results.default())
    for part in work:
        arm = run.arms[part.arm]
        if is_rule(arm.model):
            continue
        sample = part.cases[:: max(1, len(part.cases) // _SAMPLED_CASES)]
        openings = [opening_requests(study, case.shown, arm.mode, settings) for case in sample]
        opening = mean(input_tokens(requests[0]) for requests in openings)
        for role, quoted in study.most_calls(arm.mode, settings)[part.turns_had :]:
            model = arm.model if role == SUBJECT else str(settings.judge)
            calls += part.trials
            if not prices.knows(model):
                continue
            request = openings[0][0] if role == SUBJECT else Request(messages=())
            output = lengths.get((part.arm, model)) or usual.of(model, role, arm.mode, request)
            usage = Usage(input=round(opening + quoted * min(output, TYPICAL_ANSWER)), output=output)
            total += part.trials * (prices.cost(model, usage) or 0)
    unpriced = tuple(model for model in run.called_models if not prices.knows(model))
    far_away = any(not is_local(run.server_of(model)) for model in unpriced)
    trials = sum(part.trials for part in work)
    may_cost = calls > 0 and (total > 0 or far_away)
    return Estimate(trials, calls, total, unpriced, may_cost).saying(usual.basis())
