"""Finding a table's header among the titles and remarks above it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from bve_core.errors import InputError
from bve_core.inputs.column_names import USUAL, column_name

ROWS_ABOVE_HEADER = 30

NumberedRows = Iterable[tuple[int, list[Any]]]
HeaderTest = Callable[[Sequence[str]], bool]


class Header(NamedTuple):
    line: int
    names: list[str]

    @property
    def usual(self) -> int:
        return len(USUAL.intersection(self.names))

    @property
    def width(self) -> int:
        return sum(map(bool, self.names))

    @property
    def may_be_remark(self) -> bool:
        """Such as `Target,Q3 tickets`."""
        return self.width == 2 and self.usual == 1 and self.names[0] in USUAL


def find_header(rows: NumberedRows, is_header: HeaderTest, path: Path) -> Header | None:
    """The first row that passes the test, unless a later one is more like a header."""
    top = [
        Header(line, [column_name(str(cell)) for cell in cells])
        for line, cells in islice(rows, ROWS_ABOVE_HEADER)
    ]
    best = None
    for row in (row for row in top if is_header(row.names)):
        if best is None:
            best = row
        elif row.names == best.names or _is_data(row, top):
            continue
        elif (row.usual, row.width) > (best.usual, best.width):
            best = row
        elif best.may_be_remark and row.usual == best.usual:
            if not re.search(r"[\d_]", "".join(name for name in best.names if name not in USUAL)):
                problem = f"this row and line {row.line} could each be the header"
                raise InputError.at(path, best.line, f"{problem}; name the input column `input`")
            best = row
    if best and best.may_be_remark and _is_over_labels(best, top):
        problem = "this row looks like a remark, and no row below it names an `expected` or `label` column"
        raise InputError.at(path, best.line, problem)
    return best


def _is_over_labels(row: Header, top: Sequence[Header]) -> bool:
    """The column that would be the input repeats itself, and the one that would hold the answers does not."""
    below = [other.names for other in top if other.line > row.line and other.width == 2]
    first, second = ({names[column] for names in below} for column in (0, 1))
    return len(first) == len(below) and len(second) < len(below) * 0.8


def _is_data(row: Header, top: Sequence[Header]) -> bool:
    """A label such as `target` comes again in its column, and a column's name does not."""
    others = (other for other in top if other.line > row.line and other.names != row.names)
    return any(
        a == b and a in USUAL for other in others for a, b in zip(row.names, other.names, strict=False)
    )


def under_header(
    rows: NumberedRows, is_header: HeaderTest, wanted: str, path: Path
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row that holds something, by column name."""
    remaining = iter(rows)
    top = list(islice(remaining, ROWS_ABOVE_HEADER))
    header = find_header(top, is_header, path)
    if header is None:
        first = next((cells for _, cells in top if sum(map(bool, cells)) > 1), [])
        seen = ", ".join(str(cell)[:30] for cell in first[:20])
        raise InputError.at(
            path, 1, f"found no header row with {wanted}" + f"; it starts: {seen}" * bool(seen)
        )
    names, seen_names = header.names, set()
    for name in filter(None, names):
        if name in seen_names:
            raise InputError.at(path, header.line, f"the column {name!r} appears twice")
        seen_names.add(name)
    for line, cells in chain((row for row in top if row[0] > header.line), remaining):
        texts = [str(cell).strip() for cell in cells]
        again = len(texts) == len(names) and all(map(_spells, texts, names))
        if again or not any(texts):
            continue
        # pandas and R write their row numbers under no name.
        if not names[0] and texts[0].isdecimal():
            texts[0] = ""
        if any(texts[len(names) :]) or any(
            text and not name for name, text in zip(names, texts, strict=False)
        ):
            raise InputError.at(path, line, "a cell has no column name above it; is a separator unquoted?")
        padded = chain(cells, [""] * (len(names) - len(cells)))
        yield line, {name: cell for name, cell in zip(names, padded, strict=False) if name}


def _spells(text: str, name: str) -> bool:
    return len(text) < 200 and column_name(text) == name
