"""Thinking tries one answer after another, so only where it ends up is read."""

import re

from bve_core.answers.sentences import PAUSE, sentence_start
from bve_core.mismatch.text import CHECKS

_LONGEST = 1200
_RECONSIDERS = re.compile(
    rf"(?:\A|[.!?…\n—]|\b(?:but|no|oh),?)[\s*]*(?:{PAUSE}|alternatively|then again|scratch that"
    r"|let me (?:double[- ]check|check|verify|re\w+))\b",
    re.IGNORECASE,
)
_CONFIRMS = re.compile(
    r"(?:\byes|\byep|(?:that|it|this)(?: is|['’]s| seems| looks) (?:right|correct)|checks out"
    r"|confirmed)\W*\Z",
    re.IGNORECASE,
)
_FINDS_FAULT = re.compile(r"\b(?:no|not|wrong|mistake|forgot|actually)\b", re.IGNORECASE)
_CHANGES_MIND = re.compile(rf"{_FINDS_FAULT.pattern}|\b(?:answer|so)\b", re.IGNORECASE)


def last_thoughts(thinking: str) -> str:
    """From the last second thought on. A check is read with what it checks, unless it only confirms."""
    text = thinking.rstrip()
    start = sentence_start(text, len(text) - _LONGEST) if len(text) > _LONGEST else 0
    end = until = len(text)
    for turn in reversed(list(_RECONSIDERS.finditer(text, start))):
        opens = max(sentence_start(text, turn.end()), start)
        thought = text[opens:end]
        if _CONFIRMS.search(thought) and not _CHANGES_MIND.search(thought):
            end = min(opens, end)
        elif opens < end and (
            not CHECKS.search(text, opens, until) or _FINDS_FAULT.search(text, opens, until)
        ):
            return thought.strip()
        until = opens
    return text[start:end].strip()
