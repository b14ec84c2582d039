"""Fitting a round of batch requests under a budget.

A batch cannot be stopped halfway, so each request counts at the most that it can cost. At the run's own token
limit few would fit. Once replies show how long they get, a lower limit lets in more.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile

from bve_core.money import dollars
from bve_core.providers import is_rule
from bve_core.providers.effort import needs_whole_limit
from bve_core.providers.params import token_limit
from bve_core.providers.prices import Prices
from bve_core.records import Request, Settings
from bve_core.registry import procedure_for
from bve_core.runner.budget import CUT_SHORT, FEWEST_TOKENS
from bve_core.runner.estimate import Estimate, most_cost
from bve_core.runner.plan import Plan
from bve_core.runner.recorder import Question
from bve_core.runner.trial import opening_requests
from bve_core.store.journal import Journal

_MOST_ROUNDS_FORESEEN = 1000


@dataclass(frozen=True)
class Wanted:
    """A request that is ready to be sent."""

    limit: int
    shortest: int | None
    """The lowest token limit that its reply is unlikely to reach; None while there is no reply to go by."""
    for_prompt: float
    per_token: float

    @classmethod
    def of(
        cls,
        prices: Prices,
        model: str,
        request: Request,
        settings: Settings,
        limit: int,
        shortest: int | None,
    ) -> "Wanted":
        shortest = limit if needs_whole_limit(model, request, settings) else shortest
        for_prompt = most_cost(prices, model, request, 0)
        return cls(
            limit, shortest, for_prompt, (most_cost(prices, model, request, limit) - for_prompt) / limit
        )

    @property
    def least(self) -> int:
        return min(self.limit, self.shortest or self.limit)

    def most_cost(self, tokens: int) -> float:
        return self.for_prompt + tokens * self.per_token


def safe_limit(lengths: Sequence[int]) -> int:
    """Asking a cut reply again favours short replies, so cuts must be rare. Few lengths need more margin."""
    return max(FEWEST_TOKENS, round(max(lengths) * (2 + 10 / len(lengths))))


def shortest_limits(journal: Journal, questions: Sequence[Question]) -> list[int | None]:
    """By the replies of each question's arm at its step. None is cut short twice."""
    arm_of = {trial.number: trial.arm for trial in journal.trials()}
    lengths, cut = defaultdict(list), set()
    for call in (line.call for line in journal.lines() if line.call):
        if call.error == CUT_SHORT:
            cut.add((call.trial, call.key))
        if call.reply and call.reply.finish == "refused":
            continue
        if usage := call.reply.usage if call.reply else call.usage:
            lengths[arm_of.get(call.trial), call.model, call.key].append(usage.output)
    safe, settings = {key: safe_limit(seen) for key, seen in lengths.items()}, journal.run.settings
    return [
        token_limit(q.request, settings)
        if (q.trial, q.key) in cut
        else safe.get((arm_of[q.trial], q.model, q.key))
        for q in questions
    ]


def allot(wanted: Sequence[Wanted], left: float, *, others_out: bool = False) -> list[int]:
    """Token limits for as many of the first requests as fit, each as high as that allows."""
    totals = accumulate(each.most_cost(each.least) for each in wanted)
    fitting = list(takewhile(lambda total: total <= left, totals))
    if not fitting:
        # As with a live call, a budget below one full reply can still buy a first one.
        first = wanted[0]
        tokens = int((left - first.for_prompt) / first.per_token) if first.per_token else 0
        return [tokens] if first.shortest is None and not others_out and tokens >= FEWEST_TOKENS else []
    sent = wanted[: len(fitting)]
    up_to_full = sum((each.limit - each.least) * each.per_token for each in sent)
    share = min(1, (left - fitting[-1]) / up_to_full) if up_to_full else 1
    return [each.least + int(share * (each.limit - each.least)) for each in sent]


def first_round_notice(plan: Plan, budget: float, quote: Estimate) -> str:
    run = plan.run
    study, prices, settings = procedure_for(run.corpus), Prices(run), run.settings
    wanted = plan.repeats * [
        Wanted.of(prices, arm.model, request, settings, token_limit(request, settings), None)
        for case in plan.cases
        for arm in run.arms
        if not is_rule(arm.model)
        for request in opening_requests(study, case.shown, arm.mode, settings)
    ]
    return round_notice(wanted, allot(wanted, budget), budget, 0, quote) if wanted else ""


def round_notice(
    wanted: Sequence[Wanted], limits: Sequence[int], budget: float, taken: float, rest: Estimate
) -> str:
    """What the budget does to a round; empty if nothing. `rest` is the estimate for the wanted trials."""
    said = []
    if held := len(wanted) - len(limits):
        said.append(
            f"This round sends {len(limits):,} of {len(wanted):,} requests; {held:,} are held back, since "
            "each counts at the most that it can cost."
        )
        if limits:
            said.append(_forecast(wanted, len(limits), budget - taken, rest))
    if lowered := [limit for limit, each in zip(limits, wanted, strict=False) if limit < each.limit]:
        said.append(
            f"To fit the budget, token limits go down to {min(lowered):,}; a reply that this cuts short is "
            "asked again in full."
        )
    if said:
        enough = math.ceil(100 * (taken + sum(each.most_cost(each.limit) for each in wanted))) / 100
        said.append(f"A budget of {dollars(enough)} would send them all now, in full.")
    return " ".join(said)


def _forecast(wanted: Sequence[Wanted], sent: int, left: float, rest: Estimate) -> str:
    usual = rest.dollars / max(1, rest.calls)
    most = max(usual, sum(each.most_cost(each.least) for each in wanted) / len(wanted))
    rounds = 0
    while (
        sent < rest.calls and rounds < _MOST_ROUNDS_FORESEEN and (more := (left - sent * usual) // most) > 0
    ):
        sent, rounds = sent + int(more), rounds + 1
    further = f"about {rounds:,} more round{'s' * (rounds != 1)} of up to 24 hours"
    if rounds and any(each.shortest is None for each in wanted):
        further += " (fewer if the first replies are short)"
    if sent >= rest.calls:
        return f"Expect {further}."
    return (
        f"Expect {further}, and then still {rest.calls - sent:,} requests to go."
        if rounds
        else "Expect the budget to run out with it."
    )
