"""File names that every system accepts."""

import re
from collections.abc import Container

_LONGEST = 60
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def file_stem(name: str, taken: Container[str] = ()) -> str:
    stem = re.sub(r"[^a-z0-9]+", "-", name.lower())[:_LONGEST].strip("-") or "export"
    candidate, number = stem, 1
    while candidate in taken or _RESERVED_ON_WINDOWS.fullmatch(candidate):
        number += 1
        candidate = f"{stem}-{number}"
    return candidate
