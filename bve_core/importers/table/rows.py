"""A table whose columns have their roles: the cells of each row, by role."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bve_core.errors import InputError
from bve_core.importers.base import LIMIT_MB, Told
from bve_core.importers.table.cells import repeat_of
from bve_core.importers.table.roles import WANTED, assign, is_header, stated_above
from bve_core.inputs.tables import cell_text, read_table
from bve_core.records import Json

UNNAMED = {"model": "unnamed-model", "mode": "default"}
_NOT_A_NAME = re.compile(r"[\x00-\x1f\x7f\u202a-\u202e]|.{301}")


class Row(NamedTuple):
    line: int
    written: Json
    model: str
    mode: str
    repeat: int | None


class AnswerRows:
    def __init__(self, path: Path, told: Told) -> None:
        self.strays: list[int] = []
        self.table = table = read_table(
            path, lambda names: is_header(names, told), WANTED, LIMIT_MB, strays=self.strays
        )
        if not table.rows:
            raise InputError.at(path, None, "holds no answers")
        self.roles = assign(table, told)
        self._told = {"model": told.model, "mode": told.mode}
        self._defaults = {role: stated_above(table.about, role) for role in UNNAMED}
        for role, name in self._told.items():
            if name and role in self.roles.of:
                self._refuse_merging(role)

    def __iter__(self) -> Iterator[Row]:
        for line, written in self.table.rows:
            try:
                model, mode = self._name(line, written, "model"), self._name(line, written, "mode")
                repeat = repeat_of(self.text(line, written, "repeat"))
            except ValueError as error:
                raise InputError.at(self.table.path, line, str(error)) from None
            yield Row(line, written, model, mode, repeat)

    def value(self, line: int, written: Json, role: str) -> Any:
        name = self.roles.of.get(role)
        return None if name is None else self.table.value(line, written, name)

    def text(self, line: int, written: Json, role: str) -> str:
        return cell_text(self.value(line, written, role)).strip() if role in self.roles.of else ""

    def where(self, row: Row) -> str:
        return f"{self.table.path}, line {row.line}"

    def unnamed(self) -> list[str]:
        """Of model and mode, those that nothing names."""
        return [r for r in UNNAMED if not (self._told[r] or self._defaults[r] or r in self.roles.of)]

    def _name(self, line: int, written: Json, role: str) -> str:
        name = self._told[role] or self.text(line, written, role) or self._defaults[role]
        if not name and role in self.roles.of:
            raise ValueError(f"the {role} is empty; fill it in, or remove the row if it is a total or a note")
        if name and _NOT_A_NAME.search(name):
            raise ValueError(f"the {role} {name[:60]!r} is too long for a name, or holds control characters")
        return name or UNNAMED[role]

    def _refuse_merging(self, role: str) -> None:
        names = sorted({self.text(line, written, role) for line, written in self.table.rows} - {""})
        if len(names) > 1:
            problem = f"its rows name several {role}s ({', '.join(names[:5])}), which --{role} would merge"
            raise InputError.at(self.table.path, None, f"{problem}; leave the flag out")
