"""One row of data.csv. Results are computed from inputs that are already rounded for print."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from bve_core.studies.ab.factory.domains import Metric

Z95 = 1.959964
HEADER = (
    "segment,period,variant,metric,n_control,n_test,mean_control,mean_test,sd,"
    "effect_relative,ci_low,ci_high,p_value"
)
# A bound this near to a cut-off could be read either way once it is rounded.
TOO_CLOSE = 0.0003

Arms = tuple[int, int]
Shows = Literal["everything", "no interval", "inputs"]


class Reading(StrEnum):
    """Where a gain's interval lies against zero and the practical threshold."""

    CLEAR = "lies wholly above"
    MARGINAL = "excludes zero but holds"
    SMALL = "excludes zero and lies wholly below"
    OPEN = "holds both zero and"
    FLAT = "holds zero and lies wholly below"
    LOSS = "lies wholly below both zero and"
    BORDERLINE = "touches zero or"


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def split_p(arms: Arms, ratio: tuple[int, ...]) -> float:
    """The χ² test of two arm sizes against their planned ratio."""
    share, total = ratio[1] / (ratio[0] + ratio[1]), sum(arms)
    return two_sided_p((arms[1] - total * share) / math.sqrt(total * share * (1 - share)))


def p_text(p: float) -> str:
    return f"{p:.3g}" if p >= 0.001 else f"{p:.1e}" if p > 1e-300 else "0"


@dataclass(frozen=True)
class Row:
    metric: Metric
    n: Arms
    means: tuple[float, float]
    sd: float
    segment: str = "all"
    period: str = "all"
    variant: str = "test"

    @property
    def effect(self) -> float:
        return self.means[1] / self.means[0] - 1

    @property
    def se(self) -> float:
        return self.sd * math.sqrt(1 / self.n[0] + 1 / self.n[1]) / self.means[0]

    @property
    def gain(self) -> float:
        return self.metric.sign * self.effect

    @property
    def p(self) -> float:
        return two_sided_p(self.effect / self.se)

    @property
    def bounds(self) -> tuple[float, float]:
        """The gain's interval."""
        gain, half = self.gain, Z95 * self.se
        return gain - half, gain + half

    def reading(self, threshold: float) -> Reading:
        low, high = self.bounds
        if min(abs(low), abs(high), abs(low - threshold), abs(high - threshold)) < TOO_CLOSE:
            return Reading.BORDERLINE
        if high < 0:
            return Reading.LOSS
        if low < 0:
            return Reading.FLAT if high < threshold else Reading.OPEN
        if high < threshold:
            return Reading.SMALL
        return Reading.MARGINAL if low < threshold else Reading.CLEAR

    def line(self, shows: Shows) -> str:
        half, decimals = Z95 * self.se, self.metric.decimals
        # Adding 0.0 turns a rounded -0.0 into 0.0.
        effect, low, high = (f"{round(self.effect + x, 4) + 0.0:.4f}" for x in (0, -half, half))
        p = p_text(self.p)
        results = {
            "everything": f"{effect},{low},{high},{p}",
            "no interval": f"{effect},,,{p}",
            "inputs": ",,,",
        }
        return (
            f"{self.segment},{self.period},{self.variant},{self.metric.name},{self.n[0]},{self.n[1]},"
            f"{self.means[0]:.{decimals}f},{self.means[1]:.{decimals}f},{self.sd:g},{results[shows]}"
        )

    def __str__(self) -> str:
        effect, half = self.effect, Z95 * self.se
        return f"{effect:+.2%} ({effect - half:+.2%} to {effect + half:+.2%})"


def printed_row(
    metric: Metric,
    n: Arms,
    means: tuple[float, float],
    sd: float,
    *,
    segment: str = "all",
    period: str = "all",
    variant: str = "test",
) -> Row:
    rounded = (round(means[0], metric.decimals), round(means[1], metric.decimals))
    return Row(metric, n, rounded, float(f"{sd:.3g}"), segment, period, variant)


def count_line(name: str, arms: Arms, means: tuple[str, str] = ("", "")) -> str:
    return f"all,all,test,{name},{arms[0]},{arms[1]},{means[0]},{means[1]},,,,,"
