"""Simulates a pilot, runs the study that `bve plan` then advises, and counts how often its test succeeds.

Exits 1 if a setting's power is short of the claim by more than simulation error.
"""

import math
import sys
from dataclasses import dataclass
from itertools import product
from statistics import fmean

import numpy as np

from bve_core import stats

DRAWS, REDRAWS = 25, 400
CHANGE = 0.05


@dataclass(frozen=True)
class World:
    accuracy: float
    disagreement: float
    """Of single answers, before the change."""
    lasting: float
    """The share of it that is in cases which one side always gets right and the other never."""
    copies: int
    pilot: str
    """`changed`: it has the change. `alike`: its sides are as accurate. `one side`: it has only the first."""
    pilot_cases: int
    repeats: int

    def draw(self, cases: int, repeats: int, change: float, rng: np.random.Generator) -> stats.noise.Pilot:
        """The change is the hardest to see: cases that were always right are now always wrong."""
        lasting, tossed = self.disagreement * self.lasting / 2, 2 * self.disagreement * (1 - self.lasting)
        right = self.accuracy - lasting - tossed / 2 - change
        kinds = {(1, 1): right, (1, 0): lasting + change, (0, 1): lasting, (0.5, 0.5): tossed}
        kinds[0, 0] = max(0, 1 - sum(kinds.values()))
        chances = rng.choice(list(kinds), math.ceil(cases / self.copies), p=list(kinds.values()))
        counts = np.bincount(rng.binomial(repeats, chances) @ [repeats + 1, 1])
        hits = {divmod(int(look), repeats + 1): int(counts[look]) for look in np.flatnonzero(counts)}
        return [([(a, repeats, b, repeats)] * self.copies, count) for (a, b), count in hits.items()]

    def detects(self, rng: np.random.Generator) -> bool:
        change = CHANGE if self.pilot == "changed" else 0
        pilot = self.draw(self.pilot_cases, min(self.repeats, 2), change, rng)
        if self.pilot == "one side":
            doubled = [([(*case[:2], *case[:2]) for case in cases], count) for cases, count in pilot]
            noise = stats.one_sided_noise(doubled, self.repeats)
        else:
            noise = stats.paired_noise(pilot, self.repeats)
        study = self.draw(stats.cases_to_detect(CHANGE, noise) or 0, self.repeats, CHANGE, rng)
        return stats.paired_difference(study).p < stats.ALPHA


def main() -> int:
    rng = np.random.default_rng(stats.SEED)
    spreads = [(0.5, 0.02), (0.5, 0.15), (0.5, 0.4), (0.8, 0.1), (0.8, 0.18), (0.95, 0.02)]
    settings = list(product((0, 1), (1, 2), ("changed", "alike", "one side"), (20, 100, 500), (1, 5)))
    worlds = [World(accuracy, share, *setting) for accuracy, share in spreads for setting in settings]
    power = {world: fmean(world.detects(rng) for _ in range(DRAWS)) for world in worlds}
    for field in ("pilot", "pilot_cases", "repeats", "copies", "accuracy", "disagreement"):
        for value in dict.fromkeys(getattr(world, field) for world in worlds):
            print(f"{field} {value}: {fmean(power[w] for w in worlds if getattr(w, field) == value):.1%}")
    # The worst of hundreds of settings is mostly bad luck, so the worst few are drawn afresh and more often.
    again = {
        w: fmean(w.detects(rng) for _ in range(10 * DRAWS)) for w in sorted(worlds, key=power.__getitem__)[:5]
    }
    worst = min(again, key=again.__getitem__)
    print(f"worst of {len(worlds)}: {again[worst]:.1%} of {10 * DRAWS:,} draws in {worst}")
    error = math.sqrt(stats.POWER * (1 - stats.POWER) / (10 * DRAWS))
    return int(again[worst] < stats.POWER - 2.5 * error)


if __name__ == "__main__":
    sys.exit(main())
