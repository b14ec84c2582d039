"""A round of the trainer, and the text that keeps its progress."""

import json
from dataclasses import dataclass, replace

from pydantic import TypeAdapter, ValidationError

from bve_core.answers.options import options_of
from bve_core.studies.ab.trainer.deck import Deck
from bve_core.studies.tasks.cases import kind_of

_SAVED = TypeAdapter(tuple[str, int, tuple[str, ...]])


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
    def offered(self) -> dict[str, str]:
        """The answers to choose from, with their meanings. A number or a text is typed."""
        labels = self.deck.corpus.labels
        if self.deck.corpus.answers.kind == "choice":
            return options_of(self.deck.cases[self.position].shown)
        return {label: labels.meanings.get(label, "") for label in labels.names}

    @property
    def saved(self) -> str:
        return json.dumps([self.deck.id, self.position, self.verdicts], separators=(",", ":"))

    def restored(self, saved: str) -> "Round":
        """Progress from another deck, or that makes no sense, is no progress."""
        try:
            deck_id, position, given = _SAVED.validate_json(saved)
        except ValidationError:
            return self
        fits = position >= 0 and len(given) - position in (0, 1) and len(given) <= len(self.deck.cases)
        return Round(self.deck, given, position) if fits and deck_id == self.deck.id else self

    def after(self, written: str) -> "Round | None":
        """None where that is no answer of the corpus's kind."""
        verdict = kind_of(self.deck.cases[self.position].shown, self.deck.corpus).canonical(written)
        return replace(self, verdicts=(*self.verdicts, verdict)) if verdict else None
