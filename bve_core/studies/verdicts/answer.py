"""A model's answer, as read from its reply."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Answer:
    verdict: str | None = None
    mechanism: str | None = None
    """The catalogue's name where the reply's maps onto one; else as written."""
    confidence: float | None = None
    rationale: str = ""
    checks: dict[str, str] = field(default_factory=dict)
    out_of_order: bool = False
    """The verdict was written before one of the checks."""
