"""A table as CSV and Markdown."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

import pandas as pd

from bve_core.reporting.blocks import UNDEFINED, Figures, Table
from bve_core.reporting.export.escaping import (
    markdown_code,
    markdown_text,
    spreadsheet_text,
)

# Without the byte order mark, Excel reads UTF-8 as a local code page.
CSV_ENCODING = "utf-8-sig"
_NUMERAL = re.compile(r"-\d+(\.\d+)?", re.ASCII)
_RIGHT_ALIGNED = re.compile(r"[-+−]?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?%?", re.ASCII)


def cell_text(value: object) -> str:
    if _is_missing(value):
        return UNDEFINED
    return f"{value:,}" if type(value) is int else str(value)


def cell_texts(table: Table) -> list[list[str]]:
    return [list(map(cell_text, row)) for row in table.frame.itertuples(index=False)]


def data_csv(frame: pd.DataFrame) -> bytes:
    """Numbers at full precision; an undefined one is an empty cell."""
    return _csv([list(frame.columns), *frame.itertuples(index=False)])


def table_csv(table: Table) -> bytes:
    """Each number of a cell gets a column, and so does the small print under a name."""
    columns: list[list[object]] = []
    for name, values in table.frame.items():
        parts = [{"": value} if name in table.verbatim else _parts(value) for value in values]
        for key in dict.fromkeys(key for part in parts for key in part) or [""]:
            columns.append([f"{name} {key}".strip(), *(part.get(key) for part in parts)])
    return _csv(list(zip(*columns, strict=True)))


def table_markdown(table: Table, caption: Sequence[str] = ()) -> str:
    header = [str(name) for name in table.frame.columns]
    listings: list[str] = []

    def cell(name: str, text: str) -> str:
        # A Markdown cell holds neither lines nor runs of spaces, so such code follows the table.
        if name not in table.verbatim or text == " ".join(text.split()):
            return markdown_text(text)
        listing = f"Listing {len(listings) + 1}"
        listings.append(f"{listing}:\n\n{markdown_code(text)}")
        return listing

    rows = [list(map(markdown_text, header)), *(list(map(cell, header, row)) for row in cell_texts(table))]
    rows.insert(1, ["---:" if numeric else "---" for numeric in numeric_columns(table)])
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows) if header else "No rows."
    notes = [markdown_text(line) for line in (table.note, *caption) if line]
    return (
        "\n\n".join([*[f"### {markdown_text(table.title)}"] * bool(table.title), grid, *notes, *listings])
        + "\n"
    )


class _Numeral(str):
    """Text such as the answer -5, which no spreadsheet runs as a formula."""


def _parts(value: object) -> Mapping[str, object]:
    """By what follows the column's name."""
    if isinstance(value, Figures):
        return {key: _as_number(part) for key, part in value.values.items()}
    if not isinstance(value, str):
        return {} if _is_missing(value) else {"": value}
    main, _, small = value.partition("\n")
    parts = {"": _as_number(main), "(detail)": small}
    return {key: part for key, part in parts.items() if part not in ("", UNDEFINED)}


def _as_number(value: object) -> object:
    if isinstance(value, str) and _NUMERAL.fullmatch(value):
        return _Numeral(value)
    # 100 times 0.07 is 7.000000000000001.
    return float(f"{value:.12g}") if isinstance(value, float) else value


def _is_missing(value: object) -> bool:
    return value is None or value is pd.NA or value != value


def _csv(rows: Sequence[Sequence[object]]) -> bytes:
    def cell(value: object) -> object:
        if isinstance(value, str):
            return value if isinstance(value, _Numeral) else spreadsheet_text(value)
        return "" if _is_missing(value) else value

    file = io.StringIO()
    csv.writer(file).writerows(map(cell, row) for row in rows)
    return file.getvalue().encode(CSV_ENCODING, "replace")


def numeric_columns(table: Table) -> list[bool]:
    return [
        all(text == UNDEFINED or _RIGHT_ALIGNED.fullmatch(text) for text in map(cell_text, values))
        for _, values in table.frame.items()
    ]
