"""Labels: a closed set of answers, each with many spellings."""

import re
from collections import Counter
from collections.abc import Iterable
from unicodedata import normalize

from bve_core.answers.kind import AnswerKind, Found
from bve_core.records import Labels

MOST_LABELS = 200
_DECORATION = " \t\r\n*_`'\".,!"


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def match_label(text: str, labels: Labels) -> str | None:
    """The label that the whole text spells, whatever its case and separators."""
    if text in labels.names:
        return text
    spellings = labels.aliases | {name: name for name in labels.names}
    for simplify in (str.casefold, lambda word: word.strip(_DECORATION).casefold(), letters):
        wanted = simplify(text.strip())
        found = {label for spelling, label in spellings.items() if simplify(spelling) == wanted}
        # Without its sign, "-1" would pass for the label "1".
        if wanted and len(found) == 1 and not (simplify is letters and wanted.isdigit()):
            return found.pop()
    return None


def label_key(text: str) -> str:
    """Equal for spellings of one label, such as `Not spam` and `not_spam`, or `1.0` and `1`. Signs count."""
    text = re.sub(r"^(-?\d+)[.,]0+$", r"\1", normalize("NFKC", text).strip().casefold())
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", "_", re.sub(r"(?<=\w)\.$", "", text))


def find_label(text: str, names: Iterable[str]) -> str | None:
    """Stricter than reading a reply, since a truth that is guessed wrong spoils every score."""
    alike = [name for name in names if label_key(name) == label_key(text)]
    return text if text in alike else alike[0] if len(alike) == 1 else None


def usual_spellings(texts: Iterable[str]) -> dict[str, str]:
    """For each text, the commonest way in which it is written."""
    usual: dict[str, str] = {}
    counted = Counter(filter(None, texts)).most_common()
    return {text: usual.setdefault(label_key(text), normalize("NFC", text)) for text, _ in counted}


class LabelKind(AnswerKind):
    name = "label"

    def __init__(self, labels: Labels) -> None:
        self._labels = labels

    def canonical(self, written: str) -> str | None:
        return match_label(written, self._labels)

    def announced(self, line: str) -> Found | None:
        return self.whole(line)

    def unannounced(self, text: str) -> Found | None:
        return self.whole(text)
