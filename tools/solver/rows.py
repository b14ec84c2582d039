"""Rows of a generated table, with every result worked out again from the printed inputs."""

import csv
import io
import math
from dataclasses import dataclass
from typing import Literal

from bve_core.stats import Z

Reading = Literal["clear", "marginal", "small", "open", "flat", "loss"]


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


@dataclass(frozen=True)
class Gain:
    """A relative effect, signed so that positive is better."""

    value: float
    se: float

    def __str__(self) -> str:
        return f"{self.value:+.2%} ({self.low:+.2%} to {self.high:+.2%})"

    @property
    def low(self) -> float:
        return self.value - Z * self.se

    @property
    def high(self) -> float:
        return self.value + Z * self.se

    @property
    def p(self) -> float:
        return two_sided_p(self.value / self.se)

    def among(self, share: float) -> "Gain":
        """The gain for those who were treated, when only this share was."""
        return Gain(self.value / share, self.se / share)

    def widened(self, factor: float) -> "Gain":
        return Gain(self.value, self.se * factor)

    def against(self, threshold: float) -> Reading:
        if self.high < 0:
            return "loss"
        if self.low > threshold:
            return "clear"
        if self.low > 0:
            return "small" if self.high < threshold else "marginal"
        return "flat" if self.high < threshold else "open"


@dataclass(frozen=True)
class Row:
    segment: str
    period: str
    variant: str
    metric: str
    numbers: dict[str, float]

    @property
    def counts(self) -> tuple[float, float]:
        return self.numbers["n_control"], self.numbers["n_test"]

    @property
    def is_comparison(self) -> bool:
        return {"n_control", "n_test", "mean_control", "mean_test", "sd"} <= self.numbers.keys()

    def gain(self, direction: str = "up") -> Gain:
        control, test, sd = (self.numbers[name] for name in ("mean_control", "mean_test", "sd"))
        se = sd * math.sqrt(sum(1 / n for n in self.counts)) / control
        return Gain((test / control - 1) * (-1 if direction == "down" else 1), se)


def read_rows(data_csv: str) -> list[Row]:
    rows = []
    for cells in csv.DictReader(io.StringIO(data_csv)):
        segment, period, variant, metric = (
            cells.pop(name) for name in ("segment", "period", "variant", "metric")
        )
        rows.append(Row(segment, period, variant, metric, {k: float(v) for k, v in cells.items() if v}))
    return rows
