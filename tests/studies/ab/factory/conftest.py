import csv
from dataclasses import dataclass

import pytest

from bve_core.studies.ab.factory import BUILT_IN

TEXT_COLUMNS = ("segment", "period", "variant", "metric")


@dataclass
class Printed:
    """A case as a reader gets it: parsed back from its text."""

    id: str
    contract: dict
    truth: dict
    text: str
    rows: list

    @property
    def mechanism(self):
        return self.truth["key_reasons"][0]

    @property
    def verdict(self):
        return self.truth["expected_decision"]

    @property
    def threshold(self):
        return self.contract["decision_framework"]["practical_threshold_relative"]

    @property
    def segments(self):
        return [row for row in self.rows if row["segment"] != "all"]

    @property
    def periods(self):
        return [row for row in self.rows if row["period"] != "all"]

    def row(self, metric):
        return next((row for row in self.rows if row["metric"] == metric), None)

    def gain(self, row, metric=None):
        """The row's interval, turned so that positive is better."""
        sign = 1 if (metric or self.contract["primary_metric"])["direction"] == "up" else -1
        gain = sign * (row["mean_test"] / row["mean_control"] - 1)
        half = 1.959964 * row["sd"] * (1 / row["n_control"] + 1 / row["n_test"]) ** 0.5 / row["mean_control"]
        return gain - half, gain + half


def parse(case):
    rows = [
        {name: cell if name in TEXT_COLUMNS else float(cell) if cell else None for name, cell in row.items()}
        for row in csv.DictReader(case.data_csv.splitlines())
    ]
    return Printed(case.id, case.contract, case.truth, case.data_csv, rows)


@pytest.fixture(scope="session")
def standard_cases():
    return [parse(case) for case in BUILT_IN["standard"]()]


@pytest.fixture(scope="session")
def standard_pairs(standard_cases):
    by_id = {case.id: case for case in standard_cases}
    return [(by_id[case.truth["twin_of"]], case) for case in standard_cases if case.truth["role"] == "twin"]
