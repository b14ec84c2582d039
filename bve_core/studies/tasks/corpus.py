"""A table of cases and its TOML file."""

import re
from collections.abc import Sequence
from pathlib import Path

from bve_core.errors import InputError
from bve_core.inputs.column_names import column_name, option_columns, options_cell
from bve_core.inputs.ids import numbered_id
from bve_core.inputs.tables import ALSO_TABLES, TABLE_SUFFIXES, read_table
from bve_core.records import Corpus
from bve_core.studies.tasks.cases import build_corpus
from bve_core.studies.tasks.columns import assign, expected_names
from bve_core.studies.tasks.task_file import read_task
from bve_core.study import AskedRules, WrittenCase

TASK_FILE = "task.toml"
USUAL_STEM = "cases"
LIMIT_MB = 100
_OPTIONS = ("options", "choices")
_LABEL_COLUMN = re.compile("label|class|verdict|decision")


def read_own(path: Path, asked: AskedRules) -> Corpus:
    """From a table, its TOML file, or their folder."""
    if path.is_dir():
        table_path = _only(tables_in(path), path)
    elif path.suffix.lower() == ".toml":
        namesakes = [table for table in _tables(path.parent) if table.stem == path.stem]
        table_path = _only(namesakes or tables_in(path.parent) or _tables(path.parent), path)
        return _read(table_path, path, asked)
    else:
        table_path = path
    own, common = table_path.with_suffix(".toml"), table_path.with_name(TASK_FILE)
    return _read(table_path, common if common.exists() and not own.exists() else own, asked)


def own_files(path: Path) -> list[Path]:
    """Those that `read_own` may read."""
    if path.is_dir() or path.suffix.lower() == ".toml":
        folder = path if path.is_dir() else path.parent
        tables = [table for table in _tables(folder) if table.stem == path.stem] * (path != folder)
        return [*(tables or tables_in(folder) or _tables(folder)), *folder.glob("*.toml")]
    return [path, path.with_suffix(".toml"), path.with_name(TASK_FILE)]


def tables_in(folder: Path) -> list[Path]:
    """The tables that the folder marks as cases; answers and exports may lie beside them."""
    tables = _tables(folder)
    marked = [path for path in tables if _is_marked(path)]
    return marked or (tables if (folder / TASK_FILE).exists() else [])


def _tables(folder: Path) -> list[Path]:
    # An open workbook has a lock file beside it, named ~$NAME.xlsx.
    files = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    tables = [path for path in files if path.suffix.lower() in TABLE_SUFFIXES]
    others = [path for path in files if path.suffix.lower() in ALSO_TABLES and _is_marked(path)]
    return tables if any(map(_is_marked, tables)) else tables + others


def _is_marked(path: Path) -> bool:
    return path.stem == USUAL_STEM or path.with_suffix(".toml").exists()


def _only(tables: Sequence[Path], named: Path) -> Path:
    if len(tables) == 1:
        return tables[0]
    found = f"several tables ({', '.join(path.name for path in tables[:5])})" if tables else "no table"
    raise InputError.at(named, None, f"found {found}; give --cases one CSV, xlsx or JSON Lines file")


def _read(path: Path, toml: Path, asked: AskedRules) -> Corpus:
    task = read_task(toml)
    expected = expected_names(task.columns)
    wanted = (
        f"an input column and the column {expected[0]!r} that {toml.name} names"
        if task.columns.expected
        else "an input column and an `expected` or `label` column "
        f'(for another name, write expected = "NAME" under [columns] in {toml.name})'
    )

    def is_header(names: Sequence[str]) -> bool:
        return sum(map(bool, names)) > 1 and any(name in expected for name in names)

    table = read_table(path, is_header, wanted, LIMIT_MB, task.sheet)
    if not table.rows:
        raise InputError.at(path, None, "the table has no rows")
    apart = [] if task.columns.inputs else option_columns(table.columns)
    try:
        columns = assign([name for name in table.columns if name not in apart], task.columns, toml.name)
    except ValueError as error:
        raise InputError.at(path, None, str(error)) from None
    options = column_name(task.columns.options or "") or next(
        (c for c in columns.inputs if c in _OPTIONS), ""
    )
    if options and options not in table.columns:
        raise InputError.at(path, None, f"{toml.name} names a column {options!r}, which the table lacks")
    read = [*columns.inputs, *apart, *filter(None, [options])]
    written = [
        WrittenCase(
            f"{path}, line {line}",
            inputs={name: row[name] for name in columns.inputs},
            graded=False,
            **{
                "id": numbered_id(number),
                "options": options_cell(map(row.__getitem__, apart)) if apart else row.get(options, ""),
            }
            | {role: row[name] for role, name in columns.roles.items()},
        )
        for number, (line, row) in enumerate(table.texts(columns.roles.values(), read), start=1)
    ]
    name = path.resolve().parent.name if path.stem == USUAL_STEM else path.stem
    named_as_label = bool(_LABEL_COLUMN.search(columns.roles["expected"]))
    try:
        return build_corpus(name or path.stem, written, task, asked, named_as_label=named_as_label)
    except ValueError as error:
        raise InputError.at(toml if toml.exists() else path, None, str(error)) from None
