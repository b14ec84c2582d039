"""A model and a mode for each column of promptfoo's table, which is one provider with one prompt."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from bve_core.errors import InputError
from bve_core.importers.base import Told
from bve_core.importers.promptfoo.output import Result
from bve_core.records import storable

_LONGEST_NAME = 40
_FILE = re.compile(r"(?:\S{0,300}[/\\])?([^\s/\\]{1,80})\.[a-z][a-z0-9]{1,4}:(?:(\w+)\Z|\s)")


class Column(NamedTuple):
    model: str
    mode: str
    template: str


def column_key(result: Result) -> tuple[int, str, str]:
    return result.prompt_idx or 0, result.provider.label or result.provider.id, result.prompt.label


def name_columns(
    results: Iterable[Result], templates: Sequence[str], told: Told, path: Path
) -> dict[Hashable, Column]:
    """No two share both names, as they would be counted as one."""
    modes: dict[tuple[str, str], str] = {}
    columns: dict[Hashable, Column] = {}
    for key in sorted(set(map(column_key, results))):
        place, provider, label = key
        template = templates[place] if place < len(templates) else label
        if (label, template) not in modes:
            modes[label, template] = _free(_mode_name(label), list(modes.values()))
        mode = modes[label, template]
        model = _free(
            storable(provider), [column.model for column in columns.values() if column.mode == mode]
        )
        columns[key] = Column(model, mode, template)
    for role, name in (("model", told.model), ("mode", told.mode)):
        names = sorted({getattr(column, role) for column in columns.values()})
        if name and names[1:]:
            problem = f"it has several {role}s ({', '.join(names[:5])}), which --{role} would merge"
            raise InputError.at(path, None, f"{problem}; leave the flag out")
    return {key: Column(told.model or c.model, told.mode or c.mode, c.template) for key, c in columns.items()}


def _mode_name(label: str) -> str:
    """A prompt with no label of its own has its text for one, after its file's name if it has a file."""
    if file := _FILE.match(label):
        return storable(file[2] or file[1])
    if label.isprintable() and 0 < len(label) <= _LONGEST_NAME and "{{" not in label:
        return label
    return "-".join(re.findall(r"\w+", label.lower()))[:_LONGEST_NAME].rstrip("-") or "prompt"


def _free(name: str, taken: Sequence[str]) -> str:
    return name if name not in taken else next(f"{name}-{n}" for n in count(2) if f"{name}-{n}" not in taken)
