"""Names in charts, broken into lines and given room, so that none runs into another."""

import html
import re
import textwrap
from collections.abc import Sequence

import plotly.graph_objects as go

from bve_core.records import Json
from bve_core.reporting.charts.chart import plain

LINE_HEIGHT, _CHARACTER_WIDTH = 16, 6.3
_ROW_CHARACTERS, _MOST_LINES = 36, 4


def wrapped(text: str, width: int = _ROW_CHARACTERS) -> str:
    """Names also break after a slash, a hyphen or an underscore. The longest lose their middle."""
    lines: list[str] = []
    for paragraph in text.split("\n"):
        own = [""]
        for word in re.findall(r"\(n = [^)]{1,24}\)|[^\s/_-]*[/_-]\s*|[^\s/_-]+\s*", paragraph):
            for piece in textwrap.wrap(word, width) if len(word.rstrip()) > width else [word]:
                if own[-1] and len(own[-1] + piece.rstrip()) > width:
                    own.append("")
                own[-1] += piece
        lines += own if len(own) <= _MOST_LINES else [own[0], "…", *own[2 - _MOST_LINES :]]
    return "\n".join(line.rstrip() for line in lines)


def markup(text: str) -> str:
    return plain(text).replace("\n", "<br>")


def height_of(labels: Sequence[str], least: int) -> int:
    """Of a row that has room for any of them."""
    return max([least, *(LINE_HEIGHT * (label.count("\n") + 1) + 6 for label in labels)])


def row_axis(labels: Sequence[str], least_height: int) -> tuple[Json, int]:
    """An axis that names the rows, numbered from the top, and the height that they need."""
    labels = list(map(wrapped, labels))
    axis = {
        "tickvals": list(range(len(labels))),
        "ticktext": list(map(markup, labels)),
        "range": [len(labels) - 0.5, -0.5],
        "zeroline": False,
        "showgrid": False,
    }
    return axis, height_of(labels, least_height) * len(labels)


def width_of(axis: Json) -> int:
    """What the names of its rows usually need on screen."""
    lines = [html.unescape(line) for name in axis["ticktext"] for line in name.split("<br>")]
    return round(22 + _CHARACTER_WIDTH * max(map(len, lines), default=0))


def label_rows(figure: go.Figure, labels: Sequence[str], least_height: int) -> None:
    axis, height = row_axis(labels, least_height)
    figure.layout.height += height
    figure.layout.yaxis.update(axis)
