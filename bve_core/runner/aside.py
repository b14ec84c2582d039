"""A second process, for work that would hold up a large run. If it fails, the caller does the work itself."""

import gc
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from bve_core.runner.processes import start_module

FAILURES = (OSError, EOFError, RecursionError, pickle.PickleError)


def has_second_core() -> bool:
    return (os.cpu_count() or 1) > 1


class Aside:
    """Runs functions one at a time. An error in one ends the process, so the caller meets it for itself."""

    def __enter__(self) -> Self:
        self._process = start_module(__name__)
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # closes the pipes
            self._process.wait()

    def begin(self, function: Callable[..., object], *arguments: object) -> None:
        assert self._process.stdin
        self._process.stdin.write(pickle.dumps((function, arguments)))
        self._process.stdin.flush()

    def result(self) -> Any:
        assert self._process.stdout
        return pickle.load(self._process.stdout)

    def call(self, function: Callable[..., object], *arguments: object) -> Any:
        self.begin(function, *arguments)
        return self.result()


def _serve() -> None:
    """Ends with an error when the other process closes the pipe or dies."""
    gc.set_threshold(50_000)
    while True:
        function, arguments = pickle.load(sys.stdin.buffer)
        sys.stdout.buffer.write(pickle.dumps(function(*arguments)))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
