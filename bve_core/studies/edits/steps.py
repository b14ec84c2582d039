"""A text as steps: its sentences and lines, each with the space that follows it."""

import re
from collections.abc import Iterable, Iterator

from bve_core.answers.sentences import sentence_end

_MARKER = re.compile(r"[\s#>*_•-]*(?:(?i:step) ?\d+\b[.:)]?|\d{1,2}[.)](?=[\s*]|\Z))?[\s*_]*")
"""What numbers or bullets a step, and is no part of its claim."""
_SPACE = re.compile(r"\s*")
_WORD = re.compile(r"[^\W_]")
_DISPLAY = re.compile(r"\\\[.{0,1000}?\\\]|\$\$.{0,1000}?\$\$|\\begin\{.{0,1000}?\\end\{[\w*]+\}", re.DOTALL)
_STOP_IN_FORMULA = re.compile(r"\.(?: ?\$\$|\$| ?\\[\])])(?=\s)|\\\](?= +[A-Z])")
_CALCULATION = re.compile(r"\d[^=\d]{0,30}?(?:[-−+*/×÷^]|\\times|\\cdot|\bx\b)[^=\d]{0,6}\d[^=]{0,200}=")
_LEADS_IN = re.compile(
    r".*[:,][\s*_]*|\s*#+ .*|[\s\d.)-]*\*\*[^*=]+\*\*\s*"
    r"|\W*(?:let['’]s|let (?:me|us)) [a-z ]*step[ -]by[ -]step\W*",
    re.IGNORECASE | re.DOTALL,
)


def sentences(text: str) -> Iterator[str]:
    """Joined, they are the text. A displayed formula is one, however many lines it takes."""
    start = 0
    while start < len(text):
        display = _DISPLAY.match(text, start)
        end = _space_end(text, display.end() if display else _prose_end(text, start))
        yield text[start:end]
        start = end


def _prose_end(text: str, start: int) -> int:
    end = sentence_end(text, start)
    stop = _STOP_IN_FORMULA.search(text, start, end)
    return stop.end() if stop else end


def _space_end(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def calculates(text: str) -> bool:
    return bool(_CALCULATION.search(text))


def claim_start(sentence: str) -> int:
    marker = _MARKER.match(sentence)
    return marker.end() if marker else 0


def split(text: str) -> list[str]:
    return as_steps(sentences(text))


def as_steps(pieces: Iterable[str]) -> list[str]:
    """A number, a heading or a lead-in belongs to what follows it, and goes if that is missing or empty."""
    steps, opening = [], ""
    for piece in pieces:
        opening = opening + piece if piece else ""
        if _WORD.search(piece, claim_start(piece)) and not _LEADS_IN.fullmatch(piece):
            steps.append(opening)
            opening = ""
    return steps
