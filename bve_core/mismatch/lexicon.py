"""Finds the phrases of a word list in a sentence."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from bve_core.mismatch.text import END

LONGEST_STEM = 16

Slots = tuple[frozenset[str], ...]


class Cue(NamedTuple):
    tag: str
    start: int
    stop: int


class _Entry(NamedTuple):
    keys: tuple[str, ...]
    """The spellings under which the lists know a word."""
    phrases: list[tuple[Slots, str]]
    """Those that start with it, longest first."""
    second_words: frozenset[str]
    alone: str | None


class Lexicon:
    def __init__(self, lists: Mapping[str, str]) -> None:
        self._phrases: dict[str, list[tuple[Slots, str]]] = defaultdict(list)
        self._known: set[str] = set()
        for tag, text in lists.items():
            for phrase in filter(str.strip, re.split(r"[,\n]", text)):
                self._add(phrase, tag)
        self._look_up = lru_cache(maxsize=50_000)(self._entry)

    def cues(self, words: list[str]) -> list[Cue]:
        """The longest phrase at each position, left to right, without overlaps. Each `END` is a cue."""
        entries = [*map(self._look_up, words)]
        found = []
        taken = 0
        last = len(words) - 1
        for start, (_, phrases, second_words, alone) in enumerate(entries):
            if not phrases or start < taken:
                continue
            if start == last or second_words.isdisjoint(entries[start + 1].keys):
                if alone:
                    found.append(Cue(alone, start, start + 1))
                continue
            for rest, tag in phrases:
                stop = start + 1
                for slot in rest:
                    if stop == len(words) or slot.isdisjoint(entries[stop].keys):
                        break
                    stop += 1
                else:
                    taken = stop - 1 if rest and words[stop - 1] == END else stop
                    found.append(Cue(tag, start, taken))
                    break
        return found

    def _add(self, phrase: str, tag: str) -> None:
        choices = [
            (frozenset(slot.rstrip("?").split("/")), *([frozenset[str]()] if slot.endswith("?") else []))
            for slot in phrase.split()
        ]
        for variant in product(*choices):
            first, *rest = filter(None, variant)
            self._known.update(first, *rest)
            for key in first:
                self._phrases[key].append((tuple(rest), tag))

    def _entry(self, word: str) -> _Entry:
        stems = (word[:length] + "*" for length in range(min(len(word), LONGEST_STEM), 1, -1))
        keys = tuple(key for key in (word, *stems) if key in self._known)
        phrases = [phrase for key in keys for phrase in self._phrases.get(key, ())]
        phrases.sort(key=lambda phrase: -len(phrase[0]))
        second_words = frozenset(key for rest, _ in phrases if rest for key in rest[0])
        return _Entry(keys, phrases, second_words, next((tag for rest, tag in phrases if not rest), None))


@cache
def word_lists(path: Path) -> dict[str, dict[str, str]]:
    return tomllib.loads(path.read_text(encoding="utf-8"))
