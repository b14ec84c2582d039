"""A DataFrame as JSON Lines, so that it is read as any table is."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd

from bve_core.errors import InputError
from bve_core.inputs.column_names import column_name

_LARGEST_EXACT = 2**53


def frame_lines(frame: pd.DataFrame, called: str) -> Iterator[bytes]:
    """A line for each row. A named index counts as a column."""
    indexes = {level: name for level, name in enumerate(frame.index.names) if name is not None}
    names = list(map(_name, frame.columns))
    columns = [frame.iloc[:, position].array for position in range(len(names))]
    spellings = Counter(map(column_name, names))
    if twice := next((name for name, count in spellings.items() if count > 1), None):
        raise InputError.at(called, None, f"has two columns named {twice!r}")
    for level, name in indexes.items():
        if column_name(_name(name)) not in spellings:
            names.append(_name(name))
            columns.append(frame.index.get_level_values(level).array)
    for row in zip(*columns, strict=True):
        yield json.dumps(dict(zip(names, map(_plain, row), strict=True))).encode() + b"\n"


def in_rows(text: str, file: str, frame: pd.DataFrame, called: str) -> str:
    """A message about the lines of the frame's file, as one about its rows, which go by their index."""

    def row(found: re.Match[str]) -> str:
        position = int(found[2]) - 1
        if position >= len(frame):
            return found[0]
        place = "" if frame.index.is_unique else f" (position {position})"
        return f"{found[1]}row {_plain(frame.index[position])!r}{place}"

    if file not in text:
        return text
    return re.sub(rf"({re.escape(file)}, |\(see )line (\d+)", row, text).replace(file, called)


def _name(label: Any) -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, np.ndarray) and not value.ndim:
        return _plain(value[()])
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if pd.api.types.is_list_like(value):
        return list(map(_plain, sorted(value, key=str) if isinstance(value, set | frozenset) else value))
    if pd.isna(value):
        return None
    if isinstance(value, float | np.floating) and math.isfinite(value):
        # Whole numbers become floats in a column that has a gap. A narrow float keeps its short spelling.
        number = float(str(value))
        return int(number) if number.is_integer() and abs(number) <= _LARGEST_EXACT else number
    if isinstance(value, int | np.integer | np.bool_):
        return np.asarray(value).item()
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
