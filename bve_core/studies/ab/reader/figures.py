"""The numbers that an A/B case shows, and those that follow from them in one step."""

import csv
import json
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import permutations
from math import isfinite
from statistics import NormalDist

from bve_core.records import Json
from bve_core.studies.ab.daily import is_daily
from bve_core.studies.ab.effects import read_effects

MAX_ROWS = 200
_NUMBER = re.compile(r"\d{1,15}(?:\.\d{1,15})?(?:[eE]-?\d{1,2})?")
_NORMAL = NormalDist()


class Figures:
    """Sorted lists. Percentages are in percent, whether the case gives them so or as fractions."""

    def __init__(self, contract: str, table: str) -> None:
        records = [*csv.DictReader(table.splitlines())]
        # Any choice of days and weights gives a figure that follows from raw counts.
        self.too_many = len(records) > MAX_ROWS or is_daily(table)
        self._records = records[:MAX_ROWS]
        self._rows = [dict(_numeric(record)) for record in self._records]
        self.in_contract = [float(number) for number in _NUMBER.findall(contract)]
        self._computed = [e for e in read_effects(table) if e.computed] if "mean_control" in table else []
        in_table = self._column("p_value") + [e.p_value for e in self._computed if e.p_value is not None]
        self.p_values = sorted(in_table + self.in_contract) if in_table else []
        effects = self._column("effect_relative", "ci_low", "ci_high")
        effects += [end for e in self._computed for end in (e.change, e.low, e.high) if end is not None]
        self.rises = sorted(100 * effect for effect in effects if effect >= 0)
        self.falls = sorted(-100 * effect for effect in effects if effect <= 0)
        self.has_lower_is_better = '"direction": "down"' in contract
        names = {
            *re.findall(r'"name": "([^"]{1,60})"', contract),
            *(row.get("metric") for row in self._records),
        }
        self.metric_words = {
            word for name in names for word in (name or "").lower().split("_") if len(word) > 2
        }
        self.metric_words -= {"per", "user", "users", "rate"}

    @cached_property
    def shown(self) -> list[float]:
        cells = [abs(value) for row in self._rows for value in row.values()]
        fractions = [100 * value for value in cells + self.in_contract if value <= 1]
        return sorted([*self.rises, *self.falls, *fractions, *self.in_contract])

    @cached_property
    def derived(self) -> list[float]:
        """Changes between arms, in total and per user, and the interval that a p-value implies."""
        return sorted(abs(100 * value) for value in (*self._changes(), *self._bounds()))

    def _column(self, *endings: str) -> list[float]:
        return [value for row in self._rows for name, value in row.items() if name.endswith(endings)]

    def _changes(self) -> Iterator[float]:
        segments: dict[str | None, list[dict[str, float]]] = {}
        for record, row in zip(self._records, self._rows, strict=True):
            if "n_users" in row:
                segments.setdefault(record.get("segment"), []).append(row)
            for before, after in (("n_control", "n_test"), ("mean_control", "mean_test")):
                if row.get(before) and row.get(after):
                    yield from (row[after] / row[before] - 1, row[after] - row[before])
        yield from self._shares()
        for rows in segments.values():
            for one, other in permutations(rows[:6], 2):
                for name in one.keys() & other.keys():
                    if one[name] and one["n_users"] and other["n_users"]:
                        ratio = other[name] / one[name]
                        yield from (ratio - 1, ratio * one["n_users"] / other["n_users"] - 1)
                        yield other[name] - one[name]

    def _shares(self) -> Iterator[float]:
        """A row that only counts users or events, as a share of the arm or of another count."""
        counts = [row for row in self._rows if "mean_control" not in row][:8]
        for part, whole in permutations([*self._rows[:1], *counts], 2):
            for arm in ("n_control", "n_test"):
                if part.get(arm) and whole.get(arm):
                    yield from (part[arm] / whole[arm], part[arm] / whole[arm] - 1)

    def _bounds(self) -> Iterator[float]:
        for row in self._rows:
            for name, effect in row.items():
                p_value = row.get(name.replace("effect_relative", "p_value"), 0)
                if name.endswith("_effect_relative") and 1e-12 < p_value < 0.999:
                    margin = effect * _NORMAL.inv_cdf(0.025) / _NORMAL.inv_cdf(p_value / 2)
                    yield from (effect - margin, effect + margin)


def figures_of(shown: Json) -> Figures:
    return _figures(json.dumps(shown.get("contract", {}), ensure_ascii=False), shown.get("table", ""))


_figures = lru_cache(maxsize=1024)(Figures)


def _numeric(record: dict[str, str]) -> Iterator[tuple[str, float]]:
    for name, cell in record.items():
        try:
            if cell and isfinite(value := float(cell)):
                yield name, value
        except (TypeError, ValueError):
            continue
