"""Answers that a reply announces: "the answer is", `Verdict:`, a box, `####` or a tag."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from bve_core.answers.kind import AnswerKind, Found, shifted
from bve_core.answers.sentences import Span, line_end, line_start, sentence_end, sentence_start

_VERB = (
    r"(?: (?:to|for) (?:the|this|that|your)\b(?:[^.:\n\"]{0,60}?|[ a-z]{0,12}\"[^\"\n]{1,200}\"))?"
    r"(?: here| choice| option|,? (?:therefore|then),?)?\**"
    r" (?:is|(?P<modal>would|should|must|will|has to|seems to|appears to) be)\b(?:,? (?:therefore|thus)\b,?)?"
    r"(?:\**[ \t]?:)?"
)
_FIELD = r"""(?P<quote>["'])?[*_]{0,3}(?:[ \t\u00a0]?[:：]| [-–—](?= ))"""
_HEADING = r"\**[ \t]*(?=\r?\n)"
_LINE_OPENS = re.compile(r"[ \t#>*_\d.-]{0,12}(?:(?:the|my) )?(?:(?:final|correct) )?")
_NOT_ITS_OWN = re.compile(
    r"\b(?:wrong|incorrect|previous|original|initial|earlier|tempting|common|possible|sample|example"
    r"|alternative|other|another|worst|least \w+|runner-up"
    r"|(?:second|third|next|2nd)[- ](?:best|closest|most \w+)"
    r"|their|his|her|your|each|every|an|no|which|whose|\w+['’]s|an? (?!final)\w+) \Z"
    r"|(?:\bnot|n['’]t) (?:say|think|true|believe|sure|mean|conclude) (?:that )?the \Z"
)
_REMARK = re.compile(r"\b(?:this|that) \Z")
_CHOSEN = re.compile(r"(?:\b(?:correct|right|best|closest|final|my|most \w+) |^[ #*]*)\Z")
_SUPPOSED = re.compile(r"\b(?:if|whether|unless|suppose|had|otherwise|claims?|claimed|says|said)\b")
_IN_RATIONALE = re.compile(r"""(?:rationale|reasoning|explanation)["'*]{0,3} ?:""")
_GAP = re.compile(r"(?:\s|\*\*(?=\s)|\\\[|\$\$|```\w*|\.\.\.|…|>(?= \w))*+")
_FILLER = re.compile(
    r"(?:(?:indeed|clearly|actually|still|(?:most )?likely|probably|definitely|simply|just|then|approximately"
    r"|about|roughly|around|exactly|equal to|[-•]),? )+"
)
_WITHDRAWS = re.compile(r"\W*(?:none|neither|either|both)\b|\S{1,12} (?:or|and) \S{1,12}\s*\Z")
_WORKING = re.compile(
    r"\W*(?:1[.)]\** \w|step 1|let['’]s|let me|(?:based|derived|obtained|found|supported) (?:on|by|from) )"
)
_BOX_CONTENT = re.compile(r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+(?=\})")
_BOXED_ALTERNATIVE = re.compile(r"\}[$\\) ]*(?:or|and|,)[$\\( ]*\Z")
_QUOTED_VALUE = re.compile(
    r"""\s*+(?:(["'])(.*?)(?:\1(?=\s*+(?:[,}`]|\Z)|[ \t\r]*\n)|$)|([^\n}]*?)(?=,\s|,"|\s*\}|$))""",
    re.MULTILINE,
)
_KEY_OPENS = re.compile(r"""(?:\A|[{,\n])\s*["'](?:(?:final|correct)[ _]?)?\Z""")
_MOST_CUES = 100
_LONGEST = 2000


class Statement(NamedTuple):
    found: Found | None
    """None where the reply takes its answer back, or hedges."""
    sentence: Span
    firm: bool
    """Not a supposition, a remark or someone else's claim."""


class _Outcome(Enum):
    SAYS_NOTHING = auto()
    WITHDRAWS = auto()


def last_statement(text: str, kind: AnswerKind) -> Statement | None:
    """The last firm statement, or else the last of any."""
    tentative = None
    for statement in statements(text, kind):
        if statement.firm:
            return statement
        tentative = tentative or statement
    return tentative


@cache
def _cues(nouns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<noun>{'|'.join(nouns)})(?:(?P<verb>{_VERB})|(?P<field>{_FIELD})|{_HEADING})"
        r"|(?P<box>\\boxed ?\{)|(?P<hashes>####)(?!#)(?![ *]*(?:final )?answer)|(?P<tag><answer>)"
    )


def statements(text: str, kind: AnswerKind) -> Iterator[Statement]:
    """From the last to the first."""
    # The one letter whose lower case is longer would shift the offsets.
    lowered = text.replace("İ", "I").lower()
    for cue in reversed(_find_cues(lowered, kind.nouns)):
        start = sentence_start(text, cue.start())
        lead = lowered[start : cue.start()]
        read = _after_noun(text, cue, lead, kind) if cue["noun"] else _in_markup(text, cue, kind)
        if read is _Outcome.WITHDRAWS:
            yield Statement(None, (start, cue.end()), not _is_tentative(cue, lead))
        elif isinstance(read, Found):
            end = sentence_end(text, read.span[1])
            yield Statement(read, (start, end), not _is_tentative(cue, lead))


def _find_cues(lowered: str, nouns: tuple[str, ...]) -> list[re.Match[str]]:
    """Plain searches for the first word are many times faster than one search for the whole pattern."""
    starts = []
    for word in filter(lowered.__contains__, (*nouns, "\\boxed", "####", "<answer>")):
        position = len(lowered)
        for _ in range(_MOST_CUES):
            if (position := lowered.rfind(word, 0, position)) < 0:
                break
            starts.append(position)
    pattern = _cues(nouns)
    return [cue for start in sorted(starts) if (cue := pattern.match(lowered, start))]


def _is_tentative(cue: re.Match[str], lead: str) -> bool:
    if not cue["verb"]:
        return False
    line = cue.string[line_start(cue.string, cue.start()) : cue.start()]
    in_rationale = ":" in line and _IN_RATIONALE.search(line)
    return bool(_SUPPOSED.search(lead) or _REMARK.search(lead[-6:]) or in_rationale)


def _after_noun(text: str, cue: re.Match[str], lead: str, kind: AnswerKind) -> Found | _Outcome:
    near = lead[-40:]
    if near[-1:].isalpha() or _NOT_ITS_OWN.search(near):
        return _Outcome.SAYS_NOTHING
    if cue["noun"] not in AnswerKind.nouns and not _CHOSEN.search(near):
        return _Outcome.SAYS_NOTHING
    if cue["quote"]:
        if not _KEY_OPENS.search(cue.string, max(cue.start() - 50, 0), cue.start()):
            return _Outcome.SAYS_NOTHING
        value = _QUOTED_VALUE.match(text, cue.end(), cue.end() + _LONGEST)
        group = (value and value.lastindex) or 0
        is_value = value and (value[1] or value[group] not in ("null", "none", "None"))
        found = shifted(kind.in_field(value[group]), value.start(group)) if value and is_value else None
        return found or _Outcome.WITHDRAWS
    heads_line = bool(_LINE_OPENS.fullmatch(lead))
    if not (cue["verb"] or cue["field"] or (heads_line and cue["noun"] in AnswerKind.nouns)):
        return _Outcome.SAYS_NOTHING
    gap = _GAP.match(text, cue.end())
    start = gap.end() if gap else cue.end()
    line = text[start : line_end(text, start)]
    is_final = near.endswith(("final ", "final_"))
    if not line or (_WORKING.match(line.lower()) and not kind.alone(line)):
        return _Outcome.SAYS_NOTHING
    if cue["verb"] or is_final or heads_line or "\n" not in text[cue.end() : start]:
        goes_on = bool(text[sentence_end(text, start) :][:_LONGEST].strip())
        # `Answer:` may head the whole working rather than its result.
        heads_working = not (cue["verb"] or is_final) and goes_on
        found = _announced(line, kind) if not (heads_working and "=" in line) else kind.alone(line)
        if found is None and not cue["verb"] and not heads_working:
            found = kind.concluded(line[: sentence_end(line)])
    else:
        found = kind.alone(line)
    if found := shifted(found, start):
        return found
    withdraws = _WITHDRAWS.match(line.lower()) or (cue["noun"] == "verdict" and cue["field"] and heads_line)
    return _Outcome.WITHDRAWS if withdraws else _Outcome.SAYS_NOTHING


def _announced(line: str, kind: AnswerKind) -> Found | None:
    filler = _FILLER.match(line)
    return kind.announced(line) or (filler and shifted(kind.announced(line[filler.end() :]), filler.end()))


def _in_markup(text: str, cue: re.Match[str], kind: AnswerKind) -> Found | _Outcome:
    start = cue.end()
    if cue["box"]:
        content = _BOX_CONTENT.match(text, start, start + _LONGEST)
        if content and _BOXED_ALTERNATIVE.search(text, max(cue.start() - 16, 0), cue.start()):
            earlier = text[line_start(text, cue.start()) : cue.start()]
            if "\\boxed" in earlier and f"{{{content[0]}}}" not in earlier:
                return _Outcome.WITHDRAWS
        found = kind.in_field(content[0]) if content else None
    elif cue["tag"]:
        end = cue.string.find("</answer>", start, start + _LONGEST)
        found = kind.in_field(text[start:end]) if end >= 0 else None
    else:
        line = text[start : line_end(text, start)]
        # The same signs open a Markdown heading, which has words and has text below it.
        is_heading = re.search(r"[^\W\d]{2}", line) and text[start + len(line) :][:_LONGEST].strip()
        found = None if is_heading else kind.whole(line)
    return shifted(found, start) or _Outcome.SAYS_NOTHING
