"""Draws that are the same on every Python. It promises that of `random()`, but not of `choice`."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

Item = TypeVar("Item")


class Dice:
    def __init__(self, seed: str) -> None:
        source = Random()
        source.seed(seed, version=2)
        self._random = source.random

    def between(self, least: int, most: int) -> int:
        return least + int(self._random() * (most - least + 1))

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.between(0, len(items) - 1)]

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self._random())
