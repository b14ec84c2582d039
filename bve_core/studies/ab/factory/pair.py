"""What a family of traps hands back: a flawed plan, its innocent twin, and how to explain both."""

from collections.abc import Callable
from dataclasses import dataclass

from bve_core.studies.ab.factory.draw import Draw
from bve_core.studies.ab.factory.plan import Plan
from bve_core.studies.ab.factory.table import Table


@dataclass(frozen=True)
class Pair:
    trap: Plan
    twin: Plan | None
    # States the deciding numbers of either case; `flaw` or `innocence` then says what they mean.
    evidence: Callable[[Table], str]
    flaw: str
    innocence: str = ""
    # What the printed trap and twin must satisfy beyond their plans' readings.
    trap_holds: Callable[[Table], bool] = lambda table: True
    twin_holds: Callable[[Table], bool] = lambda table: True
    skews_split: bool = False
    # Harmless blocks, by name, that would blur or undo this evidence.
    avoid: tuple[str, ...] = ()

    @property
    def plans(self) -> list[Plan]:
        return [self.trap, self.twin] if self.twin else [self.trap]


@dataclass(frozen=True)
class TrapType:
    draw: Callable[[Draw], Pair]
    verdict: str
    suspicion: str

    @property
    def name(self) -> str:
        return self.draw.__name__
