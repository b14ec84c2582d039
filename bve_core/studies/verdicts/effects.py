"""The effects in an A/B case's table, and the limits that its contract sets on them."""

import csv
import io
import math
from dataclasses import dataclass

from pydantic import BaseModel, Field, field_validator

from bve_core.records import Json

OVERALL = "all"
EFFECT_COLUMNS = ("effect_relative", "p_value", "ci_low", "ci_high")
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


class Guardrail(Metric):
    max_drop_relative: float | None = None


class _Stats(BaseModel):
    alpha: float = Field(default=0.05, gt=0, lt=1)


class _Framework(BaseModel):
    practical_threshold_relative: float = 0.0


class Contract(BaseModel):
    """The part of a contract that code reads. A prompt shows all of it."""

    primary_metric: Metric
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


def read_number(cell: str) -> float | None:
    """Raises ValueError unless the cell is a number or a blank. `<0.001` is read as its bound."""
    text = cell.strip().replace("−", "-").lstrip("<> ")
    if text.casefold() in _BLANKS:
        return None
    number = float(f"{text.removesuffix('%').strip()}e-2" if text.endswith("%") else text)
    if not math.isfinite(number):
        raise ValueError(cell)
    return number


def read_effects(table: str) -> list[Effect]:
    """From either layout: a `metric` column, or columns named `METRIC_effect_relative`."""
    effects = []
    for row in csv.DictReader(io.StringIO(table)):
        for column in row:
            if not column.endswith("effect_relative") or (change := read_number(row[column])) is None:
                continue
            prefix = column.removesuffix("effect_relative")
            p_value, low, high = (read_number(row.get(prefix + name, "")) for name in EFFECT_COLUMNS[1:])
            metric = prefix.rstrip("_") or row.get("metric", "").casefold()
            segment, period = (row.get(name) or OVERALL for name in ("segment", "period"))
            effects.append(
                Effect(metric, segment, period, row.get("variant", ""), change, p_value, low, high)
            )
    return effects


def overall(effects: list[Effect], metric: str) -> Effect | None:
    whole = (
        e
        for e in effects
        if (e.metric, e.segment.casefold(), e.period.casefold()) == (metric, OVERALL, OVERALL)
    )
    return next(whole, None)


def read_case(shown: Json) -> tuple[Contract, list[Effect]]:
    return Contract.model_validate(shown["contract"]), read_effects(shown["table"])
