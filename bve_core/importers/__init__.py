"""Other tools' files, one importer for each format."""

from pathlib import Path

from bve_core.importers.base import Importer, Told
from bve_core.importers.inspect.samples import InspectLog
from bve_core.importers.lm_eval.answers import LmEvalLog
from bve_core.importers.promptfoo.answers import PromptfooOutput
from bve_core.importers.table.answers import AnswerTable

_IMPORTERS: tuple[type[Importer], ...] = (LmEvalLog, PromptfooOutput, InspectLog, AnswerTable)
# The files of the first two are also tables, to someone who names their columns.
_WITH_COLUMNS = _IMPORTERS[2:]


def open_file(path: Path, told: Told) -> Importer:
    return importer_for(path, told)(path, told)


def importer_for(path: Path, told: Told) -> type[Importer]:
    importers = _WITH_COLUMNS if told.columns else _IMPORTERS
    return next(importer for importer in importers if importer.recognises(path))
