"""Labels that are single letters: grades or classes, or options whose texts are not in the table."""

import re

from bve_core.answers.choice import ChoiceKind
from bve_core.answers.kind import Found
from bve_core.answers.label import LabelKind
from bve_core.records import Labels

_LETTER = re.compile(r"\(?[A-Za-z]\)?")
_SIGN = re.compile(r"\**[-+−](?!\w)|\*(?!\*)| (?:plus|minus)\b")
_CHOICE = ChoiceKind({})


def are_letters(labels: Labels) -> bool:
    return bool(labels.names) and all(map(_LETTER.fullmatch, labels.names))


class LetterLabelKind(LabelKind):
    """Such a label is also found wherever an option's letter would be."""

    nouns = ChoiceKind.nouns

    def in_field(self, value: str) -> Found | None:
        return self.whole(value) or self._label(_CHOICE.in_field(value), value)

    def announced(self, line: str) -> Found | None:
        return self.whole(line) or self._label(_CHOICE.announced(line), line) or super().announced(line)

    def bare(self, reply: str) -> Found | None:
        return super().bare(reply) or self._label(_CHOICE.bare(reply), reply)

    def alone(self, line: str) -> Found | None:
        return self.whole(line) or self._label(_CHOICE.alone(line), line)

    def opening(self, line: str) -> Found | None:
        return self._label(_CHOICE.opening(line), line) or LabelKind(self._labels).opening(line)

    def concluded(self, sentence: str) -> Found | None:
        return super().concluded(sentence) or self._label(_CHOICE.concluded(sentence), sentence)

    def _label(self, found: Found | None, text: str) -> Found | None:
        # The grades `A-` and `A*` are not `A`.
        if found is None or _SIGN.match(text, found.span[1]):
            return None
        letter = text[slice(*found.span)].strip("()")
        label = self.canonical(letter) or self.canonical(f"({letter})")
        return Found(label, found.span) if label else None
