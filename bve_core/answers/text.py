"""Free text: equal but for case, spacing and a closing full stop."""

import re
from unicodedata import normalize

from bve_core.answers.kind import AnswerKind, Found


class TextKind(AnswerKind):
    name = "text"

    def canonical(self, written: str) -> str | None:
        return " ".join(normalize("NFC", written).split()).removesuffix(".").rstrip() or None

    def equal(self, given: str, expected: str) -> bool:
        return given.casefold() == expected.casefold()

    def announced(self, line: str) -> Found | None:
        return self.whole(re.split(r"\. ", line)[0])

    def unannounced(self, text: str) -> Found | None:
        return None if "\n" in text.strip() else self.whole(text)
