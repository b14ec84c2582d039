"""The interval of an area under the ROC curve, and the test of two, from their variance over clusters."""

import math

from scipy.special import stdtr, stdtrit

from bve_core.stats.intervals import ALPHA, Z, wilson

Classes = tuple[float, float]
"""The effective number of clusters in each of the two classes."""


def auroc_interval(area: float, variance: float, classes: Classes) -> tuple[float, float]:
    """Wilson's, at the sample size that has this variance (after Korn and Graubard)."""
    fewest = min(classes)
    centre = (area * fewest + 0.5) / (fewest + 1)
    size = centre * (1 - centre) / _with_unseen(variance, classes)
    size *= (Z / float(stdtrit(_freedom(classes), 1 - ALPHA / 2))) ** 2
    return wilson(area * size, size)


def auroc_p(difference: float, variance: float, classes: Classes) -> float:
    """Two-sided, for two areas over the same trials. `variance` is that of their difference."""
    return 2 * float(stdtr(_freedom(classes), -abs(difference) / math.sqrt(_with_unseen(variance, classes))))


def _with_unseen(variance: float, classes: Classes) -> float:
    """As if each class had one more cluster, half the range away. A perfect split shows no variance."""
    return variance + sum((0.5 / clusters) ** 2 for clusters in classes)


def _freedom(classes: Classes) -> float:
    return max(min(classes) - 1, 1)
