"""Reading tables as people save them: delimited text, workbooks and JSON, each also in a zip."""

import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from bve_core.errors import InputError
from bve_core.inputs.delimited import Spaced, delimited_rows
from bve_core.inputs.files import MEGABYTE, as_text, open_bytes
from bve_core.inputs.headers import HeaderTest, under_header
from bve_core.inputs.json_rows import json_rows, list_of_rows, outline
from bve_core.inputs.json_stream import json_error
from bve_core.inputs.spool import Spool
from bve_core.inputs.workbooks import BrokenCell, sheet_rows
from bve_core.records import Json, storable

_DELIMITED, _WORKBOOKS, _JSON_LINES = (".csv", ".tsv"), (".xlsx", ".xlsm"), (".jsonl", ".ndjson")
TABLE_SUFFIXES = _DELIMITED + _WORKBOOKS + _JSON_LINES
ALSO_TABLES = (".json", ".zip")
"""Many such files are something else."""
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".arrow", ".pkl", ".pdf", ".gz", ".7z")
_MOST_KEYS = 500
_BLANK_LINES = re.compile(r"\A\s*\n")


class Table:
    def __init__(self, path: Path, rows: Iterable[tuple[int, Json]], about: Json | None = None) -> None:
        self.path = path
        self.about = about or {}
        """The other keys of the object that holds the rows."""
        names: dict[str, None] = {}

        def noting_names() -> Iterator[tuple[int, Json]]:
            for line, row in rows:
                names.update(dict.fromkeys(row))
                if len(names) > _MOST_KEYS:
                    raise InputError.at(path, line, f"has more than the limit of {_MOST_KEYS} columns")
                yield line, row

        try:
            self.rows = Spool(noting_names())
            """Each with the line on which it starts. Values are as the file has them."""
        except RecursionError as error:
            raise json_error(error, path, None) from None
        self.columns = [name for name in names if name]
        """As `column_name` spells them."""

    def texts(
        self, names: Collection[str], inputs: Collection[str] = ()
    ) -> Iterator[tuple[int, dict[str, str]]]:
        return ((line, self.cells(line, row, names, inputs)) for line, row in self.rows)

    def cells(
        self, line: int, row: Json, names: Collection[str], inputs: Collection[str] = ()
    ) -> dict[str, str]:
        """As text. Inputs keep their indentation, less the padding that the row's other cells have too."""
        written = {name: cell_text(self.value(line, row, name)) for name in (*names, *inputs)}
        padded = [
            written[name] for name in names if isinstance(row.get(name), Spaced) and written[name].strip()
        ]
        for name in inputs if padded else ():
            is_quoted, is_first = not isinstance(row.get(name), Spaced), name == next(iter(row))
            written[name] = _unpadded(written[name], padded, is_quoted=is_quoted, is_first=is_first)
        return {name: as_input(text) if name in inputs else text.strip() for name, text in written.items()}

    def value(self, line: int, row: Json, name: str) -> Any:
        value = row.get(name)
        if isinstance(value, BrokenCell):
            raise InputError.at(self.path, line, value.problem)
        # pandas writes a missing value as NaN, which is not equal to itself.
        return None if value != value else value


def _unpadded(text: str, others: list[str], *, is_quoted: bool, is_first: bool) -> str:
    """A table has a space on both sides of each value, one after each separator, or aligned columns."""
    if not is_quoted and any(other.startswith("  ") for other in others):
        return text.lstrip(" ")
    on_both_sides = text.endswith(" ") and all(other.endswith(" ") for other in others)
    is_indented = is_quoted or (is_first and text.startswith("  "))
    return text if is_indented and not on_both_sides else text.removeprefix(" ")


def as_input(text: str) -> str:
    """Without the space around it, but with the indentation of its first line."""
    return _BLANK_LINES.sub("", text).rstrip()


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    if type(value) is int:
        return str(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return storable(text.replace("\r\n", "\n"))


def table_name(path: Path) -> str:
    """`answers` for answers.csv, answers.zip and answers.csv.zip."""
    inner = Path(path.stem)
    return inner.stem if inner.suffix.lower() in (*TABLE_SUFFIXES, ".json") else path.stem


def read_table(
    path: Path,
    is_header: HeaderTest,
    wanted: str,
    limit_mb: int,
    sheet: str | None = None,
    strays: list[int] | None = None,
) -> Table:
    """`wanted` says in words what `is_header` looks for."""
    with open_bytes(path, limit_mb) as outer, unzipped(outer, path, limit_mb) as (file, name):
        suffix = name.suffix.lower()
        if suffix in _OTHER_FORMATS:
            problem = f"cannot read {suffix} files; save the table as .csv, .xlsx or .jsonl"
            raise InputError.at(name, None, problem)
        if suffix in _WORKBOOKS:
            rows = sheet_rows(file.read(), name, is_header, limit_mb, sheet)
            return Table(name, under_header(rows, is_header, wanted, name))
        if suffix in _DELIMITED or not (suffix in (*_JSON_LINES, ".json") or _opens_as_json(file, name)):
            return Table(name, under_header(delimited_rows(file, name, is_header), is_header, wanted, name))
        whole = None if suffix in _JSON_LINES else outline(file, name)
        under = list_of_rows(whole, is_header, name) if whole else None
        table = Table(name, json_rows(file, name, under, strays), whole.values if whole and under else None)
    if table.rows and not is_header(table.columns):
        line, _ = next(iter(table.rows))
        raise InputError.at(name, line, f"needs {wanted}; its keys are: {', '.join(table.columns[:40])}")
    return table


def _opens_as_json(file: IO[bytes], path: Path) -> bool:
    with as_text(file, path) as text:
        return bool(re.match(r'\s*(\[\s*)?\{\s*"', text.read(1000)))


@contextmanager
def unzipped(file: IO[bytes], path: Path, limit_mb: int) -> Iterator[tuple[IO[bytes], Path]]:
    """The one table in a zip, with its name for messages. Any other file is itself."""
    if path.suffix.lower() != ".zip":
        yield file, path
        return
    try:
        with zipfile.ZipFile(file) as archive:
            members = [member for member in archive.infolist() if _is_table(PurePosixPath(member.filename))]
            if len(members) != 1:
                names = ", ".join(member.filename for member in members[:5])
                found = f"several tables ({names}); unpack it and name one" if members else "no table"
                raise InputError.at(path, None, f"holds {found}")
            if members[0].file_size > limit_mb * MEGABYTE:
                raise InputError.at(path, None, f"unpacks to more than the limit of {limit_mb} MB")
            with archive.open(members[0]) as member:
                yield member, path / members[0].filename.lstrip("/")
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, UnicodeError) as error:
        raise InputError.at(path, None, f"cannot be unpacked ({error})") from None


def _is_table(name: PurePosixPath) -> bool:
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts)
    return not hidden and name.suffix.lower() in (*TABLE_SUFFIXES, ".json")
