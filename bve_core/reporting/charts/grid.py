"""A heatmap whose cells open their trials."""

from collections.abc import Sequence
from dataclasses import dataclass

import plotly.graph_objects as go

from bve_core.reporting.charts.chart import new_figure, plain

# Translucent, so that the theme's own text colour reads on every cell.
_SHADES = [[0, "rgba(0,114,178,0.05)"], [1, "rgba(0,114,178,0.45)"]]


@dataclass(frozen=True)
class Cell:
    row: str
    column: str
    shade: float
    """From 0 to 1."""
    text: str
    hover: str
    link: str


def grid(
    cells: Sequence[Cell],
    rows: Sequence[str],
    columns: Sequence[str],
    row_title: str,
    column_title: str,
    row_height: int = 44,
    row_names: Sequence[str] = (),
    column_names: Sequence[str] = (),
) -> go.Figure:
    """Texts are escaped here; a newline breaks the line. Names, if given, are shown in place of keys."""

    def shown(text: str) -> str:
        return plain(text).replace("\n", "<br>")

    shades = {(cell.row, cell.column): cell.shade for cell in cells}
    figure = new_figure(100 + row_height * len(rows), plain(column_title), plain(row_title))
    figure.add_heatmap(
        z=[[shades.get((row, column)) for column in columns] for row in rows],
        zmin=0,
        zmax=1,
        colorscale=_SHADES,
        showscale=False,
        xgap=2,
        ygap=2,
        hoverinfo="skip",
    )
    # A heatmap sends no selection events, so invisible marks on top take the clicks.
    figure.add_scatter(
        x=[columns.index(cell.column) for cell in cells],
        y=[rows.index(cell.row) for cell in cells],
        mode="markers+text",
        marker={"symbol": "square", "size": row_height - 4, "color": "rgba(0,0,0,0)"},
        text=[shown(cell.text) for cell in cells],
        hovertext=[shown(cell.hover) for cell in cells],
        hoverinfo="text",
        customdata=[[cell.link] for cell in cells],
        showlegend=False,
    )
    bare = {"showgrid": False, "zeroline": False, "ticks": ""}
    figure.update_xaxes(
        tickvals=list(range(len(columns))),
        ticktext=list(map(shown, column_names or columns)),
        range=[-0.5, len(columns) - 0.5],
        side="top",
        **bare,
    )
    figure.update_yaxes(
        tickvals=list(range(len(rows))),
        ticktext=list(map(shown, row_names or rows)),
        range=[len(rows) - 0.5, -0.5],
        **bare,
    )
    return figure
