"""The rows of JSON Lines, of a JSON list, or of the list that an object holds."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from bve_core.errors import InputError
from bve_core.inputs.column_names import column_name
from bve_core.inputs.files import as_text
from bve_core.inputs.headers import HeaderTest
from bve_core.inputs.json_stream import JsonStream
from bve_core.records import Json


class Outline(NamedTuple):
    """Of a file that is one object."""

    values: Json
    """All but its lists."""
    lists: dict[str, list[str]]
    """Those that hold objects, each with the keys of its first."""


def outline(file: IO[bytes], path: Path) -> Outline | None:
    found = Outline({}, {})
    with as_text(file, path) as text:
        stream = JsonStream(text, path)
        try:
            for key in stream.keys():  # noqa: SIM118
                if stream.peek() != "[":
                    found.values[column_name(key)] = stream.value()
                    continue
                for _, item in stream.items():
                    if isinstance(item, dict) and key not in found.lists:
                        found.lists[key] = list(map(column_name, item))
        except InputError:
            # Unless it is a list's fault, reading the file as rows names the place better.
            if found.lists:
                raise
            return None
        return None if stream.peek() else found


def list_of_rows(found: Outline, is_header: HeaderTest, path: Path) -> str | None:
    """None where the object is itself a row."""
    fitting = [key for key, names in found.lists.items() if is_header(names)]
    if len(fitting) > 1:
        problem = f"both {fitting[0]!r} and {fitting[1]!r} hold rows; save each list as a file of its own"
        raise InputError.at(path, None, problem)
    return next(iter(fitting if fitting or is_header(list(found.values)) else found.lists), None)


def json_rows(
    file: IO[bytes], path: Path, under: str | None, strays: list[int] | None
) -> Iterator[tuple[int, Json]]:
    """A bare text in the list is an error, unless its line can be noted in `strays`."""
    with as_text(file, path) as text:
        stream = JsonStream(text, path)
        for line, written in stream.rows() if under is None else _listed(stream, under):
            if isinstance(written, str) and strays is not None:
                strays.append(line)
                continue
            row = {column_name(name): value for name, value in stream.checked(line, written).items()}
            if len(row) < len(written):
                raise InputError.at(path, line, "two keys differ only in letter case or spacing")
            if any(value not in (None, "") for value in row.values()):
                yield line, row


def _listed(stream: JsonStream, under: str) -> Iterator[tuple[int, Any]]:
    for key in stream.keys():  # noqa: SIM118
        if stream.peek() != "[":
            stream.value()
            continue
        for line, item in stream.items():
            if key == under:
                yield line, item
