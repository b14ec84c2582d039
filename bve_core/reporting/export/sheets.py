"""A chart with more rows than a page holds, dealt over several figures."""

from dataclasses import replace
from itertools import pairwise
from math import ceil

from bve_core.records import Json
from bve_core.reporting.charts.chart import Chart
from bve_core.reporting.export.figure import standalone

PAGE_SHAPE = 9 / 6.5
"""Height over width of the text on a Letter page with margins of an inch. A4's is taller."""
_FEWEST_ROWS = 4


def sheets(chart: Chart, caption: list[str]) -> dict[str, Json]:
    """By what follows the chart's name in the file's, which is nothing where one will do."""
    found = {"": standalone(chart, caption)}
    down = found[""]["layout"].get("yaxis", {})
    rows = len(down.get("ticktext", ())) if "range" in down else 0
    while (excess := max(map(_pages, found.values()))) > 1:
        count = max(len(found) + 1, ceil(excess * len(found)))
        if rows < count * _FEWEST_ROWS:
            break
        bounds = pairwise(ceil(rows * part / count) for part in range(count + 1))
        shared = [f"The legend and source are those of all {count} parts.", *caption]
        found = {
            f"_{part}": standalone(
                replace(chart, title=f"{chart.title} ({part} of {count})"), shared, slice(*ends)
            )
            for part, ends in enumerate(bounds, 1)
        }
    # What cannot be dealt, such as a long legend, gets a wider sheet, which a page then scales down.
    for figure in found.values():
        layout = figure["layout"]
        layout["width"] = max(layout["width"], ceil(layout["height"] / PAGE_SHAPE))
    return found


def _pages(figure: Json) -> float:
    return figure["layout"]["height"] / figure["layout"]["width"] / PAGE_SHAPE
