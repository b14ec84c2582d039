"""Reads a recommendation that names one of a corpus's own labels. It knows nothing of their meaning."""

from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from bve_core.mismatch.lexicon import Cue, Lexicon, word_lists
from bve_core.mismatch.reading import Flag, Reading, Reasoning
from bve_core.mismatch.text import END, opening_and_close, words_of

STRENGTH = 0.9
LABEL = "label:"
REACH = 8


def read_by_name(reasoning: Reasoning) -> Reading:
    """The last recommendation stands. Without one, each label that the text refuses is ruled out."""
    labels = reasoning.labels
    lexicon = _lexicon((*((name, name) for name in labels.names), *labels.aliases.items()))
    reading = Reading()
    for field, text in reasoning.passages:
        for sentence in opening_and_close(text):
            words = words_of(sentence, keep_numbers=True).words
            for label, wanted in _recommendations(words, lexicon.cues(words), in_check=field != "rationale"):
                if wanted:
                    supports: tuple[str, ...] = (label,)
                elif len(reading.supports) == 1 and label not in reading.supports:
                    continue
                else:
                    left = reading.supports if len(reading.supports) > 1 else labels.names
                    supports = tuple(name for name in left if name != label)
                note = f"The reasoning recommends {'' if wanted else 'against '}{label}."
                flag = Flag("recommendation", STRENGTH, sentence, field, note)
                against = {name: flag for name in labels.names if name not in supports}
                reading = Reading(supports, against, True, sentence) if supports else Reading()
    return reading


@lru_cache(maxsize=16)
def _lexicon(spellings: tuple[tuple[str, str], ...]) -> Lexicon:
    phrases: dict[str, set[str]] = {}
    for spelling, label in spellings:
        words = [
            word
            for word in words_of(spelling, keep_numbers=True).words
            if word.strip("?") not in ("", "[", END)
        ]
        if words:
            phrases.setdefault(" ".join([_inflections(words[0]), *words[1:]]), set()).add(label)
    lists: dict[str, str] = {}
    for phrase, owners in phrases.items():
        if len(owners) == 1:  # "A+" and "A" read alike, so neither is read
            tag = LABEL + owners.pop()
            lists[tag] = f"{lists.get(tag, '')}\n{phrase}"
    return Lexicon(lists | {END: END} | word_lists(Path(__file__).with_name("names.toml"))["frames"])


def _inflections(word: str) -> str:
    if len(word) < 4 or not word.isascii():
        return word
    stem = word.removesuffix("e")
    past = word[:-1] + "ied" if word.endswith("y") else stem + "ed"
    return "/".join((word, past, stem + "ing", stem + "al", stem + "ion", word + word[-1] + "ed"))


def _recommendations(words: list[str], cues: list[Cue], *, in_check: bool) -> list[tuple[str, bool]]:
    """Each label that the sentence urges (True) or refuses (False). A check must say that it advises."""
    is_list_number = len(words) == 2 and words[0].isdecimal()
    if "?" in words or is_list_number:
        return []
    found = []
    supposed = False
    for at, cue in enumerate(cues):
        if cue.tag in ("SUPPOSED", "BUT"):
            supposed = cue.tag == "SUPPOSED"
        if supposed or not cue.tag.startswith(LABEL):
            continue
        following = list(takewhile(lambda near: near.tag != END, cues[at + 1 : at + REACH]))
        if words[cue.stop] in ("or", "или") or any(near.tag == "SUPPOSED" for near in following):
            continue
        lead = _lead_in(cues, at)
        judged = following[0].tag if following and following[0].start == cue.stop else None
        closes = words[cue.stop] in (END, "because")
        # "No", "a" and "1" are also ordinary words, so a short label must end its clause.
        if not closes and cue.stop - cue.start == 1 and len(words[cue.start]) < 3:
            continue
        opens = (lead[-1] if lead else cue).start == 0
        has_object = words[cue.stop] in ("it", "this", "the")
        is_order = not in_check and (opens or (has_object and any(near.tag == END for near in lead)))
        is_advice = any(near.tag == "ADVISE" or (near.tag == "IS" and closes) for near in lead)
        if is_advice or (is_order and (closes or has_object)) or judged in ("ENDORSED", "CONDEMNED"):
            negations = sum(near.tag == "NOT" for near in lead) + (judged == "CONDEMNED")
            found.append((cue.tag.removeprefix(LABEL), negations % 2 == 0))
    return found


def _lead_in(cues: list[Cue], at: int) -> list[Cue]:
    """The unbroken run of framing words before a label, nearest first, as in "should not be marked as"."""
    lead: list[Cue] = []
    edge = cues[at].start
    for cue in reversed(cues[max(0, at - REACH) : at]):
        # An object can part a verb from its label: "classify the message as spam".
        gap = 2 if lead and lead[0].tag == "AS" else 0
        past_clause = bool(lead) and (cue.tag == END or (lead[-1].tag == END and cue.tag == "NOT"))
        if edge - cue.stop > gap or cue.tag.startswith(LABEL) or cue.tag == "BUT" or past_clause:
            break
        lead.append(cue)
        edge = cue.start
    return lead
