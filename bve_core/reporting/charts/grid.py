"""A heatmap whose cells open their trials."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import plotly.graph_objects as go

from bve_core.reporting.charts.chart import Chart, new_layout, plain, unchecked_figure
from bve_core.reporting.charts.labels import LINE_HEIGHT, height_of, markup, wrapped

# Translucent, so that the theme's own text colour reads on every cell.
_SHADES = [[0, "rgba(0,114,178,0.05)"], [1, "rgba(0,114,178,0.45)"]]
_HEADER_CHARACTERS, _NARROWEST = 110, 10


@dataclass(frozen=True)
class Cell:
    row: str
    column: str
    shade: float
    """From 0 to 1."""
    text: str
    hover: str
    link: str | None
    """None where it counts no trial."""


@dataclass(frozen=True)
class Grid:
    cells: Sequence[Cell]
    rows: Mapping[str, str]
    """Names by key, as are the columns."""
    columns: Mapping[str, str]
    row_title: str = ""
    column_title: str = ""

    def figure(self, row_height: int = 44) -> go.Figure:
        """Texts are escaped here; a newline breaks the line."""
        rows, columns = list(self.rows), list(self.columns)
        width = max(_NARROWEST, _HEADER_CHARACTERS // max(len(columns), 1))
        row_names = [wrapped(name) for name in self.rows.values()]
        column_names = [wrapped(name, width) for name in self.columns.values()]
        row_height = height_of(row_names, row_height)
        header = max(0, height_of(column_names, 0) - 2 * LINE_HEIGHT)
        shades = {(cell.row, cell.column): cell.shade for cell in self.cells}
        layout = new_layout(
            100 + header + row_height * len(rows), plain(self.column_title), plain(self.row_title)
        )
        layout["xaxis"] |= _axis(column_names) | {"range": [-0.5, len(columns) - 0.5], "side": "top"}
        layout["yaxis"] |= _axis(row_names) | {"range": [len(rows) - 0.5, -0.5]}
        heatmap = {
            "type": "heatmap",
            "z": [[shades.get((row, column)) for column in columns] for row in rows],
            "zmin": 0,
            "zmax": 1,
            "colorscale": _SHADES,
            "showscale": False,
            "xgap": 2,
            "ygap": 2,
            "hoverinfo": "skip",
        }
        # Invisible marks on top hold the texts and take the clicks.
        marks = {
            "type": "scatter",
            "x": [columns.index(cell.column) for cell in self.cells],
            "y": [rows.index(cell.row) for cell in self.cells],
            "mode": "markers+text",
            "marker": {"symbol": "square", "size": row_height - 4, "color": "rgba(0,0,0,0)"},
            "text": [markup(cell.text) for cell in self.cells],
            "hovertext": [markup(cell.hover) for cell in self.cells],
            "hoverinfo": "text",
            "customdata": [[cell.link or ""] for cell in self.cells],
            "showlegend": False,
        }
        return unchecked_figure([heatmap, marks], layout)


@dataclass(frozen=True)
class GridChart(Chart):
    """The app shows the grid as a table of links. Exports draw the figure."""

    grid: Grid = field(kw_only=True)


def _axis(names: Sequence[str]) -> dict[str, object]:
    bare = {"showgrid": False, "zeroline": False, "ticks": ""}
    return {"tickvals": list(range(len(names))), "ticktext": list(map(markup, names)), **bare}
