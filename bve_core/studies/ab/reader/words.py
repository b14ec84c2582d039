"""The word lists of the A/B reader."""

from functools import cache
from pathlib import Path

from bve_core.mismatch.lexicon import Lexicon, word_lists
from bve_core.mismatch.text import END

DATA = Path(__file__).parent / "data"


@cache
def ab_lexicon() -> Lexicon:
    groups = word_lists(DATA / "cues.toml").values()
    return Lexicon({END: END} | {tag: text for group in groups for tag, text in group.items()})
