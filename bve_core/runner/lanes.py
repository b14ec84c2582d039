"""How many calls each server takes at once, and which trials wait in line for it."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass

from bve_core.config import load_config
from bve_core.providers import is_rule
from bve_core.providers.access import Access, for_model, site
from bve_core.records import Run

DEFAULT_CONCURRENCY = 8


@dataclass(frozen=True)
class Lane:
    """Arms whose trials are played in the order of the plan, so many at a time."""

    arms: Container[int]
    width: int = DEFAULT_CONCURRENCY


class Sites:
    """The servers of a run. One keeps its limit under any model, protocol or key."""

    def __init__(self, run: Run, access: Access) -> None:
        self._run = run
        self.of = {model: site(access.server_for(model).url) for model in run.called_models}
        stated = [(site(each.base_url), each.concurrency) for each in load_config().endpoints.values()]
        stated += [(where, for_model(access.concurrency, model)) for model, where in self.of.items()]
        self.limits = {
            where: min((limit for at, limit in stated if at == where and limit), default=DEFAULT_CONCURRENCY)
            for where in self.of.values()
        }

    def lanes(self, *, in_step: bool) -> list[Lane]:
        """One for each server, so that none waits for another, or one for all. Rules join the first."""
        arms, first = defaultdict(set), next(iter(self.limits), "")
        for position, arm in enumerate(self._run.arms):
            arms[first if is_rule(arm.model) else self.of[arm.model]].add(position)
        lanes = [Lane(there, self.limits.get(where, DEFAULT_CONCURRENCY)) for where, there in arms.items()]
        return [Lane(range(len(self._run.arms)), sum(lane.width for lane in lanes))] if in_step else lanes
