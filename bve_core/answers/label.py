"""Labels: a closed set of answers, each with many spellings."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice
from unicodedata import normalize

from bve_core.answers.kind import AnswerKind, Found, shifted
from bve_core.answers.sentences import DOUBT, without_wrapping
from bve_core.records import Labels

MOST_LABELS = 200
_LONGEST_LABEL = 1000
_EDGE = r"""[\s_`'"“”‘’,!。✅❌✔\ufe0f]|\*\*"""
_DECORATION = re.compile(rf"\A(?:{_EDGE}|[-•>#]+ )++|(?:{_EDGE}|\.){{1,12}}\Z")
_BRACKETED = re.compile(r"\((.+)\)|\[(.+)\]|\{(.+)\}|<(.+)>|\*(.+)\*")
_SEPARATOR = re.compile(r"(?<=[^\W_])[\s_\-‐‑–—/.,:'’]++(?!(?<=[\s_][-.])\d)(?=[^\W_])")
_ASIDE = re.compile(r"[.!;,:]\**(?= )| \(| (?:because|since|as) | [—–-] |—")
_QUALIFIED = re.compile(r"\W*(?:or|but|unless|if|maybe|perhaps|wait|actually)\b", re.IGNORECASE)
_FIELD_NAME = re.compile(
    r"[*# ]*(?:label|class\w*|category|decision|prediction|sentiment)\**:", re.IGNORECASE
)
_PREDICATE = re.compile(
    r"(?:\b(?:is|are|as|it['’]s|So,|Therefore,|Thus,)|:)\**(?: (?:therefore|clearly|indeed))?(?: an?)? "
)
_CONDITION = re.compile(r"\b(?:if|or)\b", re.IGNORECASE)
_Index = tuple[Callable[[str], str], dict[str, set[str]]]


class LabelKind(AnswerKind):
    name = "label"

    def __init__(self, labels: Labels) -> None:
        self._labels = labels

    def canonical(self, written: str) -> str | None:
        return match_label(written, self._labels)

    def announced(self, line: str) -> Found | None:
        if found := self.whole(line):
            return found
        # A label may itself hold a comma or a bracket, so the longest reading is tried first.
        for aside in reversed(list(islice(_ASIDE.finditer(line), 4))):
            if found := self.whole(line[: aside.start()].rstrip(",")):
                rest = line[aside.end() :]
                other = self.canonical(_ASIDE.split(rest)[0].rstrip(")"))
                hedged = other not in (None, found.verdict) or (aside[0][0] != "." and _QUALIFIED.match(rest))
                return None if hedged else found
        return None

    def opening(self, line: str) -> Found | None:
        named = _FIELD_NAME.match(line)
        start = named.end() if named else 0
        found = shifted(self.announced(line[start:]), start)
        # "Positive: the acting" heads one side of an argument.
        return None if found and line[found.span[1] :].lstrip("*").startswith((":", " as ")) else found

    def concluded(self, sentence: str) -> Found | None:
        for verb in reversed(list(_PREDICATE.finditer(sentence))[-3:]):
            if found := self.whole(sentence[verb.end() :]):
                before = sentence[: verb.end()]
                doubted = DOUBT.search(before) or _CONDITION.search(before)
                return None if doubted else shifted(found, verb.end())
        return None


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def match_label(text: str, labels: Labels) -> str | None:
    """The label that the whole text spells, whatever its case and separators. Signs and symbols count."""
    if text in labels.names:
        return text
    if len(text) > _LONGEST_LABEL:
        return None
    plain = _DECORATION.sub("", without_wrapping(text))
    bracketed = _BRACKETED.fullmatch(plain)
    inner = _DECORATION.sub("", bracketed[bracketed.lastindex or 0]) if bracketed else None
    indexes = _indexes(labels.names, tuple(labels.aliases.items()))
    for written in dict.fromkeys(filter(None, (text.strip(), plain, inner))):
        for simplify, index in indexes:
            if len(found := index.get(simplify(written), ())) == 1:
                return next(iter(found))
    return None


@lru_cache(maxsize=64)
def _indexes(names: tuple[str, ...], aliases: tuple[tuple[str, str], ...]) -> list[_Index]:
    """The labels by ever looser spellings."""
    spellings = dict(aliases) | {name: name for name in names}
    indexes: list[_Index] = []
    for simplify in (str.strip, str.casefold, label_key, _run_together):
        index = defaultdict(set)
        for spelling, label in spellings.items():
            index[simplify(spelling)].add(label)
        indexes.append((simplify, dict(index)))
    return indexes


def _run_together(text: str) -> str:
    """Between digits a separator stays, since `1.5`, `1-5` and `15` are three labels."""

    def kept(gap: re.Match[str]) -> str:
        return gap[0] if gap.string[gap.start() - 1].isdigit() and gap.string[gap.end()].isdigit() else ""

    return re.sub(r"\s", "", _SEPARATOR.sub(kept, label_key(text)))


def label_key(text: str) -> str:
    """Equal for spellings of one label, such as `Not spam` and `not_spam`, or `1.0` and `1`. Signs count."""
    text = re.sub(r"^(-?\d+)[.,]0+$", r"\1", normalize("NFKC", text).replace("−", "-").strip().casefold())
    # A hyphen after a space is a sign, as in `shift -1`.
    return re.sub(r"(?<=[^\W_])[\s_-]++(?<![\s_]-)(?=\w)", "_", re.sub(r"(?<=\w)\.$", "", text))


def find_label(text: str, names: Iterable[str]) -> str | None:
    """Stricter than reading a reply, since a truth that is guessed wrong spoils every score."""
    alike = [name for name in names if label_key(name) == label_key(text)]
    return text if text in alike else alike[0] if len(alike) == 1 else None


def usual_spellings(texts: Iterable[str]) -> dict[str, str]:
    """For each text, the commonest way in which it is written."""
    usual: dict[str, str] = {}
    counted = Counter(filter(None, texts)).most_common()
    return {text: usual.setdefault(label_key(text), normalize("NFC", text)) for text, _ in counted}
