"""A table of raw counts, checked for soundness before its figures are read."""

import csv
import io
import math
from collections.abc import Iterable, Iterator

from bve_core.records import Json
from bve_core.studies.ab.vocabulary import NO_SHIP
from tools.solver.assignment import SRM_P
from tools.solver.evidence import Finding
from tools.solver.rows import Gain, two_sided_p

FIRST_LATE_DAY = 8
_ARMS = ("control", "test")


def findings(contract: Json, data_csv: str) -> Iterator[Finding]:
    """Reasons for distrust come first, and the first finding decides."""
    primary, [guardrail] = contract["primary_metric"], contract["guardrails"]
    threshold = contract["decision_framework"]["practical_threshold_relative"]
    rows = [_read(cells, contract) for cells in csv.DictReader(io.StringIO(data_csv))]
    names = sorted({row["segment"] for row in rows})
    for name in names:
        yield from _flaws(name, [row for row in rows if row["segment"] == name], primary, guardrail)

    lasting = [row for row in rows if row["day"] >= FIRST_LATE_DAY]
    parts = [_gain((row for row in lasting if row["segment"] == name), primary) for name in names]
    if any(part.low > 0 for part in parts) and any(part.high < 0 for part in parts):
        yield Finding("segment_conflict", f"The segments gain {' and '.join(map(str, parts))}.")

    side, limit = _gain(lasting, guardrail), guardrail["max_drop_relative"]
    if side.high < -limit:
        yield Finding("guardrail_breach", f"The guardrail gains {side}, past its {limit:.0%} limit.", NO_SHIP)

    whole, late = _gain(rows, primary), _gain(lasting, primary)
    reason = f"The gain is {whole}, and {late} in the second week, against a threshold of {threshold:.0%}."
    if late.high < threshold:
        yield Finding("practically_small" if whole.high < threshold else "novelty_effect", reason, NO_SHIP)
    elif late.low < threshold or side.low < -limit < side.high:
        yield Finding("underpowered", f"{reason} The guardrail gains {side}.")


def _flaws(name: str, rows: list[Json], primary: Json, guardrail: Json) -> Iterator[Finding]:
    weeks = ([row for row in rows if (row["day"] >= FIRST_LATE_DAY) == late] for late in (False, True))
    if (p := min(map(_split_p, weeks))) < SRM_P:
        yield Finding("srm", f"The users of {name} miss their planned split in a week (p = {p:.1g}).")
    for arm in _ARMS:
        cells = [[row[f"{key}_{arm}"] for key in ("n", primary["name"], guardrail["name"])] for row in rows]
        if len(set(map(tuple, cells))) < len(cells):
            yield Finding("logging_bug", f"The {arm} arm of {name} repeats another day's figures.")
        if all(total % count == 0 for _, count, total in cells):
            yield Finding(
                "missing_data", f"In the {arm} arm of {name}, the guardrail is a multiple of the primary."
            )


def _read(cells: dict[str, str], contract: Json) -> Json:
    row: Json = {name: cell if name == "segment" else int(cell) for name, cell in cells.items()}
    [plan] = (plan for plan in contract["population"]["planned_split"] if plan["segment"] == row["segment"])
    share = plan["test_percent_by_day"][row["day"] - 1] / 100
    return row | {"share": share, "n": row["n_control"] + row["n_test"]}


def _split_p(rows: list[Json]) -> float:
    excess = sum(row["n_test"] - row["n"] * row["share"] for row in rows)
    return two_sided_p(excess / math.sqrt(sum(row["n"] * row["share"] * (1 - row["share"]) for row in rows)))


def _gain(rows: Iterable[Json], metric: Json) -> Gain:
    """From what each arm would have totalled, had it been given all of every row's users."""
    totals, variance = dict.fromkeys(_ARMS, 0.0), 0.0
    for row in rows:
        for arm in _ARMS:
            mean = row[f"{metric['name']}_{arm}"] / row[f"n_{arm}"]
            spread = (mean * metric["sd_over_mean"]) ** 2 if "sd_over_mean" in metric else mean * (1 - mean)
            totals[arm] += row["n"] * mean
            variance += row["n"] ** 2 * spread / row[f"n_{arm}"]
    sign = -1 if metric["direction"] == "down" else 1
    return Gain(sign * (totals["test"] / totals["control"] - 1), math.sqrt(variance) / totals["control"])
