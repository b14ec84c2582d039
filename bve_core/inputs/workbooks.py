"""Reading the sheets of an xlsx workbook as text, the way the cells look on screen."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from io import BytesIO
from pathlib import Path
from typing import Any

from bve_core.errors import InputError
from bve_core.inputs.files import MEGABYTE, read_bytes

Rows = list[tuple[int, list[str]]]
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


def read_sheets(path: Path, limit_mb: int) -> dict[str, Rows]:
    """The rows that hold something, with their numbers, for each visible sheet."""
    data = read_bytes(path, limit_mb)
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(member.file_size for member in archive.infolist()) > limit_mb * MEGABYTE:
                raise InputError.at(path, None, f"unpacks to more than the limit of {limit_mb} MB")
            return dict(_sheets(data, archive, path))
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        problem = f"cannot be opened as an xlsx workbook ({error}); save it as .xlsx, with no password"
        raise InputError.at(path, None, problem) from None


def _sheets(data: bytes, archive: zipfile.ZipFile, path: Path) -> Iterator[tuple[str, Rows]]:
    from openpyxl import load_workbook

    with (
        closing(load_workbook(BytesIO(data), read_only=True, data_only=True)) as values,
        closing(load_workbook(BytesIO(data), read_only=True)) as formulas,
    ):
        for sheet in values.worksheets:
            if sheet.sheet_state != "visible":
                continue
            written = formulas[sheet.title]
            # Some programs record a wrong size, which would cut the table short.
            sheet.reset_dimensions()
            written.reset_dimensions()
            rows = {}
            for number, (cells, sources) in enumerate(zip(sheet.rows, written.rows, strict=True), start=1):
                for cell, source in zip(cells, sources, strict=True):
                    if source.data_type == "f" and cell.value is None and cell.data_type == "n":
                        problem = f"the formula in {cell.coordinate} has no stored value"
                        raise InputError.at(path, number, f"{problem}; open the workbook and save it again")
                if any(texts := [_text(cell.value, cell.number_format or "") for cell in cells]):
                    rows[number] = texts
            _fill_merged(rows, archive.read(sheet._worksheet_path))
            yield sheet.title, list(rows.items())


def _fill_merged(rows: dict[int, list[str]], xml: bytes) -> None:
    """A cell that is merged downwards belongs to each of its rows."""
    from openpyxl.utils import range_boundaries

    last = max(rows, default=0)
    for merged in _MERGED.findall(xml):
        column, top, _, bottom = range_boundaries(merged.decode())
        if value := rows.get(top, [])[column - 1 : column]:
            for cells in filter(None, map(rows.get, range(top + 1, min(bottom, last) + 1))):
                cells += [""] * (column - len(cells))
                cells[column - 1] = value[0]


def _text(value: Any, number_format: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, int | float):
        if number_format.endswith("%"):
            return f"{value * 100:.15g}%"
        if re.fullmatch("0+", number_format) and value == int(value):
            return f"{int(value):0{len(number_format)}d}"
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    # A workbook stores a carriage return as an escape.
    return re.sub(r"_x000D_\n?|\r\n?", "\n", str(value))
