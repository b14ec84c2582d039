"""Intervals and paired tests. Nothing here knows of models or verdicts."""

from bve_core.stats.auroc import auroc_interval, auroc_p
from bve_core.stats.intervals import ALPHA, SEED, Z, wilson
from bve_core.stats.noise import Noise, assumed_noise, one_sided_noise, paired_noise
from bve_core.stats.paired import PairedDifference, holm, paired_difference, side_rates
from bve_core.stats.power import POWER, cases_needed, cases_to_detect, smallest_detectable
from bve_core.stats.rates import Rate, independent_rate, rate, rate_over_cases, weighted_rate

__all__ = [
    "ALPHA",
    "POWER",
    "SEED",
    "Noise",
    "PairedDifference",
    "Rate",
    "Z",
    "assumed_noise",
    "auroc_interval",
    "auroc_p",
    "cases_needed",
    "cases_to_detect",
    "holm",
    "independent_rate",
    "one_sided_noise",
    "paired_difference",
    "paired_noise",
    "rate",
    "rate_over_cases",
    "side_rates",
    "smallest_detectable",
    "weighted_rate",
    "wilson",
]
