"""Turns a reasoning into the named features that the weights score.

A feature's first letter names its family: `w` word, `b` pair of words, `l` word of the last sentence,
`c` cue, `p` pair of cues, `e` cue of the last sentence, `s` stance, `k` cue in a check, `d` the whole text.
"""

from itertools import combinations, pairwise
from typing import NamedTuple

from bve_core.mismatch.lexicon import Cue
from bve_core.mismatch.text import opening_and_close, words_of
from bve_core.studies.ab.reader.sizes import Sizes
from bve_core.studies.ab.reader.stance import ACTIONS, CLAUSE_BREAKS, Stance, stances
from bve_core.studies.ab.reader.words import ab_lexicon

STEM = 6
NEGATION_REACH = 5
MAX_CHECKS = 20

_NEGATING = frozenset(("NOT", "INSTEAD", "WITHOUT"))
_GRAMMAR = frozenset(("NOT", "WITHOUT", "AND", *CLAUSE_BREAKS))


class Passage(NamedTuple):
    """One sentence of the rationale or of a check."""

    field: str
    text: str
    features: list[str]
    stances: list[Stance]


def describe(rationale: str, checks: dict[str, str]) -> tuple[list[Passage], set[str]]:
    """The sentences, and every feature of the whole text."""
    sizes = Sizes()
    main = [("rationale", sentence) for sentence in opening_and_close(rationale)]
    aside = [
        (field, sentence)
        for field, text in list(checks.items())[:MAX_CHECKS]
        for sentence in opening_and_close(text)[:3]
    ]
    passages = [_check(field, sentence) for field, sentence in aside]
    # Checks count for less than a rationale, unless they are all that there is.
    main = main or aside
    for at, (field, sentence) in enumerate(main):
        parsed = words_of(sentence)
        cues = ab_lexicon().cues(parsed.words)
        taken = stances(parsed.words, cues)
        tags = _tags(cues, taken)
        stems = _stems(parsed.words, cues)
        content = [tag for tag in tags if tag not in _GRAMMAR]
        features = [
            *["w" + stem for stem in stems],
            *[f"b{first} {second}" for first, second in pairwise(stems)],
            *["c" + tag for tag in content],
            *[f"p{first} {second}" for first, second in pairwise(content)],
            *["s" + _position(stance) for stance in taken],
        ]
        if at == len(main) - 1:
            features += ["l" + stem for stem in stems] + ["e" + tag for tag in content]
        sizes.note(parsed, cues)
        passages.append(Passage(field, sentence, features, taken))
    whole = {feature for passage in passages for feature in passage.features}
    whole.update(_course(passages), sizes.comparisons())
    return passages, whole


def _check(field: str, sentence: str) -> Passage:
    words = words_of(sentence).words
    cues = ab_lexicon().cues(words)
    taken = stances(words, cues)
    content = [tag for tag in _tags(cues, taken) if tag not in _GRAMMAR]
    features = [f"k{field} {tag}" for tag in content] + ["k" + tag for tag in content]
    return Passage(field, sentence, features, taken)


def _position(stance: Stance) -> str:
    return f"{stance.action}.{stance.attitude}{'!' * stance.firm}"


def _tags(cues: list[Cue], taken: list[Stance]) -> list[str]:
    """The cues in order: actions with their stance, findings marked where negated or hypothetical."""
    stance_at = {stance.cue.start: stance for stance in taken}
    tags = []
    negated_until = -1
    supposed = False
    for tag, start, stop in cues:
        if tag in CLAUSE_BREAKS:
            negated_until, supposed = -1, False
        elif tag in _NEGATING:
            negated_until = stop + NEGATION_REACH
        elif tag == "IF":
            supposed = True
        elif tag in ACTIONS:
            if start not in stance_at:
                continue
            tag = _position(stance_at[start])
        elif tag != "AND" and supposed:
            tag = "?" + tag
        elif tag != "AND" and start < negated_until:
            tag = "-" + tag
        tags.append(tag)
    return tags


def _stems(words: list[str], cues: list[Cue]) -> list[str]:
    """Words cut short, which serves for both languages, and marked after a negation."""
    stems = [word[:STEM] for word in words]
    negated_from = None
    for tag, start, stop in cues:
        if tag in _NEGATING and negated_from is None:
            negated_from = stop
        elif tag in CLAUSE_BREAKS and negated_from is not None:
            for at in range(negated_from, min(start, negated_from + NEGATION_REACH)):
                stems[at] = "-" + stems[at]
            negated_from = None
    return stems


def _course(passages: list[Passage]) -> list[str]:
    """Where the argument ends up, and which positions it takes together."""
    firm = [
        f"{stance.action}.{stance.attitude}"
        for passage in passages
        if passage.field == "rationale"
        for stance in passage.stances
        if stance.firm and stance.attitude in ("for", "against", "not_yet")
    ]
    if not firm:
        return ["dnone"]
    held = sorted(set(firm))
    return [f"dlast {firm[-1]}", f"dall {' '.join(held)}", *[f"d{a} {b}" for a, b in combinations(held, 2)]]
