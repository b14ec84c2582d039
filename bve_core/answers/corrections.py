"""Second thoughts: what a reply makes of an answer that it has already given."""

import re

from bve_core.answers.kind import AnswerKind, Found, shifted
from bve_core.answers.sentences import PAUSE, line_end, sentence_end, sentence_start
from bve_core.answers.statements import Statement

_BREAK = r"[\s,.:;!…*—–-]"
_IS_WRONG = (
    r"(?:that|this|it|my answer)(?:(?:['’]s| is| was) (?:wrong|incorrect|a mistake"
    r"|not (?:quite )?(?:right|correct))"
    r"|(?: is| was)n['’]t (?:right|correct)| can(?:not|['’]t) be right)"
)
_OWNS_UP = r"I (?:made (?:a mistake|an error)|was wrong|miscalculated|misread)|my mistake|scratch that"
_SECOND_THOUGHT = re.compile(
    rf"(?:[\n.!?,;…—]|\A)[ *(]{{0,4}}(?:(?:but|oh|no),? )?(?:{PAUSE}|{_OWNS_UP})\b(?! for\b)", re.IGNORECASE
)
# "That is wrong" is about the answer only where nothing else has been mentioned since.
_RETRACTS = re.compile(
    rf"(?:{_BREAK}++|(?:{PAUSE}|but|oh|no|let me (?:re\w+|(?:double-)?check)(?: that| again)?)\b){{0,12}}+"
    rf"(?:{_IS_WRONG}|{_OWNS_UP})\b(?! (?:if|only|unless|to|for)\b)",
    re.IGNORECASE,
)
_REPLACES = re.compile(
    rf"(?:[\n.!?,;:…—]|\A| -)[ *(]{{0,4}}"
    rf"(?P<pauses>(?:(?:but |oh,? |no,? )?(?:{PAUSE})\b{_BREAK}{{1,6}}){{0,4}})"
    r"(?:(?:no|so|I think),? (?=it|that|I |make))?"
    r"(?:(?P<plainly>(?:it|that) (?:should|must) (?:actually |really )?(?:be|have been)"
    r"|I meant?|make (?:that|it))"
    r"\b(?! noted| clear)[,:]?\s+|(?P<loosely>it(?: is|['’]s) (?:actually )?|I think ))?",
    re.IGNORECASE,
)
_REASON = re.compile(r",? (?:not|because|since|instead|after all)\b")
_APPROVES = re.compile(r"(?:right|correct|fine|ok|okay|true|wrong|incorrect|not|an?)\b", re.IGNORECASE)
_CONCLUDES = re.compile(r"\W*(?:so|therefore|thus|hence)\b", re.IGNORECASE)
_MOST_WORDS = 4
_LONGEST = 4000


def corrected(text: str, stated: Statement | None, kind: AnswerKind) -> Statement | None:
    return (stated and stated.found and correction(text, stated.found.span[1], kind)) or stated


def correction(text: str, given_at: int, kind: AnswerKind) -> Statement | None:
    """What replaces the answer that ends at `given_at`, where no later statement does."""
    end = len(text.rstrip())
    # The stop after a letter would pass for an initial's.
    stop = given_at + 1 if text.startswith(".", given_at) else sentence_end(text, max(given_at - 1, 0))
    retracted = _RETRACTS.match(text, given_at) or _RETRACTS.match(text, stop)
    doubted = retracted or _SECOND_THOUGHT.search(text, given_at)
    if not doubted:
        return None
    closing = sentence_start(text, end)
    if retracted and closing >= retracted.end():
        last = text[closing:end]
        found = kind.concluded(last) if _CONCLUDES.match(last) or "=" in last else kind.alone(last)
        if found:
            return Statement(shifted(found, closing), (closing, end), True)
    for cue in reversed(list(_REPLACES.finditer(text, max(doubted.start(), end - _LONGEST), end))):
        cue_end = sentence_end(text, cue.end())
        # Amid a check, "it should be 9" is about one of its steps.
        is_outright = retracted or "correction" in cue["pauses"].lower()
        is_prompt = cue.start() <= stop and cue["plainly"]
        if (is_outright or is_prompt or cue_end >= end) and (found := _replacement(cue, kind)):
            return Statement(found, (sentence_start(text, cue.end()), cue_end), True)
    return Statement(None, retracted.span(), True) if retracted else None


def _replacement(cue: re.Match[str], kind: AnswerKind) -> Found | None:
    if not (cue["pauses"] or cue["plainly"] or cue["loosely"]):
        return None
    line = cue.string[cue.end() : line_end(cue.string, cue.end())]
    sentence = line[: sentence_end(line)]
    if sentence.endswith("?"):
        return None
    clause = _REASON.split(sentence)[0]
    pauses = cue["pauses"].lower()
    if cue["plainly"]:
        found = kind.announced(clause if kind.name == "text" else line)
    elif kind.name == "text":
        # Any words are a text, so only a few that are put forward as the answer count.
        is_offered = re.search("correction|wait.*actually", pauses) or (cue["loosely"] and pauses)
        is_answer = is_offered and len(clause.split()) <= _MOST_WORDS and not _APPROVES.match(clause)
        found = kind.whole(clause) if is_answer else None
    else:
        # "Actually, (B) is correct" is a choice, where "actually, 9 are left" may be only a step.
        found = kind.opening(clause) if kind.name == "choice" else kind.alone(clause)
    return shifted(found, cue.end())
