"""Whether two texts ask one question in different words or templates."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

# Where a script has no spaces, each character stands for a word.
_TOKEN = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u9fff]+|\S")
# Formulas are told apart by the order of their few symbols, and paraphrases keep only single words.
_PHRASE_LENGTHS = (1, 3)
_SAMPLE, _LONGEST_CUE = 200, 20
_RIVALS, _CONTESTED = 200, 25
_ALIKE, _UNRELATED = 0.5, 0.25


class Guess(NamedTuple):
    """Two texts that an id or a row number brings together."""

    mine: str
    theirs: str
    others: Sequence[str]
    """Those of other cases. What they say too is the template, and no sign of the same question."""

    @classmethod
    def of(cls, mine: Sequence[str], row: int, theirs: Sequence[str], place: int) -> "Guess":
        pair = mine[row], theirs[place]
        return cls(
            *pair, [text for text in (*_beside(mine, row), *_beside(theirs, place)) if text not in pair]
        )

    def shares(self) -> Iterator[float]:
        """Of what is particular to the shorter text, how much the other has."""
        for length in _PHRASE_LENGTHS:
            common = [_phrases(text, length) for text in self.others]
            a, b = (_phrases(text, length).difference(*common) for text in (self.mine, self.theirs))
            if a and b:
                yield len(a & b) / min(len(a), len(b))

    def is_alike(self) -> bool:
        shares = (share > _ALIKE if self.others else share == 1 for share in self.shares())
        return any(shares) or self._ends_alike()

    def is_unrelated(self) -> bool:
        judged = False
        for share in self.shares():
            if share >= _UNRELATED:
                return False
            judged = True
        return judged and not self._ends_alike()

    def _ends_alike(self) -> bool:
        """Examples before a question can hold every word of it, so that none is particular to it."""
        shorter, longer = sorted((self.mine, self.theirs), key=len)
        before, found, after = longer.rpartition(shorter)
        stands_apart = before[-1:].isspace() and after[:1] in ("", "\n") and len(after) <= _LONGEST_CUE
        return bool(found) and stands_apart and not any(shorter in other for other in self.others)


def are_reworded(guesses: Sequence[Guess], known: Sequence[str]) -> bool:
    """Most of them, since a few unrelated questions are alike by chance."""
    sample = guesses[:: len(guesses) // _SAMPLE + 1]
    return 2 * sum(guess.is_alike() for guess in sample) > len(sample) and not _fit_others(guesses, known)


def _fit_others(guesses: Sequence[Guess], known: Sequence[str]) -> bool:
    """Questions that are put together from a few parts are as like other cases as like the guessed one."""
    rivals = {text: _wording(text) for text in known[:_RIVALS]}
    sample, contested = guesses[:: len(guesses) // _CONTESTED + 1], 0
    for guess in sample:
        mine = _wording(guess.mine)
        fit = _overlap(mine, _wording(guess.theirs))
        contested += any(
            _overlap(mine, rival) >= fit for text, rival in rivals.items() if text != guess.theirs
        )
    return 2 * contested > len(sample)


def _wording(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset().union(*(_phrases(text, length) for length in _PHRASE_LENGTHS))


def _overlap(a: frozenset[tuple[str, ...]], b: frozenset[tuple[str, ...]]) -> float:
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared or 1)


def _beside(texts: Sequence[str], place: int) -> tuple[str, str]:
    return texts[place - 1], texts[(place + 1) % len(texts)]


@lru_cache(maxsize=32)
def _phrases(text: str, length: int) -> frozenset[tuple[str, ...]]:
    tokens = _TOKEN.findall(text.casefold())
    return frozenset(zip(*(tokens[start:] for start in range(length)), strict=False))
