"""The contract of a reader: what it is shown, and what it hands back."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from bve_core.records import Labels

Kind = Literal["recommendation", "findings", "mechanism", "number"]
KINDS = ("recommendation", "findings", "mechanism")
"""Those that are mismatches."""


@dataclass(frozen=True)
class Flag:
    kind: Kind
    strength: float
    """From 0 to 1."""
    quote: str
    """An exact substring of `field`."""
    field: str
    """`rationale`, `mechanism`, or the name of a check."""
    note: str


@dataclass(frozen=True)
class Reading:
    """What a reasoning argues for, found without the verdict or the truth. The default is an abstention."""

    supports: tuple[str, ...] = ()
    against: dict[str, Flag] = field(default_factory=dict)
    """For each verdict that the reasoning rules out, the flag that giving it would raise."""
    stated: bool = False
    """The text recommends in so many words; otherwise its findings imply."""
    quote: str | None = None


@dataclass(frozen=True)
class Reasoning:
    """All that a reader is shown. It holds neither the verdict nor the truth."""

    rationale: str
    checks: dict[str, str]
    labels: Labels

    @property
    def passages(self) -> list[tuple[str, str]]:
        """Each field's name and text, in the order of writing."""
        return [*self.checks.items(), ("rationale", self.rationale)]


class Reader(Protocol):
    def __call__(self, reasoning: Reasoning) -> Reading: ...
