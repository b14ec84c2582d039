"""Intervals and paired tests. Nothing here knows of models or verdicts."""

from bve_core.stats.intervals import ALPHA, SEED, Z, wilson
from bve_core.stats.paired import PairedDifference, holm, paired_difference, side_rates
from bve_core.stats.power import POWER, cases_needed
from bve_core.stats.rates import Rate, independent_rate, rate, rate_over_cases, weighted_rate

__all__ = [
    "ALPHA",
    "POWER",
    "SEED",
    "PairedDifference",
    "Rate",
    "Z",
    "cases_needed",
    "holm",
    "independent_rate",
    "paired_difference",
    "rate",
    "rate_over_cases",
    "side_rates",
    "weighted_rate",
    "wilson",
]
