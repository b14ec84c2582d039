"""A chart that stands alone: on white, at column width, with its title, note, filters and source."""

import html
import json
import re
import unicodedata
from collections.abc import Sequence

from bve_core.records import Json
from bve_core.reporting.charts.chart import Chart, plain
from bve_core.reporting.export.escaping import printable

WIDTH = 640
PNG_SCALE = 3
_PAD = 14
_TITLE_SIZE, _TEXT_SIZE, _CAPTION_SIZE = 18, 14, 12
_BOLD = 1.15
_LINE = 1.3  # Plotly's line height.
_MARGIN = {"l": _PAD, "r": 2 * _PAD, "t": 10, "b": _PAD}
_ROW_LABEL_WIDTH, _LONGEST_UNBROKEN = 250, 120
_INK, _FAINT = "#1a1a1a", "#e2e2e2"
_AXIS = {"gridcolor": _FAINT, "zerolinecolor": "#8c8c8c", "ticklabelstandoff": 4, "title": {"standoff": 10}}
_TEMPLATE = {"layout": {"xaxis": _AXIS, "yaxis": _AXIS}}


def standalone(chart: Chart, caption: Sequence[str] = (), rows: slice | None = None) -> Json:
    """Plotly's JSON, drawn alike by Kaleido, the app's browser and the HTML report."""
    figure = json.loads(chart.figure.to_json(), object_hook=_cleaned)
    traces, layout = figure["data"], figure["layout"]
    layout["margin"] = dict(_MARGIN)
    if rows:
        _keep_rows(layout, rows)
    width, height = _fit_labels(traces, layout)
    title = wrap(chart.title, width - 2 * _PAD, _TITLE_SIZE * _BOLD)
    notes = [line for text in (chart.note, *caption) for line in wrap(text, width - 2 * _PAD, _CAPTION_SIZE)]
    listed = sum(trace.get("showlegend", trace.get("type") != "heatmap") for trace in traces)
    has_legend = layout.get("showlegend", listed > 1 or any(trace.get("showlegend") for trace in traces))
    height += _LINE * (_TITLE_SIZE * len(title) + _CAPTION_SIZE * len(notes)) + 60 + 30 * has_legend
    layout |= {
        "template": _TEMPLATE,
        "width": width,
        "height": round(height),
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "font": {"family": "Arial, Helvetica, sans-serif", "size": _TEXT_SIZE, "color": _INK},
        "showlegend": True,
        "legend": layout.get("legend", {}) | {"visible": has_legend, "maxheight": 1},
    }
    # Only a legend placed against the container keeps axes and other legends clear of itself.
    _add_text_block(figure, "legend8", [f"<b>{plain(line)}</b>" for line in title], _TITLE_SIZE, top=True)
    _add_text_block(figure, "legend9", list(map(plain, notes)), _CAPTION_SIZE, top=False)
    return figure


def wrap(text: str, pixels: float, size: float) -> list[str]:
    """Lines that fit, breaking at spaces, then inside names, then anywhere."""
    lines = []
    for paragraph in printable(text).splitlines():
        line = ""
        for word in re.findall(r"\(n = [\d,; ]+\)|\S+\s*", paragraph):
            for piece in _pieces(word, pixels, size):
                if line and _width(line + piece.rstrip(), size) > pixels:
                    lines.append(line.rstrip())
                    line = ""
                line += piece
        lines.append(line.rstrip())
    return lines


def _pieces(word: str, pixels: float, size: float) -> list[str]:
    if _width(word, size) <= pixels:
        return [word]
    parts = re.split(r"(?<=[-/_])", word)
    return [piece for part in parts for piece in ([part] if _width(part, size) <= pixels else part)]


def _width(text: str, size: float) -> float:
    """No less than in DejaVu Sans, the widest of the fonts that a machine without Arial falls back on."""

    def ems(character: str) -> float:
        if character in " .,:;'|/·ijlI":
            return 0.34
        if character in "!()-[]frt":
            return 0.42
        if character in "mMW@%—…жфшщюЖФШЩЫЮ" or unicodedata.east_asian_width(character) in "WF":
            return 1.1
        return 0.64 if character in "abcdeghknopqsuvxyz0123456789$_" else 0.84

    return size * sum(map(ems, text))


def _cleaned(part: Json) -> Json:
    """Links lead nowhere outside the app, and a control character would make the SVG invalid."""

    def clean(value: object) -> object:
        if isinstance(value, list):
            return list(map(clean, value))
        return printable(value) if isinstance(value, str) else value

    return {name: clean(value) for name, value in part.items() if name != "customdata"}


