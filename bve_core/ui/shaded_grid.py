"""A grid as a table of links. Unlike a chart it draws at once, wraps its names and scrolls on a phone."""

from collections.abc import Callable

import streamlit as st

from bve_core.reporting.charts.grid import Cell, Grid
from bve_core.ui import text, url


def show(grid: Grid) -> None:
    cells = {(cell.row, cell.column): cell for cell in grid.cells}
    address = url.addresses()
    titles = " · ".join(
        f"{title} {arrow}" for title, arrow in ((grid.row_title, "↓"), (grid.column_title, "→")) if title
    )
    head = "".join(f'<th scope="col">{_lines(name)}</th>' for name in grid.columns.values())
    rows = "".join(
        f'<tr><th scope="row">{_lines(name)}</th>'
        f"{''.join(_cell(cells.get((row, column)), address) for column in grid.columns)}</tr>"
        for row, name in grid.rows.items()
    )
    st.html(
        f'<div class="bve-scroll"><table class="bve-grid"><thead><tr><th>{text.safe(titles)}</th>{head}</tr>'
        f"</thead><tbody>{rows}</tbody></table></div>"
    )


def _cell(cell: Cell | None, address: Callable[[str], str]) -> str:
    if cell is None:
        return "<td></td>"
    main, _, small = map(text.safe, cell.text.partition("\n"))
    href = f' href="{text.safe(address(cell.link))}"' if cell.link else ""
    return (
        f'<td><a{href} title="{text.safe(cell.hover)}" '
        f'style="--shade: {cell.shade:.2f}">{main}<small>{small}</small></a></td>'
    )


def _lines(name: str) -> str:
    return text.safe(name).replace("\n", "<br>").replace("_", "_<wbr>").replace("/", "/<wbr>")
