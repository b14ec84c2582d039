"""What makes a problem easy or hard. Any change here changes the built-in cases."""

from typing import NamedTuple


class Level(NamedTuple):
    steps: int
    """From 1 to 4."""
    amounts: tuple[int, int]
    """The least and greatest number that is counted, added or taken away. At least 2, as nouns are plural."""
    factors: tuple[int, int]
    """The same for a multiplier or divisor."""
    irrelevant: bool
    """The text holds one number that plays no part."""


LEVELS = {
    "easy": Level(steps=1, amounts=(3, 20), factors=(2, 9), irrelevant=False),
    "medium": Level(steps=2, amounts=(3, 30), factors=(2, 9), irrelevant=False),
    "hard": Level(steps=3, amounts=(6, 50), factors=(3, 9), irrelevant=True),
}
