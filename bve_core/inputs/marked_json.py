"""JSON that another program wrote, known by a key that only it uses."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bve_core.errors import InputError
from bve_core.inputs.files import as_text, open_bytes
from bve_core.inputs.json_stream import JsonStream
from bve_core.inputs.tables import unzipped

_OPENING = 4_000_000
_ANY_SIZE = 10**9


def has_key(path: Path, key: str) -> bool:
    """Near its start, at any depth. A pipe has none, since looking would empty it."""
    with suppress(InputError, OSError):
        if path.is_file():
            with open_bytes(path, _ANY_SIZE) as outer, unzipped(outer, path, _ANY_SIZE) as (file, _):
                data = file.read(_OPENING)
            text = data.decode(json.detect_encoding(data), errors="replace")
            return bool(re.match(r"[\s\[]*\{", text) and re.search(rf'"{re.escape(key)}"\s*:', text))
    return False


@contextmanager
def open_json(path: Path, limit_mb: int) -> Iterator[JsonStream]:
    with (
        open_bytes(path, limit_mb) as outer,
        unzipped(outer, path, limit_mb) as (file, _),
        as_text(file, path) as text,
    ):
        yield JsonStream(text, path)
