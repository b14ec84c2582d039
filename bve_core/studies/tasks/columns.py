"""What each column of a table is for. A column reaches a model only when it is known to be an input."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from bve_core.inputs.column_names import EXPECTED, INPUTS, column_name
from bve_core.studies.tasks.task_file import ColumnNames

WORKING = ("explanation", "reasoning", "solution", "rationale", "why")
OPTION_NAMES = ("options", "choices")
# Earlier groups win. Within a group, two columns are a question for the user.
_USUAL_NAMES = {
    "expected": (*EXPECTED, "label target class verdict", "answer decision"),
    "id": ("id case_id",),
    "category": ("category", "trap trap_type"),
    # Only where the TOML file names it: it is part of a case's hash, and stored tables have such columns.
    "difficulty": (),
    "probe": ("probe is_probe probe_flag",),
    "explanation": ("explanation", "rationale why"),
}


@dataclass(frozen=True)
class Columns:
    inputs: list[str]
    roles: dict[str, str]
    """The column for each role in `_USUAL_NAMES` that the table has."""
    for_templates: bool = False
    """One of the inputs may be a hint that only its template should show."""


def expected_names(named: ColumnNames) -> list[str]:
    return [column_name(named.expected)] if named.expected else " ".join(_USUAL_NAMES["expected"]).split()


def assign(columns: Sequence[str], named: ColumnNames, toml: str, templated: Sequence[str] = ()) -> Columns:
    """Raises ValueError, with what to write in the TOML file, where the names leave a doubt.

    `templated` are the columns of the first template, where every mode has one. They settle a doubt.
    """
    inputs = list(dict.fromkeys(map(column_name, named.inputs)))
    roles = {role: column_name(name) for role in _USUAL_NAMES if (name := getattr(named, role))}
    if missing := [name for name in (*inputs, *roles.values()) if name not in columns]:
        raise ValueError(f"{toml} names a column {missing[0]!r}, but the table has: {', '.join(columns)}")
    for role, groups in _USUAL_NAMES.items():
        free = [name for name in columns if name not in roles.values()]
        # A `rationale` or an `answer` can be the thing to judge; the role's own name never is.
        free = [name for name in free if name == role or name not in inputs]
        found = next(filter(None, ([name for name in free if name in group.split()] for group in groups)), [])
        if role in roles or not found:
            continue
        if len(found) > 1 and role not in found:
            raise ValueError(
                f"both {found[0]!r} and {found[1]!r} could be the {role} column. "
                + _advice(toml, role, found[0])
            )
        roles[role] = role if role in found else found[0]
    if "expected" not in roles:
        raise ValueError(
            f"the expected label's column is one that a model never sees; take it out of `inputs` in {toml}"
        )
    if leaks := [role for role, name in roles.items() if name in inputs]:
        raise ValueError(
            f"{roles[leaks[0]]!r} is the {leaks[0]} column, which a model never sees; "
            f"take it out of `inputs` in {toml}"
        )
    rest = [name for name in columns if name not in roles.values()]
    shown = [name for name in rest if name in templated]
    if not inputs and shown and _doubtful(rest):
        return Columns(shown, roles, for_templates=bool(_doubtful(shown)))
    return Columns(inputs or _evident_inputs(rest, toml), roles)


def _doubtful(columns: list[str]) -> list[str]:
    unusual = [name for name in columns if name not in INPUTS.split() and not name.startswith("input_")]
    return unusual if len(columns) > 1 else []


def _evident_inputs(rest: list[str], toml: str) -> list[str]:
    """Showing a reviewer's note would leak the answer, and hiding an input would fail the model unfairly."""
    if not rest:
        raise ValueError("no column is left for the model to read; add one named `input`")
    if doubtful := _doubtful(rest):
        raise ValueError(
            f"cannot tell whether the model may see {', '.join(map(repr, doubtful))}. "
            "List the columns that it may see, leaving out any that give the answer away. "
            + _advice(toml, "inputs", rest)
        )
    return rest


def _advice(toml: str, key: str, value: str | list[str]) -> str:
    return f"In {toml}, write:\n[columns]\n{key} = {json.dumps(value, ensure_ascii=False)}"
