"""Other tools' files, one importer for each format."""

from pathlib import Path

from bve_core.importers.answer_lines import AnswerLines
from bve_core.importers.base import Importer
from bve_core.importers.inspect.samples import InspectLog

_IMPORTERS: tuple[type[Importer], ...] = (InspectLog, AnswerLines)


def open_file(path: Path, mode: str | None) -> Importer:
    return next(importer for importer in _IMPORTERS if importer.recognises(path))(path, mode)
