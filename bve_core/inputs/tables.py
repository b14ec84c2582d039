"""Reading tables as people save them: delimited text, workbooks and JSON Lines. Every cell stays text."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from bve_core.errors import InputError
from bve_core.inputs.files import MEGABYTE, read_json_lines, read_text
from bve_core.inputs.workbooks import read_sheets

_DELIMITED, _WORKBOOKS, _JSON_LINES = (".csv", ".tsv"), (".xlsx", ".xlsm"), (".jsonl", ".ndjson")
TABLE_SUFFIXES = _DELIMITED + _WORKBOOKS + _JSON_LINES
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 30
_MOST_KEYS = 500
_LONGEST_CELL = MEGABYTE

NumberedRows = Iterable[tuple[int, list[str]]]
HeaderTest = Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class Table:
    columns: list[str]
    """As `column_name` spells them."""
    rows: list[tuple[int, dict[str, str]]]
    """Each with the line on which it starts."""


def column_name(text: str) -> str:
    return re.sub(r"\s+", "_", normalize("NFC", text).strip().casefold())


def read_any_table(
    path: Path, is_header: HeaderTest, wanted: str, limit_mb: int, sheet: str | None = None
) -> Table:
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        return _read_workbook(path, is_header, wanted, limit_mb, sheet)
    if suffix in (*_JSON_LINES, ".json"):
        return _read_objects(path, is_header, wanted, limit_mb)
    if suffix in (*_DELIMITED, ".txt", ""):
        return read_table(path, is_header, wanted, limit_mb)
    raise InputError.at(path, None, f"cannot read {suffix} files; save the table as .csv, .xlsx or .jsonl")


def read_table(path: Path, is_header: HeaderTest, wanted: str, limit_mb: int) -> Table:
    """The header is the first row that passes the test, which also settles the separator."""
    text = read_text(path, limit_mb)
    csv.field_size_limit(_LONGEST_CELL)
    headers = []
    for separator in _SEPARATORS:
        top = islice(_rows(text, separator, path, strict=False), _ROWS_ABOVE_HEADER)
        if header := _find_header(top, is_header):
            headers.append((header[0], -len(header[1]), separator))
    separator = min(headers)[2] if headers else ","
    return table_from_rows(_rows(text, separator, path, strict=bool(headers)), is_header, wanted, path)


def table_from_rows(rows: NumberedRows, is_header: HeaderTest, wanted: str, path: Path) -> Table:
    remaining = iter(rows)
    header = _find_header(islice(remaining, _ROWS_ABOVE_HEADER), is_header)
    if header is None:
        raise InputError.at(path, 1, f"found no header row with {wanted}")
    header_line, names = header
    columns = [name for name in names if name]
    if repeated := [name for name in columns if columns.count(name) > 1]:
        raise InputError.at(path, header_line, f"the column {repeated[0]!r} appears twice")
    body = []
    for line, cells in remaining:
        values = [cell.strip() for cell in cells]
        if not any(values) or (len(values) == len(names) and list(map(column_name, values)) == names):
            continue
        # pandas and R write their row numbers under no name.
        if not names[0] and values[0].isdecimal():
            values[0] = ""
        if any(value and not name for name, value in zip(names + [""] * len(values), values, strict=False)):
            raise InputError.at(path, line, "a cell has no column name above it; is a separator unquoted?")
        row = dict(zip(names, values, strict=False))
        body.append((line, {name: row.get(name, "") for name in columns}))
    return Table(columns, body)


def _read_workbook(path: Path, is_header: HeaderTest, wanted: str, limit_mb: int, sheet: str | None) -> Table:
    sheets = read_sheets(path, limit_mb)
    if sheet and sheet not in sheets:
        raise InputError.at(path, None, f"has no sheet {sheet!r}, only {', '.join(sheets)}")
    fitting = [name for name, rows in sheets.items() if _find_header(rows[:_ROWS_ABOVE_HEADER], is_header)]
    names = [sheet] if sheet else fitting
    if len(names) > 1:
        problem = f'the sheets {", ".join(names)} all hold cases; write sheet = "{names[0]}" in the TOML file'
        raise InputError.at(path, None, problem)
    return table_from_rows(sheets[names[0]] if names else [], is_header, wanted, path)


def _read_objects(path: Path, is_header: HeaderTest, wanted: str, limit_mb: int) -> Table:
    objects = []
    for line, written in read_json_lines(path, limit_mb):
        cells = {column_name(name): _cell_text(value) for name, value in written.items()}
        if len(cells) < len(written):
            raise InputError.at(path, line, "two keys differ only in letter case or spacing")
        if any(cells.values()):
            objects.append((line, cells))
    columns = list(dict.fromkeys(name for _, cells in objects for name in cells if name))
    if len(columns) > _MOST_KEYS:
        raise InputError.at(path, None, f"has more than the limit of {_MOST_KEYS} different keys")
    if objects and not is_header(columns):
        raise InputError.at(path, objects[0][0], f"needs {wanted}; its keys are: {', '.join(columns)}")
    return Table(
        columns, [(line, {name: cells.get(name, "") for name in columns}) for line, cells in objects]
    )


def _cell_text(value: Any) -> str:
    # pandas writes a missing value as NaN, which is not equal to itself.
    if value is None or value != value:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # Half a surrogate pair can be escaped in JSON, but cannot be sent or stored.
    return re.sub(r"[\ud800-\udfff]", "\ufffd", text.replace("\r\n", "\n").strip())


def _find_header(rows: NumberedRows, is_header: HeaderTest) -> tuple[int, list[str]] | None:
    for line, cells in rows:
        names = [column_name(cell) for cell in cells]
        if is_header(names):
            return line, names
    return None


def _rows(text: str, separator: str, path: Path, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict
    )
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError.at(path, start, f"cannot be read as a table ({error}); check its quotes") from None
