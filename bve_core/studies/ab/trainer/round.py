"""A round of the trainer, and the short text that keeps its progress."""

from dataclasses import dataclass

from bve_core.studies.ab.trainer.deck import Deck


@dataclass(frozen=True)
class Round:
    deck: Deck
    verdicts: tuple[str, ...] = ()
    position: int = 0
    """The case on screen; past the last one comes the score."""

    @property
    def answered(self) -> bool:
        return self.position < len(self.verdicts)

    @property
    def finished(self) -> bool:
        return self.position == len(self.deck.cases)

    @property
    def saved(self) -> str:
        numbers = [self.position, *map(self.deck.corpus.labels.names.index, self.verdicts)]
        return "-".join([self.deck.id, *map(str, numbers)])

    def restored(self, saved: str) -> "Round":
        """Progress from another deck, or that makes no sense, is no progress."""
        deck_id, *parts = saved.split("-")
        if deck_id != self.deck.id or not parts or not all(p.isdecimal() and len(p) < 5 for p in parts):
            return self
        (position, *given), labels = map(int, parts), self.deck.corpus.labels.names
        if len(given) - position not in (0, 1) or len(given) > len(self.deck.cases):
            return self
        if any(number >= len(labels) for number in given):
            return self
        return Round(self.deck, tuple(labels[number] for number in given), position)
