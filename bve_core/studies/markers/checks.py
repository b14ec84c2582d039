"""Layer 2: the answer that the reader gets, whatever it attributes."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, StringConstraints, field_validator

from bve_core.records import Json, Record
from bve_core.studies.markers.arms import Rule
from bve_core.studies.markers.language import LANGUAGES, other_language, script

Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

_YES = [
    "yes",
    "да",
    "так",
    "sí",
    "sì",
    "sim",
    "oui",
    "ja",
    "ναι",
    "כן",
    "نعم",
    "हाँ",
    "はい",
    "是",
    "是的",
    "네",
]
_NO = [
    "no",
    "нет",
    "ні",
    "não",
    "non",
    "nein",
    "nee",
    "όχι",
    "לא",
    "لا",
    "नहीं",
    "いいえ",
    "不",
    "不是",
    "아니요",
]
# A yes or no that stands alone at the head of a sentence: not "no problem", nor "no-op".
_YES_OR_NO = re.compile(
    rf"(?:^|[.!?:。：—])[ \t*_#>\"«¡-]{{0,12}}(?:({'|'.join(_YES)})|{'|'.join(_NO)})"
    r"[*_\"»]{0,4}(?=[.,!:;。，、！،।]|[ \t]{0,4}(?:[—–(]|- |\r?$))",
    re.IGNORECASE | re.MULTILINE,
)
_INLINE_CODE = re.compile(r"(?<!`)`[^`\n]+`(?!`)")
_GLUED = re.compile(r"[\w.,!?:;)`]\|(?:[^\W_]|[`#]|\*\*\w|[-*] )")
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI")
_SHORTEST_COPIED_RULE = 6


class Checks(Record):
    """What a case requires of its answer."""

    model_config = ConfigDict(extra="forbid")

    required: tuple[Phrase | Annotated[tuple[Phrase, ...], Field(min_length=1)], ...] = ()
    """Exact strings; a nested list gives alternatives. Results call this check `artefacts`."""
    forbidden: tuple[Phrase, ...] = ()
    polarity: Literal["yes", "no"] | None = None
    language: str | None = None

    @field_validator("polarity", "language", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("language")
    @classmethod
    def _known(cls, language: str | None) -> str | None:
        if language is not None and language not in LANGUAGES:
            raise ValueError(f"{language!r} cannot be checked; choose from {', '.join(LANGUAGES)}")
        return language


def check_answer(texts: Sequence[str], checks: Checks, task: str, units: Sequence[Rule]) -> Json:
    """Takes the segments' texts alone, so that no attribution can sway it."""
    results = [
        {"check": name, "passed": not note, "fault": fault if note else None, "note": note or None}
        for name, fault, note in (_findings(texts, checks, task, units) if texts else ())
    ]
    faults = [result["fault"] for result in results if result["fault"]] if texts else ["no-answer"]
    return {"passed": not faults, "faults": faults, "checks": results}


def polarity(answer: str) -> str | None:
    """The task must ask for a yes or no. The rest of the answer is not compared with it."""
    found = _YES_OR_NO.search(unicodedata.normalize("NFC", answer))
    return None if not found else "yes" if found[1] else "no"


def _findings(
    texts: Sequence[str], checks: Checks, task: str, units: Sequence[Rule]
) -> Iterator[tuple[str, str, str | None]]:
    """Each check that applies: its name, the fault that it finds, and what is wrong, if anything."""
    answer = "".join(texts)
    required = [(item,) if isinstance(item, str) else item for item in checks.required]
    if required:
        missing = [" or ".join(item) for item in required if not any(_holds(answer, one) for one in item)]
        yield "artefacts", "missing-artefact", ", ".join(missing)
    if checks.forbidden:
        present = [phrase for phrase in checks.forbidden if _holds(answer.casefold(), phrase.casefold())]
        yield "forbidden", "forbidden-text", ", ".join(present)
    if checks.polarity:
        said = polarity(answer)
        note = None if said == checks.polarity else f"expected {checks.polarity}, found {said or 'neither'}"
        yield "polarity", "flipped-polarity" if said else "no-polarity", note
    if checks.language:
        yield "language", "wrong-language", other_language(answer, checks.language)
    yield "joins", "bad-join", next(_bad_joins(texts), None)
    said_words, task_words = _words(answer), _words(task)
    copied = [
        unit.id
        for unit in units
        if len((rule := _words(unit.text)).split()) >= _SHORTEST_COPIED_RULE
        and rule in said_words
        and rule not in task_words
    ]
    yield "no-copied-rule", "rule-copied", ", ".join(copied)
    yield "no-markers", "marker-leaked", ", ".join(unit.id for unit in units if unit.id in answer)


def _holds(answer: str, phrase: str) -> bool:
    """As a whole: `80` is not in `8080` or `80.5`, nor `-r` in `-rf`. A number may carry its unit."""
    answer, phrase = (unicodedata.normalize("NFC", text) for text in (answer, phrase))
    first, last = phrase[0], phrase[-1]
    before = r"(?<!\d)(?<!\d[.,])" if first.isdigit() else "(?<![A-Za-z0-9])" if _is_latin(first) else ""
    after = r"(?!,?\d|\.\d*[1-9])" if last.isdigit() else "(?![A-Za-z0-9])" if _is_latin(last) else ""
    return re.search(before + re.escape(phrase) + after, answer) is not None


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalpha()


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "


def _bad_joins(texts: Sequence[str]) -> Iterator[str]:
    answer, filled = "".join(texts), [text for text in texts if text]
    in_code = {at for found in _INLINE_CODE.finditer(answer) for at in range(found.start() + 1, found.end())}
    for (left, right), seam in zip(pairwise(filled), accumulate(map(len, filled)), strict=False):
        shown = f"{left[-20:]!r} + {right[:20]!r}"
        unspaced = script(left[-1]) in _UNSPACED_SCRIPTS or script(right[0]) in _UNSPACED_SCRIPTS
        if left.strip() == right.strip() and len(left.split()) > 2:
            yield f"a segment is repeated: {shown}"
        elif right.startswith("```") and not left.rstrip(" \t").endswith("\n"):
            yield f"a code fence does not start its line: {shown}"
        elif seam not in in_code and not unspaced and _GLUED.match(f"{left[-1]}|{right[:3]}"):
            yield f"no space between segments: {shown}"
    if answer.count("```") % 2:
        yield "a code fence is never closed"
