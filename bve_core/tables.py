"""Reading delimited text as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bve_core.errors import InputError
from bve_core.files import MEGABYTE, read_text

_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 30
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
    return re.sub(r"\s+", "_", text.strip().casefold())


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
        if any(value and not name for name, value in zip(names + [""] * len(values), values, strict=False)):
            raise InputError.at(path, line, "a cell has no column name above it; is a separator unquoted?")
        row = dict(zip(names, values, strict=False))
        body.append((line, {name: row.get(name, "") for name in columns}))
    return Table(columns, body)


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
