"""The rows of a table of cases, or of solved examples."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bve_core.answers.options import lettered
from bve_core.errors import InputError
from bve_core.inputs.column_names import column_name, option_columns, options_cell
from bve_core.inputs.ids import numbered_id
from bve_core.inputs.tables import Table, read_table
from bve_core.studies.tasks.cases import listed_options
from bve_core.studies.tasks.columns import OPTION_NAMES, Columns
from bve_core.studies.tasks.templates import OPTIONS
from bve_core.study import WrittenCase

LIMIT_MB = 100


def open_table(path: Path, expected: Sequence[str], wanted: str, sheet: str | None = None) -> Table:
    def is_header(names: Sequence[str]) -> bool:
        return sum(map(bool, names)) > 1 and any(name in expected for name in names)

    table = read_table(path, is_header, wanted, LIMIT_MB, sheet)
    if not table.rows:
        raise InputError.at(path, None, "the table has no rows")
    return table


def options_among(columns: Sequence[str], chosen: str | None = None) -> list[str]:
    """The one column that holds the options, or a column for each."""
    one = [name for name in (column_name(chosen or ""), *OPTION_NAMES) if name in columns]
    return one[:1] or option_columns(columns)


def written_cases(
    path: Path, table: Table, columns: Columns, options: Sequence[str], named: Sequence[str] = ()
) -> list[WrittenCase]:
    """`named` are the further columns that templates show."""
    named_options = options_among(table.columns) if OPTIONS in named else []
    plain = [name for name in named if name != OPTIONS]
    rows = table.texts(columns.roles.values(), [*columns.inputs, *options, *plain, *named_options])
    return [
        WrittenCase(
            f"{path}, line {line}",
            inputs={name: row[name] for name in columns.inputs},
            graded=False,
            named=(
                *((name, row[name]) for name in plain),
                *_listed(_options_cell(row, named_options)).items(),
            ),
            **{"id": numbered_id(number), "options": _options_cell(row, options)}
            | {role: row[name].strip() for role, name in columns.roles.items()},
        )
        for number, (line, row) in enumerate(rows, start=1)
    ]


def _options_cell(row: dict[str, str], options: Sequence[str]) -> str:
    cells = [row[name] for name in options]
    return options_cell(cells) if len(cells) > 1 else "".join(cells)


def _listed(cell: str) -> dict[str, str]:
    if not cell:
        return {}
    with suppress(ValueError):
        return listed_options({OPTIONS: lettered(cell)})
    return {OPTIONS: cell}
