"""Reading a sheet of an xlsx workbook as text, the way the cells look on screen."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from bve_core.errors import InputError
from bve_core.inputs.files import MEGABYTE
from bve_core.inputs.headers import HeaderTest, find_header
from bve_core.inputs.number_formats import formatted

ERROR_VALUES = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
"""As they arrive in a CSV that was saved from a workbook."""
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")


class BrokenCell(NamedTuple):
    """It is an error only in a column that is used."""

    problem: str


Rows = Iterator[tuple[int, list[str | BrokenCell]]]


def sheet_rows(data: bytes, path: Path, is_header: HeaderTest, limit_mb: int, name: str | None) -> Rows:
    """Of the named sheet, or of the one visible sheet that has the header."""
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(member.file_size for member in archive.infolist()) > limit_mb * MEGABYTE:
                raise InputError.at(path, None, f"unpacks to more than the limit of {limit_mb} MB")
            with closing(load_workbook(BytesIO(data), read_only=True, data_only=True)) as book:
                sheet = _chosen_sheet(book, path, is_header, name)
                xml = archive.read(sheet._worksheet_path)
                merged, has_formulas = _MERGED.findall(xml), bool(_FORMULA.search(xml))
                del xml
                formulas = load_workbook(BytesIO(data), read_only=True)[sheet.title] if has_formulas else None
                yield from _fill_merged(_rows(sheet, formulas), merged)
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        problem = f"cannot be opened as an xlsx workbook ({error}); save it as .xlsx, with no password"
        raise InputError.at(path, None, problem) from None


def _chosen_sheet(book: Any, path: Path, is_header: HeaderTest, name: str | None) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets if sheet.sheet_state == "visible"}
    if name and name not in sheets:
        raise InputError.at(path, None, f"has no sheet {name!r}, only {', '.join(sheets)}")
    fitting = [name] if name else [n for n in sheets if find_header(_rows(sheets[n]), is_header, path)]
    if len(fitting) > 1:
        advice = f'keep one, or for --cases write sheet = "{fitting[0]}" in the TOML file'
        raise InputError.at(path, None, f"the sheets {', '.join(fitting)} all hold cases; {advice}")
    return sheets[(fitting or list(sheets))[0]]


def _rows(sheet: Any, formulas: Any = None) -> Rows:
    # Some programs record a wrong size, which would cut the table short.
    for view in filter(None, (sheet, formulas)):
        view.reset_dimensions()
    written = formulas.rows if formulas else None
    for number, cells in enumerate(sheet.rows, start=1):
        texts = list(map(_text, cells, next(written) if written else cells))
        if any(texts):
            yield number, texts


def _fill_merged(rows: Rows, merged: list[bytes]) -> Rows:
    """A cell that is merged downwards belongs to each of its rows."""
    from openpyxl.utils import range_boundaries

    starting = defaultdict(list)
    for column, top, _, bottom in (range_boundaries(cells.decode()) for cells in merged):
        starting[top].append((column, bottom))
    reaching: list[tuple[int, int, str | BrokenCell]] = []
    for number, cells in rows:
        reaching = [merge for merge in reaching if merge[1] >= number]
        for column, _, value in reaching:
            cells += [""] * (column - len(cells))
            cells[column - 1] = value
        reaching += [
            (at, bottom, cells[at - 1]) for at, bottom in starting.get(number, ()) if at <= len(cells)
        ]
        yield number, cells


def _text(cell: Any, source: Any) -> str | BrokenCell:
    value = cell.value
    if source.data_type == "f" and value is None and cell.data_type == "n":
        return BrokenCell(
            f"the formula in {cell.coordinate} has no stored value; open the workbook and save it again"
        )
    if value is None:
        return ""
    if cell.data_type == "e":
        return BrokenCell(f"{cell.coordinate} holds the error {value}; correct or empty the cell")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, int | float):
        return formatted(value, cell.number_format or "")
    # A workbook stores a carriage return as an escape.
    return re.sub(r"_x000D_\n?|\r\n?", "\n", str(value))
