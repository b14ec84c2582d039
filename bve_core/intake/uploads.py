"""Taking in a file that came through a browser, and so has contents and a name but no place."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import sep
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bve_core.errors import InputError
from bve_core.inputs.files import MEGABYTE
from bve_core.intake.adopt import LIMIT_MB
from bve_core.intake.files import ImportOptions, import_file
from bve_core.intake.imported_run import Imported
from bve_core.registry import load_corpus
from bve_core.runner.execute import Observer
from bve_core.runner.jobs import check_writable
from bve_core.store.naming import named_apart
from bve_core.store.results import Results

# Where a corpus's name is taken, its file's folder tells it apart. This stands in for that folder.
_NO_FOLDER = Path("/uploaded")
_LONGEST_STEM_BYTES, _LONGEST_SUFFIX = 120, 10
_JOURNAL_OPENS = re.compile(r'\{\s*"format"\s*:\s*\d+\s*,\s*"run"\s*:\s*\{')


class Upload(NamedTuple):
    given_name: str
    data: bytes

    @property
    def name(self) -> str:
        """Fit for a file on any system, for a message and for a corpus."""
        last = PureWindowsPath(self.given_name).name
        plain = "".join(c for c in unicodedata.normalize("NFC", last) if c.isprintable())
        stem, dot, suffix = re.sub(r'[<>:"|?*]', "_", plain).rstrip(". ").rpartition(".")
        if not dot or len(suffix) > _LONGEST_SUFFIX:
            stem, dot, suffix = stem + dot + suffix, "", ""
        stem = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").strip(". ")
        return f"{stem or 'answers'}{dot}{suffix}"

    @property
    def is_journal(self) -> bool:
        """An editor may have saved it in any of Unicode's encodings."""
        opening = self.data[:400].replace(b"\0", b"").decode("ascii", errors="ignore")
        return bool(_JOURNAL_OPENS.match(opening.lstrip()))


def is_journal(path: Path) -> bool:
    """A pipe is not looked into, since it can be read only once."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return Upload(path.name, file.read(400)).is_journal


def import_upload(
    answers: Upload,
    results: Results,
    options: ImportOptions,
    observer: Observer,
    cases: Sequence[Upload] = (),
) -> Imported:
    """As `import_file`. `cases` is a table, perhaps with its TOML file, in place of `options.cases`."""
    check_writable()
    note = " ".join(filter(None, (f"Uploaded to the app as {answers.name}.", options.note)))
    options = replace(options, note=note, known_as=_NO_FOLDER / answers.name)
    with _scratch() as (folder, unplaced):
        path = _write(answers, folder / "answers")
        if cases:
            options = _with_cases(options, [_write(file, folder / "cases") for file in cases], results)
        telling = replace(
            observer,
            on_news=lambda text: observer.on_news(unplaced(text)),
            on_warning=lambda text: observer.on_warning(unplaced(text)),
        )
        return import_file(path, results, options, telling)


@contextmanager
def as_file(upload: Upload) -> Iterator[Path]:
    """Errors about it give its name alone."""
    with _scratch() as (folder, _):
        yield _write(upload, folder / "cases")


def _with_cases(options: ImportOptions, files: Sequence[Path], results: Results) -> ImportOptions:
    """Given a corpus by name, the run records no source, which would soon be gone."""
    tables = [path for path in files if path.suffix.lower() != ".toml"]
    if len(tables) != 1 or options.cases:
        raise InputError("Give --cases once: one corpus, or one table with or without its TOML file.")
    table = load_corpus(options.study, str(tables[0]), options.rules)
    name = options.corpus or named_apart(table, _NO_FOLDER / tables[0].name, results).info.name
    note = f"{options.note} Its cases were uploaded as {tables[0].name}."
    return replace(options, cases=str(tables[0]), corpus=name, note=note)


@contextmanager
def _scratch() -> Iterator[tuple[Path, Callable[[str], str]]]:
    """A folder, and what takes its path out of a message. An error leaves without it."""
    with TemporaryDirectory(prefix="bve-") as name:
        folder = Path(name).resolve()

        def unplaced(text: str) -> str:
            return re.sub(rf"{re.escape(f'{folder}{sep}')}(answers|cases){re.escape(sep)}?", "", text)

        try:
            yield folder, unplaced
        except InputError as error:
            raise InputError(unplaced(str(error))) from None
        except OSError as error:
            raise InputError(f"The file could not be stored ({error.strerror}).") from None


def _write(upload: Upload, folder: Path) -> Path:
    if len(upload.data) > LIMIT_MB * MEGABYTE:
        problem = f"the app takes up to {LIMIT_MB} MB; zip the file, or use bve import"
        raise InputError.at(upload.name, None, problem)
    folder.mkdir(exist_ok=True)
    (path := folder / upload.name).write_bytes(upload.data)
    return path
