"""Tables that are given as a path or as a DataFrame. A DataFrame gets a file, which no message names."""

import copy
import re
import sys
from contextlib import ExitStack, suppress
from hashlib import sha256
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import tomlkit

from bve_core.api.arguments import warn
from bve_core.errors import InputError
from bve_core.inputs.frames import frame_lines, in_rows
from bve_core.records import Json
from bve_core.runner.execute import Observer
from bve_core.store.jsonl import write_whole
from bve_core.store.results import Results

Source = str | PathLike[str] | pd.DataFrame
FRAME = "dataframe"


class Tables(ExitStack):
    def __init__(self, results: Results | None = None) -> None:
        """`results` keeps a DataFrame of cases, since resuming and rerunning read their table again."""
        super().__init__()
        self._results = results
        self._frames: dict[Path, tuple[pd.DataFrame, str]] = {}
        self._scratch: Path | None = None
        self.push(self._reword)
        self.observer = Observer(
            on_warning=lambda text: warn(self.reworded(text)),
            on_news=lambda text: print(self.reworded(text), file=sys.stderr),
        )

    def answers(self, given: Source, name: str = FRAME, called: str = "the DataFrame") -> Path:
        if not isinstance(given, pd.DataFrame):
            return Path(_place(given)).expanduser()
        self._scratch = self._scratch or Path(self.enter_context(TemporaryDirectory(prefix="bve-"))).resolve()
        return self._write(self._scratch / f"{name}.jsonl", given, called)

    def cases(self, given: Source | None, name: str | None = None, task: Json | None = None) -> str | None:
        if task is not None and not (isinstance(given, pd.DataFrame) and isinstance(task, dict)):
            raise InputError(
                "task= takes a dict, for a DataFrame of cases. A file has its TOML file beside it."
            )
        if name is not None and not (
            isinstance(given, pd.DataFrame) and re.fullmatch(r"\w[\w .-]{0,59}", name)
        ):
            raise InputError(
                "corpus= names a DataFrame of cases, in up to 60 letters, digits, spaces or hyphens."
            )
        if not isinstance(given, pd.DataFrame):
            return None if given is None else _place(given)
        called = "the DataFrame of cases"
        if self._results is None:
            return str(self.answers(given, "cases", called))
        path = self._results.folder / "tables" / _digest(given, called) / f"{name or FRAME}.jsonl"
        if not path.exists():
            self.callback(_remove_if_unused, path, self._results)
        self._write(path, given, called)
        if task is not None:
            self._write_task(path.with_suffix(".toml"), task)
        return str(path)

    def reworded(self, text: str) -> str:
        for path, (frame, called) in self._frames.items():
            toml = path.with_suffix(".toml")
            text = in_rows(text, str(path), frame, called).replace(str(toml), "task=")
            text = text.replace(toml.name, "task= (a dict with the keys of a TOML file)")
        return text

    def _write(self, path: Path, frame: pd.DataFrame, called: str) -> Path:
        self._frames[path] = frame, called
        if not path.exists():
            write_whole(path, frame_lines(frame, called))
        return path

    def _write_task(self, path: Path, task: Json) -> None:
        """Earlier runs follow this file, so a call that is refused leaves it as it was."""
        task = copy.deepcopy(task)
        try:
            for mode in task.get("modes", {}).values():
                if "examples" in mode:
                    mode["examples"] = str(self._examples(mode["examples"], path.parent))
            written = tomlkit.dumps(task).encode()
        except (TypeError, ValueError, AttributeError) as error:
            raise InputError(f"task= holds what a TOML file cannot ({error}).") from None
        before, runs = path.read_bytes() if path.exists() else None, self._runs()

        def restore(_: object, error: BaseException | None, __: object) -> None:
            if error and self._runs() == runs:
                write_whole(path, [before or b""])

        write_whole(path, [written])
        self.push(restore)

    def _examples(self, given: Source, folder: Path) -> Path:
        if not isinstance(given, pd.DataFrame):
            return Path(_place(given)).expanduser().resolve()
        called = "the DataFrame of examples"
        return self._write(folder / "examples" / f"{_digest(given, called)}.jsonl", given, called)

    def _runs(self) -> int:
        return len(self._results.journal_paths()) if self._results else 0

    def _reword(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, InputError):
            error.args = (self.reworded(str(error)),)


def _digest(frame: pd.DataFrame, called: str) -> str:
    digest = sha256()
    for line in frame_lines(frame, called):
        digest.update(line)
    return digest.hexdigest()[:12]


def _place(given: object) -> str:
    if not isinstance(given, str | PathLike):
        raise InputError(f"A table is a path or a pandas DataFrame, not {type(given).__name__}.")
    return fspath(given)


def _remove_if_unused(path: Path, results: Results) -> None:
    if all(journal.run.source != str(path) for journal in results.own_journals()):
        with suppress(OSError):
            path.unlink()
            path.with_suffix(".toml").unlink(missing_ok=True)
            path.parent.rmdir()
