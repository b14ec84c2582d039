"""Simulates comparisons with a known truth, and checks the product's test, interval and power claims.

Usage: calibration.py [level|coverage|power] [--draws N]
Exits 1 if a figure is off by more than simulation error.
"""

import argparse
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from bve_core import stats

SIZES = (20, 100, 1000)
ACCURACIES = (0.5, 0.8, 0.95, 0.99)
REPEATS = ("1:1", "3:3", "1:2", "1:10", "3:10", "mixed")
GROUPINGS = {"single": 1, "twins": 2, "copies": 5}
LEAST_COVERAGE = 0.93
THRESHOLD = 0.05
# Over hundreds of settings, three standard errors are passed by chance in about one run of three.
STANDARD_ERRORS = 3.5


@dataclass(frozen=True)
class World:
    cases: int
    accuracy: float
    repeats: str
    grouping: str
    difficulty: str
    """`even`: every case has that accuracy. `varied`: each has its own. `by side`: its own on each side."""
    loss: float = 0
    """What the second side loses, by always failing some of the clusters."""

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """Tallies, by cluster and case. Twins share their difficulty, and copies their answers too."""
        size = GROUPINGS[self.grouping]
        shape = (self.cases // size, 1 if self.grouping == "copies" else size, 2)
        chances = np.full((shape[0], 1, 2), self.accuracy)
        if self.difficulty != "even":
            sides = 2 if self.difficulty == "by side" else 1
            chances[:] = rng.beta(self.accuracy, 1 - self.accuracy, (shape[0], 1, sides))
        chances[rng.random(shape[0]) < self.loss / self.accuracy, :, 1] = 0
        if self.repeats == "mixed":
            trials = rng.integers(1, 11, shape)
        else:
            trials = np.broadcast_to([int(n) for n in self.repeats.split(":")], shape)
        tallies = np.stack([rng.binomial(trials, chances), trials], axis=-1).reshape(*shape[:2], 4)
        return tallies.repeat(size // shape[1], axis=1)


def compared(tallies: np.ndarray) -> stats.PairedDifference:
    return stats.paired_difference(Counter(tuple(map(tuple, cases)) for cases in tallies.tolist()).items())


def worlds(*difficulties: str) -> Iterator[World]:
    return (World(*setting) for setting in product(SIZES, ACCURACIES, REPEATS, GROUPINGS, difficulties))


def level(rng: np.random.Generator, draws: int) -> Iterator[tuple[str, World, list[bool]]]:
    for world in worlds("even", "by side"):
        found = [compared(world.draw(rng)) for _ in range(draws)]
        yield "false positives", world, [one.p < stats.ALPHA for one in found]
        yield "coverage of no difference", world, [one.low <= 0 <= one.high for one in found]


def coverage(rng: np.random.Generator, draws: int) -> Iterator[tuple[str, World, list[bool]]]:
    for world in worlds("varied"):
        found = [compared(replace(world, loss=THRESHOLD).draw(rng)) for _ in range(draws)]
        yield "coverage of a 5-point loss", world, [one.low <= -THRESHOLD <= one.high for one in found]


def power(rng: np.random.Generator, draws: int) -> Iterator[tuple[str, World, list[bool]]]:
    """Each draw is a study that could not tell, and then a second one of the size that the first names."""
    for world in worlds("varied"):
        if world.cases != SIZES[1] or world.accuracy < 0.8:
            continue
        seen, added = [], []
        for _ in range(draws):
            tallies = world.draw(rng)
            pilot = compared(tallies)
            cases = stats.cases_needed(pilot, THRESHOLD) or 0
            added.append(compared(replace(world, cases=cases, loss=THRESHOLD).draw(rng)).p < stats.ALPHA)
            # Smaller differences need so many cases that they would take all the time.
            if pilot.p >= stats.ALPHA and abs(pilot.difference) >= 0.01:
                clusters = (stats.cases_needed(pilot) or 0) // tallies.shape[1]
                seen.append(compared(rng.choice(tallies, clusters)).p < stats.ALPHA)
        yield "power for the difference seen", world, seen
        yield "power for 5 points", world, added


def misses(figure: str, outcomes: list[bool]) -> bool:
    nominal = {"false": stats.ALPHA, "coverage": 1 - stats.ALPHA, "power": stats.POWER}[figure.split()[0]]
    error = STANDARD_ERRORS * math.sqrt(nominal * (1 - nominal) / len(outcomes))
    share = float(np.mean(outcomes))
    if nominal == stats.ALPHA:
        return share > nominal + error
    return share < min(nominal - error, LEAST_COVERAGE)


def main() -> int:
    parts = {part.__name__: part for part in (level, coverage, power)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--draws", type=int, default=1000)
    arguments = parser.parse_args()
    missed = 0
    for name in [arguments.part] if arguments.part else parts:
        shares = defaultdict(list)
        for figure, world, outcomes in parts[name](np.random.default_rng(stats.SEED), arguments.draws):
            if outcomes:
                shares[figure, world.repeats].append(np.mean(outcomes))
                if misses(figure, outcomes):
                    missed += 1
                    print(f"Off: {figure} {np.mean(outcomes):.1%} in {world}", flush=True)
        for (figure, repeats), found in sorted(shares.items()):
            print(f"{figure}, {repeats}: {min(found):.1%} to {max(found):.1%}, mean {np.mean(found):.1%}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
