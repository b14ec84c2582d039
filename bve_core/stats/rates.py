"""A rate with its counts and its interval."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from bve_core.stats.intervals import Clusters, Looks, bootstrap, merged, score_interval, wilson

# With fewer clusters than this away from the commonest value, a percentile interval is too narrow.
_FEWEST_VARYING_CLUSTERS = 5


@dataclass(frozen=True)
class Rate:
    successes: int
    n: int
    value: float | None
    low: float | None
    high: float | None
    method: str | None
    weighted: bool = False
    """Repeats differ, and each case weighs the same in `value`, which need not be `successes / n`."""

    @property
    def counts(self) -> str:
        return f"{self.successes:,}/{self.n:,}" + " trials, averaged by case" * self.weighted

    @property
    def in_words(self) -> str:
        """For a sentence with no interval. Where the counts would suggest another rate, the rate itself."""
        return f"{self.value:.1%}" if self.weighted else f"{self.successes:,} of {self.n:,}"

    def __str__(self) -> str:
        if self.value is None:
            return "undefined (n = 0)"
        return f"{self.value:.1%} ({self.counts}; 95% CI {self.low:.1%} to {self.high:.1%})"


def rate(clusters: Clusters) -> Rate:
    """Successes over trials, with an interval that treats each cluster as one draw."""
    return _rate(merged(clusters))


def independent_rate(successes: int, n: int) -> Rate:
    return rate([(1, 1, successes), (0, 1, n - successes)])


def weighted_rate(clusters: Iterable[tuple[int, int, float, float, int]]) -> Rate:
    """From a cluster's successes and trials, the same in weights, and how many clusters look like that."""
    rows = [cluster for cluster in clusters if cluster[1]]
    if not rows:
        return rate([])
    successes, trials, totals, sizes, counts = np.array(rows, dtype=float).T
    if np.allclose([totals, sizes], np.array([successes, trials]) * sizes[0] / trials[0], rtol=1e-9):
        return rate(zip(successes, trials, counts, strict=True))
    value = round(math.fsum(totals * counts) / math.fsum(sizes * counts), 12)
    interval = score_interval(merged(zip(totals, sizes, counts, strict=True)), 0.0, 1.0)
    return Rate(round(successes @ counts), round(trials @ counts), value, *interval, "cluster score", True)


def rate_over_cases(clusters: Iterable[tuple[Sequence[Sequence[int]], int]]) -> Rate:
    """From (the successes and trials of each case in a cluster, how many clusters look like that)."""
    return weighted_rate(
        (
            sum(successes for successes, _ in cases),
            sum(trials for _, trials in cases),
            sum(successes / trials for successes, trials in cases if trials),
            sum(trials > 0 for _, trials in cases),
            count,
        )
        for cases, count in clusters
    )


@lru_cache(maxsize=4096)
def _rate(looks: Looks) -> Rate:
    if not looks:
        return Rate(0, 0, None, None, None, None)
    totals, sizes, counts = np.array(looks).T
    successes, n, cluster_count = round(totals @ counts), round(sizes @ counts), int(counts.sum())
    if n == cluster_count:
        interval, method = wilson(successes, n), "Wilson"
    elif _bootstrap_collapses(looks):
        interval, method = wilson(successes / n * cluster_count, cluster_count), "Wilson over clusters"
    else:
        interval, method = bootstrap(looks), "cluster bootstrap"
    return Rate(successes, n, successes / n, *interval, method)


def _bootstrap_collapses(looks: Looks) -> bool:
    totals, sizes, counts = np.array(looks).T
    _, value = np.unique((totals / sizes).round(9), return_inverse=True)
    return bool(counts.sum() - np.bincount(value, counts).max() < _FEWEST_VARYING_CLUSTERS)
