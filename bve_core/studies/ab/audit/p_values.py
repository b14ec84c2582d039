"""P-values that the rest of their table cannot have produced."""

import math
import re
from collections.abc import Sequence

from scipy.special import ndtr, ndtri

from bve_core.records import Case
from bve_core.studies.ab.audit.cells import Comparison, Printed, read_comparisons
from bve_core.studies.ab.audit.report import Fault, PValues
from bve_core.studies.ab.effects import OVERALL, Contract

# Room for a t-test, or an interval on the log scale, where we assume a z-test.
_Z_SLACK = 1.05
# Tables often print one power of ten, this or lower, for all smaller p-values.
_FLOOR = 0.001
_NEGLIGIBLE = 1e-12
_RATE = re.compile(r"(?:^|_)(?:ctr|cvr|conversion|retention|share|(?:fill)?rate)(?:_|$)")

Range = tuple[float, float]


def check_p_values(cases: Sequence[Case]) -> PValues:
    faults = []
    checked = printed = recomputed = 0
    for case in cases:
        alpha = Contract.model_validate(case.shown["contract"]).stats.alpha
        rows = [(row, p) for row in read_comparisons(case) if (p := row.printed("p_value"))]
        checked += bool(rows)
        printed += len(rows)
        for row, p in rows:
            z = _z_from_inputs(row) or _z_from_interval(row, alpha)
            recomputed += z is not None
            if not 0 <= p.value <= 1:
                problem: str | None = "it is not a probability"
            elif z:
                problem = _outside(p, z)
            else:
                problem = _too_weak_for_a_rate(row, p) or _copied(row, p, [other for other, _ in rows])
            if problem:
                faults.append(Fault(case_id=case.id, detail=f"{row}: p = {p.value:g}, but {problem}"))
    return PValues(
        checked=checked,
        cases=len({fault.case_id for fault in faults}),
        intended=0,
        faults=tuple(faults),
        printed=printed,
        recomputed=recomputed,
        disagree=len(faults),
    )


def _two_sided(z: float) -> float:
    return 2 * float(ndtr(-z))


def _magnitudes(low: float, high: float) -> Range:
    return max(0.0, low, -high), max(-low, high)


def _z_from_inputs(row: Comparison) -> Range | None:
    """The smallest and largest |z| that the rounded means and sd allow."""
    control, test, sd = (row.printed(name) for name in ("mean_control", "mean_test", "sd"))
    if not (control and test and sd and row.counts) or sd.low <= 0 or 0 in row.counts:
        return None
    scale = math.sqrt(sum(1 / n for n in row.counts))
    least, most = _magnitudes(test.low - control.high, test.high - control.low)
    return least / (sd.high * scale), most / (sd.low * scale)


def _z_from_interval(row: Comparison, alpha: float) -> Range | None:
    effect, low, high = (row.printed(name) for name in ("effect_relative", "ci_low", "ci_high"))
    if not (effect and low and high) or high.low <= low.high:
        return None
    width = 2 * float(ndtri(1 - alpha / 2))
    least, most = _magnitudes(effect.low, effect.high)
    return least * width / (high.high - low.low), most * width / (high.low - low.high)


def _outside(p: Printed, z: Range) -> str | None:
    smallest, largest = _two_sided(z[1] * _Z_SLACK), _two_sided(z[0] / _Z_SLACK)
    could_be_floor = p.value <= _FLOOR and f"{p.value:e}".startswith("1.000000")
    if p.high >= smallest and (could_be_floor or p.low <= max(largest, _NEGLIGIBLE)):
        return None
    return f"the row gives {_two_sided(sum(z) / 2):.2g}"


def _too_weak_for_a_rate(row: Comparison, p: Printed) -> str | None:
    """A rate varies most when each user is all or nothing, which caps p even where no sd is shown."""
    control, test = row.printed("mean_control"), row.printed("mean_test")
    if not (control and test and row.counts and _RATE.search(row.metric)) or 0 in row.counts:
        return None
    if not (0 < control.value < 1 and 0 < test.value < 1):
        return None
    variance = sum(r.value * (1 - r.value) / n for r, n in zip((control, test), row.counts, strict=True))
    least, _ = _magnitudes(test.low - control.high, test.high - control.low)
    # Users who weigh unequally in the rate widen the error; this allows for twice as much.
    ceiling = _two_sided(least / (2 * math.sqrt(variance)))
    return f"these rates and counts allow at most {ceiling:.2g}" if p.low > max(ceiling, _FLOOR) else None


def _copied(row: Comparison, p: Printed, rows: list[Comparison]) -> str | None:
    """One effect cannot have one p-value in the total and in a part of it."""
    if (row.segment, row.period) == (OVERALL, OVERALL) or not _FLOOR < p.low < p.high < 0.9:
        return None
    if p.high - p.low > 0.011 or not row.counts:
        return None
    for total in rows:
        if (total.metric, total.segment, total.period, total.variant) != (
            row.metric,
            OVERALL,
            OVERALL,
            row.variant,
        ):
            continue
        same = all(total.printed(name) == row.printed(name) for name in ("effect_relative", "p_value"))
        if same and total.counts and sum(row.counts) < 0.8 * sum(total.counts):
            return "the total has the same effect and p-value from more users"
    return None
