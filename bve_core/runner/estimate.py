"""What a run will cost, roughly, before it starts."""

from collections.abc import Sequence
from dataclasses import dataclass

from bve_core.money import dollars
from bve_core.providers import is_rule
from bve_core.providers.access import endpoint, is_local
from bve_core.providers.base import DEFAULT_MAX_TOKENS
from bve_core.providers.prices import Prices
from bve_core.records import Case, Request, Run, Settings, Usage
from bve_core.registry import procedure_for
from bve_core.runner.plan import remote_models
from bve_core.runner.trial import first_request

_BYTES_PER_TOKEN = 3.3
_TYPICAL_OUTPUT = 500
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

    def __str__(self) -> str:
        trials = f"{self.trials:,} trial{'s' * (self.trials != 1)}"
        if not self.calls:
            return f"{trials}, no model calls, no cost."
        priced = f"about {dollars(self.dollars)}" if self.dollars or not self.unpriced else ""
        unknown = f"no price is known for {', '.join(self.unpriced)}" if self.unpriced else ""
        calls = f"{self.calls:,} call{'s' * (self.calls != 1)}"
        return f"{trials}, {calls}: {'; '.join(filter(None, (priced, unknown)))}."


def input_tokens(request: Request) -> int:
    return round(len(request.text.encode(errors="replace")) / _BYTES_PER_TOKEN)


def cost_range(
    prices: Prices, model: str, request: Request, settings: Settings, *, batch: bool = False
) -> tuple[float, float]:
    """The least and the most that one call can cost."""
    tokens, longest = input_tokens(request), settings.max_tokens or DEFAULT_MAX_TOKENS
    least, most = Usage(input=tokens // 2), Usage(input=2 * tokens, output=longest)
    return prices.cost(model, least, batch=batch) or 0, prices.cost(model, most, batch=batch) or 0


def estimate(run: Run, cases: Sequence[Case], base_url: str | None, trials: int | None = None) -> Estimate:
    """For the whole plan, or for so many of its trials."""
    study, prices = procedure_for(run.corpus), Prices()
    trials = run.planned if trials is None else trials
    each_arm = trials / len(run.arms)
    sample = cases[:: max(1, len(cases) // _SAMPLED_CASES)]
    output = min(_TYPICAL_OUTPUT, run.settings.max_tokens or _TYPICAL_OUTPUT)
    calls = total = 0.0
    for arm in run.arms:
        if is_rule(arm.model):
            continue
        opening = sum(
            input_tokens(first_request(study, c.shown, arm.mode, run.settings)) for c in sample
        ) // len(sample)
        asked = [arm.model] * study.most_turns(arm.mode) + (
            [run.settings.judge] if run.settings.judge else []
        )
        for turn, model in enumerate(asked):
            usage = Usage(input=opening + turn * output, output=output)
            total += each_arm * (prices.cost(model, usage, batch=run.delivery == "batch") or 0)
            calls += each_arm
    unpriced = tuple(model for model in remote_models(run) if prices.of(model) is None)
    far_away = any(not is_local(endpoint(model.partition("/")[0], base_url)) for model in unpriced)
    return Estimate(trials, round(calls), total, unpriced, may_cost=trials > 0 and (total > 0 or far_away))
