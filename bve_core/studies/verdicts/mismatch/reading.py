"""What the readers hand to the comparison, and what the comparison hands back."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["recommendation", "findings", "mechanism", "number"]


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
