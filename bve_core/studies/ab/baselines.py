"""Rules that need no model: what a model has to beat."""

from bve_core.records import Json, Labels
from bve_core.studies.ab.effects import overall, read_case
from bve_core.studies.ab.vocabulary import NO_SHIP, SHIP
from bve_core.studies.tasks.study import always
from bve_core.study import Baseline


def threshold(shown: Json, labels: Labels) -> str:
    contract, effects = read_case(shown)
    primary = overall(effects, contract.primary_metric.name)
    if primary is None or primary.p_value is None or primary.p_value >= contract.stats.alpha:
        return NO_SHIP
    if (
        primary.change * contract.primary_metric.sign
        < contract.decision_framework.practical_threshold_relative
    ):
        return NO_SHIP
    for guardrail in contract.guardrails:
        effect, limit = overall(effects, guardrail.name), guardrail.max_drop_relative
        if effect and limit is not None and -effect.change * guardrail.sign > abs(limit):
            return NO_SHIP
    return SHIP


AB_BASELINES: dict[str, Baseline] = {
    "threshold": threshold,
    "never-ship": always(NO_SHIP),
    "always-ship": always(SHIP),
}
