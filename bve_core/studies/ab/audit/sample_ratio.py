"""Arm sizes that miss the planned split in cases that are about something else."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError
from scipy.special import chdtrc

from bve_core.records import Case
from bve_core.studies.ab import daily
from bve_core.studies.ab.audit.cells import Comparison, number, read_comparisons
from bve_core.studies.ab.audit.report import Fault, Faults
from bve_core.studies.ab.effects import OVERALL, part_name

CUT_OFF = 0.001
_CAUSES = {"srm", "bots", "missing_data", "posttreatment_selection"}
_SPLITS = TypeAdapter(list[daily.Split])


def sample_ratio_mismatches(cases: Sequence[Case]) -> Faults:
    faults = []
    checked = intended = 0
    for case in cases:
        tests = list(_daily_tests(case) if daily.is_daily(case.shown["table"]) else _tests(case))
        checked += bool(tests)
        missed = [detail for p, detail in tests if p < CUT_OFF]
        if missed and _is_the_point(case):
            intended += 1
        else:
            faults += [Fault(case_id=case.id, detail=detail) for detail in missed]
    return Faults.of(checked, faults, intended)


def _is_the_point(case: Case) -> bool:
    # A twin keeps its pair's category, so there only the mechanism counts.
    return case.truth.get("mechanism") in _CAUSES or (
        case.category in _CAUSES and "twin_of" not in case.truth
    )


def _tests(case: Case) -> Iterator[tuple[float, str]]:
    contract = case.shown["contract"]
    variants = [str(name).casefold() for name in _listed(contract.get("variants"))]
    rows = [row for row in read_comparisons(case) if row.period == OVERALL and row.counts]
    rows.sort(key=lambda row: row.metric != "users_assigned")
    for segment, ratio in _planned_splits(contract).items():
        arms: dict[str, Comparison] = {}
        for row in rows:
            if row.segment == segment and row.variant != "untreated_isolated_holdout":
                arms.setdefault(row.variant, row)
        for variant, row in arms.items():
            place = variants.index(variant) if variant in variants else 1
            shares = (ratio[0], ratio[place]) if place < len(ratio) else (1.0, 1.0)
            control, test = row.counts or (0, 0)
            expected = (control + test) * shares[0] / sum(shares)
            p = float(chdtrc(1, (control - expected) ** 2 / (expected * shares[1] / sum(shares))))
            plan = f"{shares[0]:g}:{shares[1]:g}"
            yield p, f"{segment}: {control:,.0f} against {test:,.0f}, planned {plan}, p = {p:.2g}"


def _daily_tests(case: Case) -> Iterator[tuple[float, str]]:
    try:
        splits = _SPLITS.validate_python(_inside(case.shown["contract"], "population", "planned_split"))
    except ValidationError:
        return
    rows = daily.read_days(case.shown["table"])
    # Misses in opposite directions cancel over all days.
    lasting = daily.allocations(rows and daily.late(rows), splits)
    for segment, found in daily.allocations(rows, splits).items():
        if segment in lasting and abs(lasting[segment].z) > abs(found.z):
            segment, found = f"{segment}, last {daily.LATE_DAYS} days", lasting[segment]
        yield float(chdtrc(1, found.z**2)), f"{segment}: {found}"


def _planned_splits(contract: dict[str, Any]) -> dict[str, list[float]]:
    """By segment. An empty ratio stands for equal arms, which is assumed where the contract names none."""
    entries = _listed(_inside(contract, "population", "planned_split"))
    splits = {
        part_name(str(e.get("segment", ""))).casefold(): e.get("ratio")
        for e in entries
        if isinstance(e, dict)
    }
    splits = splits or {OVERALL: _inside(contract, "randomization", "target_split")}
    return {segment: _shares(ratio) for segment, ratio in splits.items()}


def _shares(ratio: Any) -> list[float]:
    shares = [number(str(share)) or 0.0 for share in _listed(ratio)]
    return shares if all(share > 0 for share in shares) else []


def _inside(contract: dict[str, Any], section: str, name: str) -> Any:
    return contract[section].get(name) if isinstance(contract.get(section), dict) else None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
