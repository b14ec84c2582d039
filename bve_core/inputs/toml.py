"""Reading TOML that has been through a web page, a word processor or an old editor."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from bve_core.errors import InputError

_POSITION = re.compile(r"at line (\d+), column (\d+)")
_BLANKS = re.compile(r"(?:[^\S\n]|[\u200b\u2060\ufeff])+")
_MOST_REPAIRS = 1000


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    """An unusual space is mended only where the parser stops at it, so that text in quotes stays as typed."""
    lines, repairs = re.split(r"\r\n?|\n", text), 0
    while True:
        try:
            return tomllib.loads("\n".join(lines))
        except (ValueError, RecursionError) as error:
            position = _POSITION.search(str(error))
            row, column = (int(number) - 1 for number in position.groups()) if position else (0, 0)
            before, rest = lines[row][:column], lines[row][column:] if position else ""
            if rest[:1].isascii():
                raise InputError.at(path, None, f"not valid TOML: {error}") from None
            blanks = _BLANKS.match(rest)
            if not blanks or repairs == _MOST_REPAIRS:
                character = f"U+{ord(rest[0]):04X} {unicodedata.name(rest[0], '').lower()}".strip()
                problem = f"not valid TOML: column {column + 1} holds {character}, which belongs in quotes"
                raise InputError.at(path, row + 1, problem) from None
            lines[row], repairs = f"{before} {rest[blanks.end() :]}", repairs + 1
