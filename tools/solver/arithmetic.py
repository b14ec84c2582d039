"""Places where a table does not follow from its own inputs."""

import math
from collections.abc import Iterator

from tools.solver.evidence import Evidence

_FOURTH_DECIMAL = 0.000051
_TWO_DIGITS = 0.051
_SMALLEST_P = 1e-12
# Means are printed to four significant digits.
_MEAN_ROUNDING = 0.001
_ARMS = ("control", "test")


def slips(case: Evidence) -> Iterator[str]:
    yield from _results(case)
    yield from _sums(case)
    if (case.window[1] - case.window[0]).days + 1 != case.time["horizon_days"]:
        yield "horizon_days is not the length of the window"


def _results(case: Evidence) -> Iterator[str]:
    for number, row in enumerate(case.rows, 1):
        if not row.is_comparison:
            continue
        gain = row.gain()
        for name, value in (("effect_relative", gain.value), ("ci_low", gain.low), ("ci_high", gain.high)):
            if abs(row.numbers.get(name, value) - value) > _FOURTH_DECIMAL:
                yield f"row {number}: {name} should be {value:.4f}"
        if not math.isclose(
            row.numbers.get("p_value", gain.p), gain.p, rel_tol=_TWO_DIGITS, abs_tol=_SMALLEST_P
        ):
            yield f"row {number}: p_value should be {gain.p:.3g}"


def _sums(case: Evidence) -> Iterator[str]:
    for arm in _ARMS:
        n, mean = case.first.numbers[f"n_{arm}"], case.first.numbers[f"mean_{arm}"]
        if parts := [(row.numbers[f"n_{arm}"], row.numbers[f"mean_{arm}"]) for row in case.segments.values()]:
            if sum(size for size, _ in parts) != n:
                yield f"the segments' n_{arm} do not add up to the total"
            if not math.isclose(sum(size * value for size, value in parts) / n, mean, rel_tol=_MEAN_ROUNDING):
                yield f"the segments' mean_{arm} do not average to the total"
        weekly = sum(row.numbers[f"mean_{arm}"] for row in case.periods)
        if case.periods and not math.isclose(weekly, mean, rel_tol=_MEAN_ROUNDING):
            yield f"the periods' mean_{arm} do not add up to the total"
