"""The parts that a view is made of. Their text is plain text, never Markdown."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import pandas as pd

from bve_core.reporting.charts.chart import Chart, Scope
from bve_core.reporting.charts.percent import percent, percent_range
from bve_core.stats import Rate

UNDEFINED = "–"


@dataclass(frozen=True)
class Text:
    text: str
    kind: Literal["heading", "title", "finding", "body", "note", "excerpt", "warning", "code"] = "body"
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
    style: Literal["titled", "bare", "compact", "even"] = "titled"
    """In the app, only a titled table shows its title and an export menu."""
    scope: Scope = None
    hint: str = ""
    """How to use it on screen, which no export shows."""


@dataclass(frozen=True)
class Facts:
    """Short values, each under its name."""

    values: Mapping[str, str]
    in_columns: bool = False


@dataclass(frozen=True)
class Group:
    blocks: Sequence["Block"]
    title: str = ""
    frame: Literal["none", "tight", "border", "folded", "unfolded"] = "none"


@dataclass(frozen=True)
class Row:
    """Side by side in the app, one after another in a report."""

    blocks: Sequence["Block"]
    across: int | Sequence[int] = 2
    """How many stand in a line, or the width of each."""


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    build: Callable[[], Sequence["Block"]]
    in_report: bool = True
    """False for an aside, which is about other trials than the view."""


@dataclass(frozen=True)
class Sections:
    """The app builds and shows one at a time, the first by default. A report holds them all."""

    name: str
    """The parameter of the address that holds the key of the one shown."""
    sections: Sequence[Section]

    @property
    def titles(self) -> dict[str, str]:
        return {section.key: section.title for section in self.sections}


Part = Text | Table | Chart
Block = Part | Facts | Group | Row | Sections


class Figures(str):
    """A cell as it is read, with the numbers in it. A CSV file gives each of them a column."""

    values: Mapping[str, float | str | None]
    """By what follows the column's name there; the empty name is the figure itself."""

    def __new__(cls, text: str, values: Mapping[str, float | str | None]) -> Self:
        cell = super().__new__(cls, text)
        cell.values = values
        return cell


def flattened(blocks: Iterable[Block]) -> Iterator[Part]:
    """As a file holds them, one after another."""
    for block in blocks:
        if isinstance(block, Group) and block.title:
            yield Text(block.title, "title")
        if isinstance(block, Group | Row):
            yield from flattened(block.blocks)
        elif isinstance(block, Sections):
            for section in filter(lambda section: section.in_report, block.sections):
                yield Text(section.title, "heading")
                yield from flattened(section.build())
        elif isinstance(block, Facts):
            gap = "\n" if block.in_columns else " · "
            yield Text(gap.join(f"{name}: {value}" for name, value in block.values.items()))
        else:
            yield block


def cells(columns: Sequence[str], rows: Iterable[Sequence[str | None]]) -> pd.DataFrame:
    """Pandas would turn rich text into plain strings."""
    return pd.DataFrame(list(rows), columns=list(columns), dtype=object)


def frame_of(rows: Sequence[Mapping[str, object]]) -> pd.DataFrame:
    """Like `cells`, from a dictionary for each row."""
    return pd.DataFrame(list(rows), dtype=object)


def rate_cell(rate: Rate) -> Figures:
    shares = {"%": rate.value, "% low": rate.low, "% high": rate.high}
    values = {name: share and 100 * share for name, share in shares.items()}
    values |= {"count": rate.successes, "n": rate.n}
    if rate.value is None or rate.low is None or rate.high is None:
        return Figures(UNDEFINED, values)
    return Figures(f"{percent(rate.value)}%\n{rate.counts} · {percent_range(rate.low, rate.high)}", values)


def out_of(count: int, total: int, text: str = "") -> Figures:
    """It reads "3 of 8", unless `text` says it otherwise."""
    return Figures(text or (f"{count:,} of {total:,}" if total else UNDEFINED), {"": count, "of": total})


def humanised(name: str) -> str:
    return name.replace("_", " ")
