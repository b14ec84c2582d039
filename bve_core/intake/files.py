"""Importing a file of results, whichever tool wrote it."""

from pathlib import Path

from bve_core.importers import open_file
from bve_core.intake.imported_run import Imported, import_answers
from bve_core.records import Settings
from bve_core.registry import get_study
from bve_core.runner.execute import SILENT, Observer
from bve_core.runner.plan import check_settings, load_cases
from bve_core.store.results import Results
from bve_core.study import NOTHING_ASKED


def import_file(
    path: Path,
    results: Results,
    *,
    study: str,
    source: str | None,
    settings: Settings,
    mode: str | None = None,
    name: str | None = None,
    note: str | None = None,
    observer: Observer = SILENT,
) -> Imported:
    importer = open_file(path, mode)
    if source is None and (own := importer.cases()):
        corpus = get_study(study).corpus_of(own.corpus, own.cases, NOTHING_ASKED, own.labels)
        check_settings(corpus.info, settings)
    else:
        corpus = load_cases(study, source, settings)
    answers, note = list(importer.answers(corpus)), " ".join(filter(None, (importer.origin, note)))
    return import_answers(
        answers, corpus, results, settings=settings, name=name, note=note, observer=observer
    )
