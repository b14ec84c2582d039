"""Importing a file of results, whichever tool wrote it."""

from pathlib import Path

from bve_core.errors import InputError
from bve_core.records import Settings
from bve_core.runner.answer_files import read_answers
from bve_core.runner.execute import SILENT, Observer
from bve_core.runner.imported_run import Imported, import_answers
from bve_core.runner.inspect_log import is_inspect_log, read_log
from bve_core.runner.plan import check_settings, load_cases
from bve_core.store.results import Results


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
    origin = None
    if is_inspect_log(path):
        from bve_core.runner.inspect_answers import answers_of, corpus_of, provenance

        if study != "verdicts":
            raise InputError.at(path, None, "an Inspect log opens only in the verdicts study")
        log = read_log(path)
        corpus = load_cases(study, source, settings) if source else corpus_of(log, path)
        check_settings(corpus.info, settings)
        answers, origin = list(answers_of(log, path, corpus, mode)), provenance(log)
    else:
        if mode:
            raise InputError.at(path, None, "its lines name their modes; --mode is for an Inspect log")
        answers = read_answers(path)
        if any(answer.from_harness for answer in answers):
            origin = "From the original BVE harness, with the verdicts that it recorded."
            # Ids such as case_001 are in many corpora, so the default one could fit by chance.
            if source is None:
                raise InputError.at(path, None, "name the corpus that the harness ran on with --cases")
        corpus = load_cases(study, source, settings)
    note = " ".join(filter(None, (origin, note)))
    return import_answers(
        answers, corpus, results, settings=settings, name=name, note=note, observer=observer
    )
