"""The contract of a kind of answer."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from bve_core.records import KindName

Span = tuple[int, int]


class Found(NamedTuple):
    """An answer in its stored spelling, and where it was written."""

    verdict: str
    span: Span

    def shifted(self, by: int) -> "Found":
        return Found(self.verdict, (self.span[0] + by, self.span[1] + by))


class AnswerKind(ABC):
    name: ClassVar[KindName]

    @abstractmethod
    def canonical(self, written: str) -> str | None:
        """The stored spelling of an expected cell or a bare value. None if it is no answer of this kind."""

    def equal(self, given: str, expected: str) -> bool:
        """Both are stored spellings."""
        return given == expected

    def in_field(self, value: str) -> Found | None:
        """The answer in a value that holds nothing else, such as a JSON field or a box."""
        return self.whole(value) or self.announced(value)

    @abstractmethod
    def announced(self, line: str) -> Found | None:
        """The answer in the rest of the line that follows words such as "the answer is"."""

    @abstractmethod
    def unannounced(self, text: str) -> Found | None:
        """The answer of a reply that has no such words."""

    def whole(self, text: str) -> Found | None:
        verdict = self.canonical(text)
        return None if verdict is None else Found(verdict, trimmed(text, 0, len(text)))


def trimmed(text: str, start: int, end: int) -> Span:
    """Without the space, emphasis and full stop around it."""
    part = text[start:end]
    core = part.strip().lstrip('*`"“ ').rstrip('*`"”. ') or part.strip()
    start += part.find(core)
    return start, start + len(core)
