"""Reading users' text, JSON and JSON Lines files, with errors that name the file and the line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from bve_core.errors import InputError

MEGABYTE = 1_000_000
Model = TypeVar("Model", bound=BaseModel)


def read_bytes(path: Path, limit_mb: int) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > limit_mb * MEGABYTE
            if too_large:
                raise InputError.at(path, None, f"the file is larger than the limit of {limit_mb} MB")
            return file.read()
    except OSError as error:
        raise InputError.at(path, None, f"cannot be read ({error.strerror})") from None


def read_text(path: Path, limit_mb: int = 500) -> str:
    return decode_text(read_bytes(path, limit_mb), path)


def decode_text(data: bytes, path: Path) -> str:
    """Unicode text in any of its encodings. A legacy code page is refused, because a guess can misread."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError.at(path, line, "the text is not UTF-8; save the file as UTF-8") from None


def read_json(path: Path, limit_mb: int = 5) -> Any:
    return parse_json(read_text(path, limit_mb), path)


def read_json_lines(path: Path, limit_mb: int = 500) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number. Blank lines are skipped, and one array of objects will do."""
    text = re.sub(r"\r\n?", "\n", read_text(path, limit_mb))
    lines = ((number, line) for number, line in enumerate(text.split("\n"), start=1) if line.strip())
    values = ((number, parse_json(line, path, number)) for number, line in lines)
    for number, value in _array_items(text, path) if re.match(r"\s*\[\s*\{", text) else values:
        if not isinstance(value, dict):
            raise InputError.at(path, number, "expected one JSON object on each line")
        yield number, value


def _array_items(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """The whole is parsed first, so the walk that finds each item's line meets only valid JSON."""
    decoder, line, counted, end = json.JSONDecoder(), 1, 0, text.index("[") + 1
    for value in parse_json(text, path):
        start = next(at for at in range(end, len(text)) if text[at] not in ", \t\n")
        line, counted = line + text.count("\n", counted, start), start
        end = decoder.raw_decode(text, start)[1]
        yield line, value


def validate(model: type[Model], value: Any, path: Path | str, line: int | None = None) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise InputError.at(path, line, describe(error)) from None


def describe(error: ValidationError) -> str:
    problems = [
        (".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, "))
        for problem in error.errors()[:3]
    ]
    return "; ".join(f"{where}: {what}" if where else what for where, what in problems)


def parse_json(text: str, path: Path, line: int | None = None) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        problem = f"not valid JSON ({error.msg}, column {error.colno})"
        raise InputError.at(path, line or error.lineno, problem) from None
    except (RecursionError, ValueError):
        raise InputError.at(path, line, "the JSON is nested too deeply or holds too long a number") from None
