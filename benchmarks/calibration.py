"""Simulates comparisons with a known truth, and checks the product's test, interval and power claims.

Usage: calibration.py [null|loss|seen|added]. Exits 1 if a figure is off by more than simulation error.
"""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from statistics import fmean

import numpy as np

from bve_core import stats

ACCURACIES = (0.5, 0.8, 0.95, 0.99)
REPEATS = ("1:1", "3:3", "1:2", "1:10", "3:10", "mixed")
GROUPINGS = {"single": 1, "twins": 2, "copies": 5}
LOSS = 0.05
TARGETS = {"false positives": stats.ALPHA, "coverage": 0.93, "power": stats.POWER}
# The worst of hundreds of settings is mostly bad luck, so the worst few are drawn afresh and more often.
WORST, MORE = 5, 10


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


def null(world: World, rng: np.random.Generator) -> dict[str, bool]:
    found = compared(world.draw(rng))
    return {"false positives": found.p < stats.ALPHA, "coverage": found.low <= 0 <= found.high}


def loss(world: World, rng: np.random.Generator) -> dict[str, bool]:
    found = compared(replace(world, loss=LOSS).draw(rng))
    return {"coverage": found.low <= -LOSS <= found.high}


def seen(world: World, rng: np.random.Generator) -> dict[str, bool]:
    """A study that can't tell, then as many of its cases as it asks for, drawn with replacement."""
    tallies = world.draw(rng)
    pilot = compared(tallies)
    # Smaller differences need so many cases that they would take all the time.
    if pilot.p < stats.ALPHA or abs(pilot.difference) < 0.02:
        return {}
    clusters = (stats.cases_needed(pilot) or 0) // tallies.shape[1]
    copies = rng.multinomial(clusters, np.full(len(tallies), 1 / len(tallies))).tolist()
    return {"power": stats.paired_difference(zip(tallies.tolist(), copies, strict=True)).p < stats.ALPHA}


def added(world: World, rng: np.random.Generator) -> dict[str, bool]:
    """A study of no difference, then one with a true loss and the cases that the first calls enough."""
    cases = stats.cases_needed(compared(world.draw(rng)), LOSS) or 0
    return {"power": compared(replace(world, cases=cases, loss=LOSS).draw(rng)).p < stats.ALPHA}


Experiment = Callable[[World, np.random.Generator], dict[str, bool]]
# Each with its kinds of difficulty, and its draws by number of cases.
EXPERIMENTS: dict[Experiment, tuple[list[str], dict[int, int]]] = {
    null: (["even", "by side"], {20: 400, 100: 200, 1000: 60}),
    loss: (["varied"], {20: 400, 100: 200, 1000: 60}),
    seen: (["varied"], {20: 200, 100: 200}),
    added: (["varied"], {100: 30}),
}


def run(experiment: Experiment) -> bool:
    """Prints each figure's mean by repeats and its worst setting, and says whether all hold."""
    rng, (difficulties, draws) = np.random.default_rng(stats.SEED), EXPERIMENTS[experiment]

    def simulate(world: World, times: int = 1) -> dict[str, list[bool]]:
        outcomes = defaultdict(list)
        for _ in range(draws[world.cases] * times):
            for figure, outcome in experiment(world, rng).items():
                outcomes[figure].append(outcome)
        return outcomes

    worlds = [World(*setting) for setting in product(draws, ACCURACIES, REPEATS, GROUPINGS, difficulties)]
    results, holds = {world: simulate(world) for world in worlds}, True
    for figure in TARGETS:
        found = {world: result[figure] for world, result in results.items() if figure in result}
        if not found:
            continue
        print(f"{experiment.__name__}: {figure}, over {len(found)} settings")
        for repeats in REPEATS:
            pooled = [outcome for world in found if world.repeats == repeats for outcome in found[world]]
            print(f"  {repeats}: {fmean(pooled):.1%}")
        suspects = sorted(found, key=lambda world: -shortfall(figure, found[world]))[:WORST]
        again = {world: simulate(world, MORE)[figure] for world in suspects}
        worst = max(again, key=lambda world: shortfall(figure, again[world]))
        print(f"  worst: {fmean(again[worst]):.1%} of {len(again[worst]):,} draws in {worst}", flush=True)
        holds &= shortfall(figure, again[worst]) < 2.5
    return holds


def shortfall(figure: str, outcomes: list[bool]) -> float:
    """How far the figure is on the wrong side of its target, in standard errors."""
    target = TARGETS[figure]
    excess = (fmean(outcomes) - target) / math.sqrt(target * (1 - target) / len(outcomes))
    return excess if target == stats.ALPHA else -excess


if __name__ == "__main__":
    chosen = [one for one in EXPERIMENTS if one.__name__ in sys.argv or len(sys.argv) == 1]
    sys.exit(__doc__ if not chosen else int(not all(list(map(run, chosen)))))
