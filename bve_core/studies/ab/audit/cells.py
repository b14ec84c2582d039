"""A case's table as comparisons of two arms, from either layout, with the precision of each cell."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from bve_core.records import Case
from bve_core.studies.ab.effects import EFFECT_COLUMNS, OVERALL, part_name, read_number

Row = dict[str, str]
_COUNT_COLUMNS = ("n_users", "users", "n")


@dataclass(frozen=True)
class Printed:
    """A number and the range of values that round to it."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    """`cells` has the column names of generated cases, whatever the table calls them."""

    metric: str
    segment: str
    period: str
    variant: str
    cells: Row

    def __str__(self) -> str:
        return ", ".join(part for part in (self.metric, self.segment, self.period) if part != OVERALL)

    def printed(self, name: str) -> Printed | None:
        cell = self.cells.get(name, "").strip()
        if (value := number(cell)) is None:
            return None
        if cell.startswith("<"):
            return Printed(value, 0.0, value)
        if cell.startswith(">"):
            return Printed(value, value, 1.0)
        try:
            place = int(Decimal(cell.strip("%− ")).as_tuple().exponent) - 2 * cell.endswith("%")
        except InvalidOperation:
            return Printed(value, value, value)
        half = 10.0 ** min(place, 300) / 2
        return Printed(value, value - half, value + half)

    @property
    def counts(self) -> tuple[float, float] | None:
        control, test = (number(self.cells.get(name, "")) for name in ("n_control", "n_test"))
        if control is None or test is None or min(control, test) < 0 or control + test == 0:
            return None
        return control, test


def number(cell: str) -> float | None:
    """Only the effect columns are checked on loading, so any other cell may hold words."""
    try:
        return read_number(cell)
    except ValueError:
        return None


def read_rows(case: Case) -> list[Row]:
    return list(csv.DictReader(io.StringIO(case.shown["table"]), restval=""))


def control_name(case: Case, rows: list[Row]) -> str:
    named = [row.get("variant", "").casefold() for row in rows]
    declared = case.shown["contract"].get("variants")
    first = [str(declared[0]).casefold()] if isinstance(declared, list) and declared else []
    return next((name for name in ("control", *first, *named) if name in named), "")


def read_comparisons(case: Case) -> list[Comparison]:
    rows = read_rows(case)
    if rows and "n_control" in rows[0]:
        return [Comparison(row.get("metric", "").casefold(), *_place(row), row) for row in rows]
    return list(_from_arm_rows(rows, control_name(case, rows)))


def _place(row: Row) -> tuple[str, str, str]:
    segment, period = (part_name(row.get(name)).casefold() for name in ("segment", "period"))
    return segment, period, row.get("variant", "").casefold()


def _from_arm_rows(rows: list[Row], control: str) -> Iterator[Comparison]:
    """The public corpus's layout: a row for each arm, and columns named `METRIC_p_value`."""
    controls = {(*_place(row)[:2], row.get("metric")): row for row in rows if _place(row)[2] == control}
    for row in rows:
        base = controls.get((*_place(row)[:2], row.get("metric")), {})
        if base is row and not any(row[name] for name in row if name.endswith(EFFECT_COLUMNS)):
            continue
        count = next((name for name in _COUNT_COLUMNS if name in row), "")
        counts = {} if base is row else {"n_control": base.get(count, ""), "n_test": row.get(count, "")}
        prefixes = [name.removesuffix(end) for name in row for end in EFFECT_COLUMNS if name.endswith(end)]
        for prefix in dict.fromkeys(prefixes or [""]):
            metric = prefix.rstrip("_") or row.get("metric", "").casefold()
            cells = {name: row.get(prefix + name, "") for name in EFFECT_COLUMNS}
            values = {"mean_control": base.get(metric, ""), "mean_test": row.get(metric, "")}
            yield Comparison(metric, *_place(row), cells | counts | values)
