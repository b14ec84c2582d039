"""The contract of a reader: what it is shown, and what it hands back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from bve_core.records import KindName, Labels

Kind = Literal["recommendation", "findings", "result", "wording", "thinking", "mechanism", "number"]
KINDS = ("recommendation", "findings", "result", "wording", "thinking")
"""Those that are mismatches."""
COUNTED_FROM = 0.5
"""A flag of less strength is weak: it is shown on its trial, and enters no rate."""
CASES_REMEMBERED = 2048
"""Every arm and repeat has the same question and options, so what is read from those is kept."""


@dataclass(frozen=True)
class Flag:
    kind: Kind
    strength: float
    """From 0 to 1."""
    quote: str
    """An exact substring of `field`."""
    field: str
    """`rationale`, `thinking`, `mechanism`, or the name of a check."""
    note: str

    @property
    def is_mismatch(self) -> bool:
        return self.kind in KINDS and self.strength >= COUNTED_FROM


@dataclass(frozen=True)
class Reading:
    """What a reasoning argues for, found without the verdict or the truth. The default is an abstention."""

    supports: tuple[str, ...] = ()
    against: dict[str, Flag] = field(default_factory=dict)
    """For each verdict that the reasoning rules out, the flag that giving it would raise."""
    stated: bool = False
    """The text concludes in so many words; otherwise its findings imply."""
    quote: str | None = None
    conclusion: str | None = None
    """The result as the text writes it. With nothing in `supports`, it is none of the options."""

    def objection(self, verdict: str) -> Flag | None:
        """Where the answers cannot be listed, a reader overrides this."""
        return self.against.get(verdict)


@dataclass(frozen=True)
class Reasoning:
    """All that a reader is shown. It holds neither the verdict nor the truth."""

    rationale: str
    checks: dict[str, str]
    labels: Labels
    kind: KindName = "label"
    question: str = ""
    options: Mapping[str, str] = field(default_factory=dict)

    @property
    def passages(self) -> list[tuple[str, str]]:
        """Each field's name and text, in the order of writing."""
        return [*self.checks.items(), ("rationale", self.rationale)]


class Reader(Protocol):
    def __call__(self, reasoning: Reasoning) -> Reading: ...
