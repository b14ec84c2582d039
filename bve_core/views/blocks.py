"""The parts that a view is made of. Their text is plain text, never Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from bve_core.charts.chart import Chart
from bve_core.charts.percent import percent, percent_range
from bve_core.stats import Rate

UNDEFINED = "–"


@dataclass(frozen=True)
class Text:
    text: str
    kind: Literal["heading", "finding", "body", "note", "warning", "code"] = "body"
    link: str | None = None
    """From `charts.chart.link`: where a finding's evidence is."""


@dataclass(frozen=True)
class Table:
    name: str
    """Unique on its page; names the exported files."""
    title: str
    frame: pd.DataFrame
    """As it is read. In the app, what follows a newline in a cell is set small, under the rest."""
    note: str = ""
    links: Sequence[str] = ()
    """For each row, where it leads."""
    verbatim: Sequence[str] = ()
    """The columns that hold code, whose lines and spaces an export keeps."""


@dataclass(frozen=True)
class Row:
    """Side by side in the app, one after another in a report."""

    blocks: Sequence[Chart | Table]
    across: int = 2


Block = Text | Table | Chart | Row


def rate_cell(rate: Rate) -> str:
    if rate.value is None or rate.low is None or rate.high is None:
        return UNDEFINED
    return f"{percent(rate.value)}%\n{rate.successes:,}/{rate.n:,} · {percent_range(rate.low, rate.high)}"


def humanised(name: str) -> str:
    return name.replace("_", " ")
