"""What a gain costs."""

from collections.abc import Mapping
from math import floor, log10

from bve_core.analysis.compare import Comparison
from bve_core.analysis.costs import Cost
from bve_core.reporting.blocks import UNDEFINED, Figures, Table, cells, humanised
from bve_core.reporting.findings import Wording, counted, side_names, whose

NO_USAGE = "Tokens, dollars and seconds were not recorded, so the cost is unknown."


def is_recorded(costs: Mapping[str, Cost]) -> bool:
    return any(cost.undefined != Cost.UNRECORDED for cost in costs.values())


def costs_table(comparison: Comparison, costs: Mapping[str, Cost], wording: Wording) -> Table:
    _, a, b = side_names(comparison.a, comparison.b)
    rows = [
        (humanised(name).capitalize(), _amount(cost.a), _amount(cost.b), _per_gained(cost))
        for name, cost in costs.items()
    ]
    gained = [cost.per_gained for cost in costs.values() if cost.per_gained is not None]
    notes = [
        f"Means over the {counted(comparison.n, wording.unit)} that both sides have. A trial adds up all of "
        "the model's replies, without judges and failed attempts.",
        "A negative extra is a saving." * any(extra < 0 for extra in gained),
        "The gain may be chance, so its price may be far higher."
        * bool(gained and not comparison.survives_holm),
    ]
    frame = cells(["For a trial", f"A: {a}", f"B: {b}", "Extra for each right answer gained"], rows)
    title = f"What it costs ({whose(comparison)})"
    return Table("costs", title, frame, " ".join(filter(None, notes)), scope=comparison.scope)


def _amount(value: float | None) -> Figures:
    """Three significant digits at least, since a trial can cost a millionth of a dollar."""
    if value is None:
        return Figures("unknown", {"": None})
    decimals = max(0, 2 - floor(log10(abs(value)))) if value else 0
    return Figures(f"{value:,.{decimals}f}".replace("-", "−"), {"": value})


def _per_gained(cost: Cost) -> Figures:
    text = f"{UNDEFINED}\n{cost.undefined}" if cost.undefined else _amount(cost.per_gained)
    return Figures(text, {"": cost.per_gained, "undefined": cost.undefined})
