"""One try at taking in a dropped file. It has a thread to itself, so that no click stops it halfway."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from bve_core.analysis.runs import find_run
from bve_core.errors import InputError
from bve_core.intake.adopt import adopt_journal
from bve_core.intake.files import ImportOptions
from bve_core.intake.uploads import Upload, import_upload
from bve_core.records import Run
from bve_core.registry import DEFAULT_STUDY
from bve_core.reporting.arrivals import Arrival, arrival
from bve_core.reporting.reading import rules_text, unreadable_warnings
from bve_core.runner.execute import Observer
from bve_core.runner.state import RunState
from bve_core.store.database import Database
from bve_core.store.results import Results
from bve_core.ui.upload_fields import with_field_names


class News(NamedTuple):
    """What became of a file."""

    arrival: Arrival
    warnings: Sequence[str]
    remarks: Sequence[str]


class Attempt:
    def __init__(
        self, results: Results, upload: Upload, options: ImportOptions, cases: Sequence[Upload]
    ) -> None:
        self.scored = self.planned = 0
        self._results = results
        self._warnings: list[str] = []
        self._remarks: list[str] = []
        thread = ThreadPoolExecutor(1)
        self.outcome = thread.submit(self._take_in, upload, options, cases)
        thread.shutdown(wait=False)

    def _take_in(self, upload: Upload, options: ImportOptions, cases: Sequence[Upload]) -> News:
        if upload.is_journal:
            return self._news_of(adopt_journal(Database(self._results), upload.data, upload.name).run)
        observer = Observer(self._start, self._step, self._warnings.append, self._remarks.append)
        imported = import_upload(upload, self._results, options, observer, cases)
        known = f"{imported.known:,} answers were already stored and are not counted again."
        if not imported.added:
            raise InputError(known)
        self._warnings += [known] * bool(imported.known)
        if imported.journal is None:
            mended = f"Added {imported.added:,} answers to trials that had failed."
            return self._news(Arrival(mended, "Runs", {}))
        run = imported.journal.run
        self._remarks += [rules_text(run.corpus)] * (run.corpus.study == DEFAULT_STUDY)
        self._warnings += unreadable_warnings(Database(self._results), run)
        return self._news_of(run)

    def _news_of(self, run: Run) -> News:
        info = find_run(Database(self._results), run.id)
        assert info is not None
        return self._news(arrival(info))

    def _news(self, arrived: Arrival) -> News:
        return News(
            arrived, [*map(with_field_names, self._warnings)], [*map(with_field_names, self._remarks)]
        )

    def _start(self, scored: int, planned: int) -> None:
        self.scored, self.planned = scored, planned

    def _step(self, state: RunState) -> None:
        self.scored = min(self.scored + 1, self.planned)
