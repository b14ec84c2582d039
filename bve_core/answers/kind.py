"""The contract of a kind of answer."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from bve_core.answers.sentences import Span, trimmed
from bve_core.records import KindName


class Found(NamedTuple):
    """An answer in its stored spelling, and where it was written."""

    verdict: str
    span: Span


def shifted(found: Found | None, by: int) -> Found | None:
    return found and Found(found.verdict, (found.span[0] + by, found.span[1] + by))


class AnswerKind(ABC):
    """The finding methods differ in how much the place itself says that an answer stands there."""

    name: ClassVar[KindName]
    nouns: ClassVar[tuple[str, ...]] = ("answer", "verdict")
    """What a reply calls its answer."""

    @abstractmethod
    def canonical(self, written: str) -> str | None:
        """The stored spelling of an expected cell or a bare value. None if it is no answer of this kind."""

    def equal(self, given: str, expected: str) -> bool:
        """Both are stored spellings."""
        return given == expected

    def same(self, one: str, other: str) -> bool:
        """For two given answers, of which neither is the standard."""
        return self.equal(one, other) or self.equal(other, one)

    def whole(self, text: str) -> Found | None:
        verdict = self.canonical(text)
        return None if verdict is None else Found(verdict, trimmed(text))

    def in_field(self, value: str) -> Found | None:
        """In a place that holds nothing but the answer, such as a JSON field or a box."""
        return self.whole(value)

    @abstractmethod
    def announced(self, line: str) -> Found | None:
        """At the start of what follows words such as "the answer is"."""

    def bare(self, reply: str) -> Found | None:
        """A reply that is nothing but the answer."""
        return self.alone(reply) if "\n" not in reply.strip() else None

    def alone(self, line: str) -> Found | None:
        """A line of a longer reply that is nothing but the answer."""
        return self.whole(line)

    def opening(self, line: str) -> Found | None:
        """At the start of a reply that goes on to explain."""
        return self.alone(line)

    def concluded(self, sentence: str) -> Found | None:
        """In the sentence that closes a complete reply."""
        return None
