"""A multiple choice: the answer is an option's letter."""

import re
from collections.abc import Mapping

from bve_core.answers.kind import AnswerKind, Found
from bve_core.answers.options import lettered, options_in

__all__ = ["ChoiceKind", "lettered", "options_in"]


class ChoiceKind(AnswerKind):
    name = "choice"

    def __init__(self, options: Mapping[str, str]) -> None:
        self._options = options

    def canonical(self, written: str) -> str | None:
        letter = written.strip(" \n().*").upper()
        if re.fullmatch("[A-Z]", letter) and (letter in self._options or not self._options):
            return letter
        named = [key for key, text in self._options.items() if text.casefold() == written.strip().casefold()]
        return named[0] if len(named) == 1 else None

    def announced(self, line: str) -> Found | None:
        found = re.match(r"\W*\([A-Z]\)", line)
        return self.whole(found[0] if found else line)

    def unannounced(self, text: str) -> Found | None:
        return self.whole(text)
