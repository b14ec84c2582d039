"""Errors that are the user's to fix. They are shown as one message, never as a traceback."""

from pathlib import Path


class InputError(Exception):
    """Bad input, a wrong key or model, or a missing program. The command line exits 2."""

    @classmethod
    def at(cls, path: Path | str, line: int | None, problem: str) -> "InputError":
        return cls(f"{path}, line {line}: {problem}" if line else f"{path}: {problem}")
