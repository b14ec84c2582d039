"""A table as CSV, Markdown and LaTeX."""

import csv
import io
import re
from collections.abc import Callable, Sequence

import pandas as pd

from bve_core.reporting.blocks import UNDEFINED, Table
from bve_core.reporting.export.escaping import (
    latex_code,
    latex_text,
    markdown_code,
    markdown_text,
    spreadsheet_text,
)
from bve_core.reporting.export.names import file_stem

# Without the byte order mark, Excel reads UTF-8 as a local code page.
CSV_ENCODING = "utf-8-sig"
_NUMBER = re.compile(r"[-+−]?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?%?", re.ASCII)
_ROWS_ON_A_PAGE = 20
_CHARACTERS_ON_A_LINE = 70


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
    """The small print under a figure gets a column of its own, so that the figure stays a number."""
    columns: list[list[object]] = []
    for name, values in table.frame.items():
        if name in table.verbatim:
            columns.append([name, *values])
            continue
        parts = [value.partition("\n") if isinstance(value, str) else (value, "", "") for value in values]
        columns.append([name, *(_as_number(main) for main, _, _ in parts)])
        if any(small for _, _, small in parts):
            columns.append([f"{name} (detail)", *(small for _, _, small in parts)])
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
    rows.insert(1, ["---:" if numeric else "---" for numeric in _numeric_columns(table)])
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows) if header else "No rows."
    notes = [markdown_text(line) for line in (table.note, *caption) if line]
    return (
        "\n\n".join([*[f"### {markdown_text(table.title)}"] * bool(table.title), grid, *notes, *listings])
        + "\n"
    )


def table_latex(table: Table, caption: Sequence[str] = ()) -> str:
    header, rows = [str(name) for name in table.frame.columns] or [""], cell_texts(table)
    columns, wraps = _latex_columns(table, header, rows)

    def line(cells: Sequence[str], verbatim: Sequence[str] = ()) -> str:
        written = (
            latex_code(cell) if name in verbatim else _latex_cell(cell, wraps)
            for name, cell in zip(header, cells, strict=True)
        )
        return " & ".join(written) + r" \\"

    title = rf"\caption{{{latex_text(table.title)}}}\label{{tab:{file_stem(table.name)}}}"
    head = [r"\toprule", line(header), r"\midrule"]
    body = [*(line(row, table.verbatim) for row in rows), r"\bottomrule"]
    size = r"\footnotesize\setlength{\tabcolsep}{3pt}" if wraps else r"\small"
    notes = [rf"\par\noindent{{\footnotesize {latex_text(n)}\par}}" for n in (table.note, *caption) if n]
    if len(rows) > _ROWS_ON_A_PAGE or table.verbatim:
        lines = [rf"\begingroup{size}", rf"\begin{{longtable}}{{{columns}}}", rf"{title} \\"]
        lines += [*head, r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}"]
        lines += [*notes, r"\endgroup"]
    else:
        lines = [r"\begin{table}", title, size, rf"{{\centering\begin{{tabular}}{{{columns}}}", *head, *body]
        lines += [r"\end{tabular}\par}\smallskip", *notes, r"\end{table}"]
    needs = (
        r"% Needs \usepackage{array,booktabs,longtable}; for scripts other than Latin, LuaLaTeX or XeLaTeX."
    )
    return "\n".join([needs, *lines]) + "\n"


TABLE_WRITERS: dict[str, Callable[[Table, Sequence[str]], bytes]] = {
    "csv": lambda table, caption: table_csv(table),
    "md": lambda table, caption: table_markdown(table, caption).encode(),
    "tex": lambda table, caption: table_latex(table, caption).encode(),
}


class _Number(str):
    """A formatted number, which no spreadsheet runs as a formula."""


def _as_number(value: object) -> object:
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return _Number(value.replace("−", "-").replace(",", "").removeprefix("+"))
    return None if isinstance(value, str) and value == UNDEFINED else value


def _is_missing(value: object) -> bool:
    return value is None or value is pd.NA or value != value


def _csv(rows: Sequence[Sequence[object]]) -> bytes:
    def cell(value: object) -> object:
        if isinstance(value, str):
            return value if isinstance(value, _Number) else spreadsheet_text(value)
        return "" if _is_missing(value) else value

    file = io.StringIO()
    csv.writer(file).writerows(map(cell, row) for row in rows)
    return file.getvalue().encode(CSV_ENCODING, "replace")


def _numeric_columns(table: Table) -> list[bool]:
    return [
        all(text == UNDEFINED or _NUMBER.fullmatch(text) for text in map(cell_text, values))
        for _, values in table.frame.items()
    ]


def _latex_columns(table: Table, header: list[str], rows: list[list[str]]) -> tuple[str, bool]:
    """The column specification, and whether its cells wrap to share the line's width."""
    columns = list(zip(header, *rows, strict=True))
    longest = [max(map(len, column)) for column in columns]
    if not table.verbatim and sum(longest) + 2 * len(longest) <= _CHARACTERS_ON_A_LINE:
        return "".join("r" if numeric else "l" for numeric in _numeric_columns(table)) or "l", False
    words = [max(map(len, " ".join(column).split()), default=1) for column in columns]
    weights = [2 + max(min(word, 16), min(size, 60) // 2) for word, size in zip(words, longest, strict=True)]
    shares = [weight * 1000 // sum(weights) / 1000 for weight in weights]
    column = r">{{\raggedright\arraybackslash\leavevmode\nobreak\hspace{{0pt}}}}"
    column += r"p{{\dimexpr {}\linewidth-2\tabcolsep\relax}}"
    return "".join(f"\n  {column.format(share)}" for share in shares), True


def _latex_cell(cell: str, wraps: bool) -> str:
    main, _, small = map(latex_text, cell.partition("\n"))
    if not wraps:
        return f"{main} ({small})" if small else main
    text = rf"{main}\newline{{\scriptsize {small}}}" if small else main
    return re.sub(r"(/|\\_)(?=[A-Za-z])", r"\1\\allowbreak{}", text)  # Names have no spaces to break at.