def _rewrap(label: str, pixels: float) -> str:
    """For a label that is already in Plotly's markup. One with tags of its own is left as it is."""
    if "<" in label.replace("<br>", ""):
        return label
    text = html.unescape(label.replace("<br>", "\n"))
    if any(_width(line, _TEXT_SIZE) > pixels for line in text.splitlines()):
        # Breaking the screen's lines again would leave fragments.
        text = re.sub(r"(?<=[-/_])\n", "", text).replace("\n", " ")
    return "<br>".join(map(plain, wrap(text, pixels, _TEXT_SIZE)))


def _keep_rows(layout: Json, rows: slice) -> None:
    down, headers = layout["yaxis"], layout.get("xaxis", {}).get("ticktext", ())
    around = 100 + max((str(header).count("<br>") for header in headers), default=0) * _TEXT_SIZE * _LINE
    places = down["tickvals"][rows]
    layout["height"] = around + (layout["height"] - around) * len(places) / len(down["tickvals"])
    ends = sorted([min(places) - 0.5, max(places) + 0.5], reverse=down["range"][0] > down["range"][1])
    down |= {"tickvals": places, "ticktext": down["ticktext"][rows], "range": ends}


def _fit_labels(traces: list[Json], layout: Json) -> tuple[int, float]:
    """Wraps the labels of axes and legend, and returns the width and height that the plot then needs."""
    width, height = WIDTH, layout.get("height", 400)
    across, down = layout.get("xaxis", {}), layout.get("yaxis", {})
    labels_width = 70.0
    if rows := down.get("ticktext"):
        down["ticktext"] = rows = [_rewrap(str(row), _ROW_LABEL_WIDTH) for row in rows]
        lines = [row.split("<br>") for row in rows]
        labels_width += max(_width(html.unescape(line), _TEXT_SIZE) for row in lines for line in row)
        labels_width = min(labels_width, _ROW_LABEL_WIDTH + 70)
        # An SVG keeps the margin that it was drawn with, and may be opened where the font is wider.
        untitled = not down.get("title", {}).get("text")
        layout["margin"]["l"] = round(labels_width) - 50 * untitled
        height = max(height, 100 + len(rows) * (max(map(len, lines)) * _TEXT_SIZE * _LINE + 12))
    if (columns := across.get("ticktext")) and any(trace.get("type") == "heatmap" for trace in traces):
        width = max(width, round(labels_width + 2 * _PAD + _column_width(traces, columns) * len(columns)))
        room = (width - labels_width - 2 * _PAD) / len(columns)
        across |= {"ticktext": [_rewrap(str(column), room) for column in columns], "tickangle": 0}
        height += max(column.count("<br>") for column in across["ticktext"]) * _TEXT_SIZE * _LINE
    for trace in traces:
        if name := trace.get("name"):
            trace["name"] = _rewrap(name, width - labels_width - 80)
            height += trace["name"].count("<br>") * _TEXT_SIZE * _LINE
    for axis, room in ((across, width - labels_width - 2 * _PAD), (down, max(height - 100, 160))):
        if text := axis.get("title", {}).get("text"):
            axis["title"] |= {"text": _rewrap(text, room), "font": {"size": _TEXT_SIZE}}
    if rows and down.get("title", {}).get("text"):
        down["title"]["standoff"] = round(labels_width / 6)
    return width, height + (across.get("title", {}).get("text") or "").count("<br>") * _TEXT_SIZE * _LINE


def _column_width(traces: list[Json], columns: Sequence[str]) -> float:
    """Room for the longest line in a grid's cells, and for the longest word over them."""
    cells = [cell for trace in traces if isinstance(trace.get("text"), list) for cell in trace["text"]]
    lines = [line for cell in cells for line in str(cell).split("<br>")]
    words = [word for column in columns for word in re.split(r"<br>|\s|(?<=[-/_])", str(column))]
    widest = max(_width(html.unescape(text), _TEXT_SIZE) for text in (*lines, *words))
    return min(widest, _LONGEST_UNBROKEN) + 10


def _add_text_block(figure: Json, legend: str, lines: Sequence[str], size: int, *, top: bool) -> None:
    if not lines:
        return
    figure["data"].append(
        {"type": "scatter", "x": [None], "y": [None], "mode": "none", "name": " ", "legend": legend}
    )
    figure["layout"][legend] = {
        "title": {"text": "<br>".join(lines), "font": {"size": size, "color": _INK if top else "#444"}},
        "font": {"size": 1},
        "bgcolor": "rgba(0,0,0,0)",
        "xref": "container",
        "x": (_PAD - 2) / figure["layout"]["width"],
        "xanchor": "left",
        "yref": "container",
        "y": 1 - 8 / figure["layout"]["height"] if top else 0,
        "yanchor": "top" if top else "bottom",
        "orientation": "h",
        "maxheight": 1,
        "itemclick": False,
        "itemdoubleclick": False,
    }
    figure["layout"][legend]["title"]["side"] = "top"
