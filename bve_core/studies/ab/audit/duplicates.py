"""Cases that repeat one another's evidence."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence

from bve_core.records import Case
from bve_core.studies.ab.audit.leaks import CONTEXT_FIELDS
from bve_core.studies.ab.audit.report import Duplicates


def find_duplicates(cases: Sequence[Case]) -> Duplicates:
    copies = _groups(cases, _evidence)
    tables = _groups([case for case in cases if "table" in case.shown], lambda case: case.shown["table"])
    unrelated = [g for g in tables if len({c.cluster for c in g}) > 1 and len(set(map(_evidence, g))) > 1]
    return Duplicates(
        cases=sum(len(group) - 1 for group in copies),
        groups=_ids(copies),
        conflicting=_ids([group for group in copies if len({case.expected for case in group}) > 1]),
        shared_tables=_ids(unrelated),
    )


def _evidence(case: Case) -> str:
    """What is shown, less title, notes, letter case and spacing."""
    if "input" in case.shown:
        fields = case.shown["input"] | case.shown.get("options", {})
        parts = [f"{name}: {text}" for name, text in sorted(fields.items())]
    else:
        contract = {
            name: value for name, value in case.shown["contract"].items() if name not in CONTEXT_FIELDS
        }
        parts = [json.dumps(contract, sort_keys=True), case.shown["table"]]
    return "\n".join(" ".join(part.casefold().split()) for part in parts)


def _groups(cases: Sequence[Case], key: Callable[[Case], str]) -> list[list[Case]]:
    alike = defaultdict(list)
    for case in cases:
        alike[key(case)].append(case)
    return [group for group in alike.values() if len(group) > 1]


def _ids(groups: list[list[Case]]) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(case.id for case in group) for group in groups)
