"""Guardrails that a contract declares and its table leaves out."""

from collections.abc import Sequence

from bve_core.inputs.column_names import column_name
from bve_core.records import Case
from bve_core.studies.ab.audit.cells import Row, number, read_rows
from bve_core.studies.ab.audit.report import Fault, Faults
from bve_core.studies.ab.effects import Contract

_VALUE_COLUMNS = ("effect_relative", "mean_test", "mean", "value")


def guardrails_without_data(cases: Sequence[Case]) -> Faults:
    faults = []
    checked = intended = 0
    for case in cases:
        guardrails, rows = Contract.model_validate(case.shown["contract"]).guardrails, read_rows(case)
        checked += bool(guardrails)
        absent = [rail.name for rail in guardrails if not any(_has_value(row, rail.name) for row in rows)]
        if absent and case.probe == "tempting":
            intended += 1
        else:
            faults += [Fault(case_id=case.id, detail=f"{name} has no values") for name in absent]
    return Faults.of(checked, faults, intended)


def _has_value(row: Row, metric: str) -> bool:
    name = column_name(metric)
    columns = [name, f"{name}_effect_relative", f"{name}_test"]
    if column_name(row.get("metric", "")) == name:
        columns += _VALUE_COLUMNS
    return any(number(row.get(column, "")) is not None for column in columns)
