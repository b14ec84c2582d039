"""Where sentences begin and end, and the words that keep one from asserting anything."""

import re

Span = tuple[int, int]

DOUBT = re.compile(
    r"\b(?:not|no(?= \w)|never|none|neither|nor|cannot|unable|impossible|insufficient|unclear|unsure|whether"
    r"|either|maybe|perhaps|might|could|unless|incorrect|wrong)\b|n['’]t\b|\?",
    re.IGNORECASE,
)
PAUSE = r"wait|hm+|oops|actually|sorry|hold on|correction|on (?:second thoughts?|reflection)"
"""The words with which a model stops to think again."""
ABBREVIATIONS = (
    "Mr",
    "Mrs",
    "Ms",
    "Dr",
    "St",
    "Mt",
    "Jr",
    "Sr",
    "Prof",
    "Rs",
    "vs",
    "approx",
    "e.g",
    "i.e",
    "п.п",
)
"""The stop after one of these seldom ends a sentence."""
_STOP = re.compile(r"""[.!?。][*_"”')]{0,3}+(?=\s)""")
_ABBREVIATION = re.compile(rf"\b(?:[A-Z]|{'|'.join(map(re.escape, ABBREVIATIONS))})\Z")
_STARTER = re.compile(
    r"\s+(?:It|This|That|The|These|They|There\w*|He|She|We|I|So|Thus|Hence|However|But|Answer|Final)[ ,':]"
    rf"|\s+(?i:{PAUSE})\b"
)
_DOTTED = re.compile(r"(?:[A-Za-z]\.[A-Za-z]|\b(?i:etc|inc|ltd|corp))\Z")
_GOES_ON = re.compile(r" +[a-z\d&]")
VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|can|will|means)\b|\b(?i:it|that)['’]s\b")
_PREAMBLE = re.compile(
    rf"\W*(?:{PAUSE}|sure|okay|ok|well|certainly|of course"
    r"|let|here|i|we|first|step|to|(?:good|great) question)"
    r"(?:[ ,.!'’]|\Z)|#",
    re.IGNORECASE,
)
_MOST_TERSE_WORDS = 8
_WRAPPED = re.compile(
    r"""(\*{1,3}|_{1,2}|`+|["'$])(.+?)\.?\1|“(.+?)\.?”|\\\((.+)\\\)|\\text(?:bf)?\{(.+)\}"""
)
_FARTHEST = 1000
"""No sentence is followed for more characters, which keeps the reading of a looping reply linear."""


def sentence_end(text: str, position: int = 0) -> int:
    """Just past the stop of the sentence at this position, or the end of its line."""
    end = line_end(text, position)
    return next((stop.end() for stop in _STOP.finditer(text, position, end) if _ends_sentence(stop)), end)


def sentence_start(text: str, position: int) -> int:
    start = line_start(text, position)
    stops = reversed(list(_STOP.finditer(text, start, position)))
    return next((stop.end() for stop in stops if _ends_sentence(stop)), start)


def line_start(text: str, position: int) -> int:
    farthest = max(position - _FARTHEST, 0)
    return max(text.rfind("\n", farthest, position) + 1, farthest)


def line_end(text: str, position: int) -> int:
    end = text.find("\n", position, position + _FARTHEST)
    return min(len(text), position + _FARTHEST) if end < 0 else end


def _ends_sentence(stop: re.Match[str]) -> bool:
    if stop[0] != ".":
        return True
    word = (stop.string, max(stop.start() - 6, 0), stop.start())
    shortened = _ABBREVIATION.search(*word) or (
        _GOES_ON.match(stop.string, stop.end()) and _DOTTED.search(*word)
    )
    return not shortened or bool(_STARTER.match(stop.string, stop.end()))


def is_terse(line: str) -> bool:
    """A name or a phrase, not a sentence or the lead-in to one."""
    is_prose = VERB.search(line) or _PREAMBLE.match(line) or re.search(r"[:?](?:[\s*]|\Z)", line)
    return len(line.split()) <= _MOST_TERSE_WORDS and not is_prose


def trimmed(text: str) -> Span:
    """Without the space, emphasis, quotes and full stop around it."""
    core = text.strip()
    for _ in range(3):
        core = core.removesuffix(".").rstrip()
        wrapped = _WRAPPED.fullmatch(core) if len(core) < _FARTHEST else None
        if wrapped and not (wrapped[1] and wrapped[1] in wrapped[2]):
            core = wrapped[wrapped.lastindex or 0].strip()
        else:
            # Emphasis that began before the answer, as in `**Answer: Paris**`, leaves one half.
            if core.count("**") == 1:
                core = core.removeprefix("**").removesuffix("**").strip().removesuffix(".")
            break
    start = text.find(core)
    return start, start + len(core)


def without_wrapping(text: str) -> str:
    start, end = trimmed(text)
    return text[start:end]
