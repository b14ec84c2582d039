"""Walking a JSON file one row at a time, with the line on which each row starts."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from bve_core.errors import InputError
from bve_core.records import Json

_CHUNK = 1 << 18
_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder()


def json_error(error: Exception, path: Path, line: int | None) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        return InputError.at(path, line, f"not valid JSON ({error.msg}, column {error.colno})")
    return InputError.at(path, line, "the JSON is nested too deeply or holds too long a number")


class JsonStream:
    def __init__(self, file: IO[str], path: Path) -> None:
        self._file, self._path = file, path
        self._text, self._at, self._line, self._column = "", 0, 1, 0

    def objects(self) -> Iterator[tuple[int, Json]]:
        return ((line, self.checked(line, value)) for line, value in self.rows())

    def rows(self) -> Iterator[tuple[int, Any]]:
        """Of JSON Lines, or of a list."""
        while opening := self.peek():
            if opening == "[":
                yield from self.items()
            else:
                yield self._line, self.checked(self._line, self.value())

    def checked(self, line: int, value: Any) -> Json:
        if not isinstance(value, dict):
            raise InputError.at(self._path, line, "expected one JSON object for each row")
        return value

    def items(self) -> Iterator[tuple[int, Any]]:
        """Of the list that starts here."""
        for _ in self._members("[", "]"):
            yield self._line, self.value()

    def keys(self) -> Iterator[str]:
        """Of the object that starts here. The caller takes each one's `value` or `items`."""
        for _ in self._members("{", "}"):
            key = self.value()
            self._expect(":")
            yield str(key)

    def peek(self) -> str:
        """The next character that is no space; empty at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._advance(space.end() if space else self._at)
            if self._at < len(self._text) or not self._read_on():
                return self._text[self._at : self._at + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if not self._read_on():
                    raise self._invalid(error.msg, error.pos) from None
            except (RecursionError, ValueError) as error:
                raise json_error(error, self._path, self._line) from None
            else:
                # A number may go on in the next chunk.
                if end + 2 < len(self._text) or not self._read_on():
                    self._advance(end)
                    return value

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._expect(closing)

    def _expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._invalid(f"Expecting {mark!r}" if self.peek() else "The file is cut short", self._at)
        self._advance(self._at + 1)

    def _advance(self, end: int) -> None:
        self._line += self._text.count("\n", self._at, end)
        self._at = end

    def _read_on(self) -> bool:
        """Doubles what is held, so that a long value costs linear time."""
        more = self._file.read(max(_CHUNK, len(self._text) - self._at))
        if more:
            self._column = self._column_at(self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _column_at(self, position: int) -> int:
        line_end = self._text.rfind("\n", 0, position)
        return position - line_end - 1 if line_end >= 0 else self._column + position

    def _invalid(self, problem: str, position: int) -> InputError:
        # A line that was cut short is noticed only where the next one starts.
        if self._column_at(position) == 0:
            position = self._at + len(self._text[self._at : position].rstrip())
        error = json.JSONDecodeError(problem, "", 0)
        error.colno = self._column_at(position) + 1
        return json_error(error, self._path, self._line + self._text.count("\n", self._at, position))
