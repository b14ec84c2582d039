"""The linear model: three weights for each feature, one for each A/B verdict."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from math import exp
from pathlib import Path

from bve_core.studies.ab.reader.words import DATA

FILE = DATA / "weights.json"
UNIT = 1000
"""Weights are stored as whole thousandths."""
USUAL_SIZE = 120
DAMPING = 0.1


def length_factor(size: int) -> float:
    """Keeps a long text from looking certain merely by being long."""
    return float((max(size, 1) / USUAL_SIZE) ** -DAMPING)


@dataclass(frozen=True)
class Weights:
    by_feature: dict[str, list[int]]

    def totals(self, features: Collection[str]) -> list[int]:
        first = second = third = 0
        for row in filter(None, map(self.by_feature.get, features)):
            first += row[0]
            second += row[1]
            third += row[2]
        return [first, second, third]

    def shares(self, features: Collection[str]) -> list[float]:
        """How the text's support divides between the verdicts. They add up to 1."""
        totals = self.totals(features)
        scale, top = length_factor(len(features)) / UNIT, max(totals)
        odds = [exp((total - top) * scale) for total in totals]
        return [value / sum(odds) for value in odds]

    def save(self, path: Path) -> None:
        rows = (
            f"{json.dumps(name, ensure_ascii=False)}:{json.dumps(row, separators=(',', ':'))}"
            for name, row in sorted(self.by_feature.items())
        )
        path.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")


@cache
def shipped_weights() -> Weights:
    return Weights(json.loads(FILE.read_bytes()))
