"""The effects in an A/B case's table, and the limits that its contract sets on them."""

import csv
import io
import math
import re
from dataclasses import dataclass
from statistics import NormalDist

from pydantic import BaseModel, Field, field_validator

from bve_core.records import Json
from bve_core.studies.ab import daily

OVERALL = "all"
POOLED, WEIGHTED = "pooled", "weighted"
EFFECT_COLUMNS = ("effect_relative", "p_value", "ci_low", "ci_high")
_INPUT_COLUMNS = ("mean_control", "mean_test", "sd", "n_control", "n_test")
_WHOLE = re.compile(
    r"|(all|whole|entire|full)( (users|traffic|segments|weeks|population|sample|period|test))?"
    r"|overall|(grand )?total|everyone|combined|pooled|aggregate|global|все|всего|итого",
    re.IGNORECASE,
)
_NORMAL = NormalDist()
_BLANKS = ("", "na", "n/a", "nan", "null", "none", "-", "—", "#n/a")


class Metric(BaseModel):
    name: str
    direction: str = "up"

    @field_validator("name", "direction")
    @classmethod
    def _fold_case(cls, text: str) -> str:
        return text.strip().casefold()

    @property
    def sign(self) -> int:
        """Turns a change into a gain."""
        return -1 if self.direction == "down" else 1


class _Primary(Metric):
    kind: object = None


class Guardrail(Metric):
    max_drop_relative: float | None = None
    sd_over_mean: float | None = Field(default=None, gt=0)


class _Stats(BaseModel):
    alpha: float = Field(default=0.05, gt=0, lt=1)


class _Framework(BaseModel):
    practical_threshold_relative: float = 0.0


class Contract(BaseModel):
    """The part of a contract that code reads. A prompt shows all of it."""

    primary_metric: _Primary
    guardrails: list[Guardrail] = []
    stats: _Stats = _Stats()
    decision_framework: _Framework = _Framework()


@dataclass(frozen=True)
class Effect:
    metric: str
    segment: str
    period: str
    variant: str
    change: float
    p_value: float | None
    low: float | None
    high: float | None
    computed: bool = False
    """Some of its figures are not printed, and were worked out from the row's means."""


def read_number(cell: str) -> float | None:
    """Raises ValueError unless the cell is a number or a blank. `<0.001` is read as its bound."""
    text = cell.strip().replace("−", "-").lstrip("<> ")
    if text.casefold() in _BLANKS:
        return None
    number = float(f"{text.removesuffix('%').strip()}e-2" if text.endswith("%") else text)
    if not math.isfinite(number):
        raise ValueError(cell)
    return number


def part_name(cell: str | None) -> str:
    """A segment or a period, with each usual name for the whole made one."""
    return OVERALL if not cell or _WHOLE.fullmatch(re.sub(r"[\W_]+", " ", cell).strip()) else cell


def read_effects(table: str) -> list[Effect]:
    """From either layout: a `metric` column, or columns named `METRIC_effect_relative`."""
    effects = []
    for row in csv.DictReader(io.StringIO(table)):
        segment, period = (part_name(row.get(name)) for name in ("segment", "period"))
        for prefix in (
            name.removesuffix("effect_relative") for name in row if name.endswith("effect_relative")
        ):
            printed = [read_number(row.get(prefix + name, "")) for name in EFFECT_COLUMNS]
            computed = _from_means(row) if not prefix and None in printed else None
            change, p_value, low, high = (
                shown if shown is not None or computed is None else computed[at]
                for at, shown in enumerate(printed)
            )
            if change is not None:
                metric, variant = (
                    prefix.rstrip("_") or row.get("metric", "").casefold(),
                    row.get("variant", ""),
                )
                effects.append(
                    Effect(metric, segment, period, variant, change, p_value, low, high, bool(computed))
                )
    return effects


def _from_means(row: dict[str, str]) -> tuple[float, float, float, float] | None:
    """Hard cases print a row's inputs and leave its results to the reader. In the order of EFFECT_COLUMNS."""
    try:
        control, test, sd, n_control, n_test = (float(row[name]) for name in _INPUT_COLUMNS)
        change = test / control - 1
        error = abs(sd * math.sqrt(1 / n_control + 1 / n_test) / control)
        return _tested(change, error)
    except (KeyError, ValueError, ZeroDivisionError):
        return None


def _tested(change: float, error: float) -> tuple[float, float, float, float]:
    margin = _NORMAL.inv_cdf(0.975) * error
    return change, 2 * _NORMAL.cdf(-abs(change) / error), change - margin, change + margin


def _from_days(contract: Contract, rows: list[daily.DayRow]) -> list[Effect]:
    """Each metric's pooled total comes first, as the headline that a table of results would print."""
    primary = contract.primary_metric.name
    spreads = {primary: None} | {g.name: g.sd_over_mean for g in contract.guardrails if g.sd_over_mean}
    effects = []
    try:
        for metric in (name for name in spreads if name == primary or name in rows[0].totals):
            parts = [(OVERALL, OVERALL, POOLED, daily.pooled(rows)), (OVERALL, OVERALL, WEIGHTED, rows)]
            parts.append((OVERALL, f"last {daily.LATE_DAYS} days", WEIGHTED, daily.late(rows)))
            if metric == primary:
                parts += [(name, OVERALL, WEIGHTED, own) for name, own in daily.by_segment(rows).items()]
            for segment, period, method, own in parts:
                found = daily.change(own, metric, spreads[metric])
                effects.append(Effect(metric, segment, period, method, *_tested(found.value, found.se), True))
    except (KeyError, ValueError, ArithmeticError):
        return []
    return effects


def overall(effects: list[Effect], metric: str) -> Effect | None:
    """Whatever it is called, a metric's only segment is its whole population."""
    own = [e for e in effects if (e.metric, e.period) == (metric, OVERALL)]
    return next((e for e in own if e.segment == OVERALL or len({e.segment for e in own}) == 1), None)


def read_case(shown: Json) -> tuple[Contract, list[Effect]]:
    contract = Contract.model_validate(shown["contract"])
    if contract.primary_metric.kind == daily.COUNT_OF_USERS and (rows := daily.read_days(shown["table"])):
        return contract, _from_days(contract, rows)
    return contract, read_effects(shown["table"])
