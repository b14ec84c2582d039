"""Other tools' files, one importer for each format."""

from pathlib import Path

from bve_core.importers.base import Importer, Told
from bve_core.importers.inspect.samples import InspectLog
from bve_core.importers.table.answers import AnswerTable

_IMPORTERS: tuple[type[Importer], ...] = (InspectLog, AnswerTable)


def open_file(path: Path, told: Told) -> Importer:
    return next(importer for importer in _IMPORTERS if importer.recognises(path))(path, told)
