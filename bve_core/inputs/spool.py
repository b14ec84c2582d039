"""Keeping rows on disk, so that a large file is parsed once and gone through several times."""

import io
import pickle
import weakref
from collections.abc import Iterable, Iterator
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

Item = TypeVar("Item")
_BATCH = 100
_IN_MEMORY = 4_000_000


class Spool(Generic[Item]):
    def __init__(self, items: Iterable[Item]) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts: list[int] = []
        self._count, remaining = 0, iter(items)
        while batch := list(islice(remaining, _BATCH)):
            self._starts.append(self._file.seek(0, io.SEEK_END))
            self._count += len(batch)
            pickle.dump(batch, self._file)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Item]:
        for start in self._starts:
            self._file.seek(start)
            yield from pickle.load(self._file)
