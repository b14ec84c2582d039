"""Reading users' text, JSON and JSON Lines files, with errors that name the file and the line."""

import io
import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

from pydantic import BaseModel, ValidationError

from bve_core.errors import InputError
from bve_core.inputs.json_stream import JsonStream, json_error

MEGABYTE = 1_000_000
Model = TypeVar("Model", bound=BaseModel)


@contextmanager
def open_bytes(path: Path, limit_mb: int) -> Iterator[IO[bytes]]:
    """A file that can be read more than once, even where the path is a pipe."""
    try:
        with ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            if not file.seekable():
                file = io.BytesIO(file.read(limit_mb * MEGABYTE + 1))
            if file.seek(0, io.SEEK_END) > limit_mb * MEGABYTE:
                raise InputError.at(path, None, f"the file is larger than the limit of {limit_mb} MB")
            file.seek(0)
            yield file
    except OSError as error:
        raise InputError.at(path, None, f"cannot be read ({error.strerror or error})") from None


@contextmanager
def as_text(file: IO[bytes], path: Path) -> Iterator[IO[str]]:
    """From its start, as `decode_text` reads it, with every line end a line feed."""
    file.seek(0)
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    text = io.TextIOWrapper(file, encoding)
    try:
        yield text
    except UnicodeError:
        file.seek(0)
        decode_text(file.read(), path)
        raise
    finally:
        if not file.closed:
            text.detach()


def read_bytes(path: Path, limit_mb: int) -> bytes:
    with open_bytes(path, limit_mb) as file:
        return file.read()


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
    with open_bytes(path, limit_mb) as file, as_text(file, path) as text:
        yield from JsonStream(text, path).objects()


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


def parse_json(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except (RecursionError, ValueError) as error:
        raise json_error(error, path, getattr(error, "lineno", None)) from None
