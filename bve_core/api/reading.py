"""Stored trials and their figures, as DataFrames."""

from typing import Unpack

import pandas as pd

from bve_core.analysis.filters import Filters
from bve_core.analysis.old_scores import bring_up_to_date
from bve_core.analysis.trial_records import trial_batches
from bve_core.analysis.trials import TrialQuery
from bve_core.api.arguments import Selection, selected, warn
from bve_core.records import Json
from bve_core.reporting.summary import report as report_objects
from bve_core.runner.state import RunState
from bve_core.store.database import Database
from bve_core.store.journal import Journal


def trials(*, tag: str | None = None, **selection: Unpack[Selection]) -> pd.DataFrame:
    """One row for each planned trial. Select by study, corpus, model, mode, category, difficulty or run.

    Each but `study` takes a name or a list of names, and `examples=True` selects the shipped examples. `tag`
    keeps those with one mark, such as `read_otherwise`. `correct` is missing where a trial failed or is
    pending. `reply` is missing where none arrived, or where the answer was imported as fields.
    """
    return trials_frame(*selected(**selection), tag)


def report(**selection: Unpack[Selection]) -> pd.DataFrame:
    """One row for each corpus, model, mode and settings: `bve report --json`, with nested keys dotted.

    Select as in `trials`.
    """
    return pd.DataFrame(map(_dotted, report_objects(*selected(**selection))))


def trials_of(journal: Journal, state: RunState) -> pd.DataFrame:
    if unfinished := state.open_count():
        warn(f"{unfinished:,} trials of {journal.run.name!r} failed or are not finished.")
    bring_up_to_date(db := Database())
    return trials_frame(db, Filters(journal.run.corpus.study, runs=(journal.run.id,)))


def trials_frame(db: Database, filters: Filters, tag: str | None = None) -> pd.DataFrame:
    frames = [batch.to_pandas() for batch in trial_batches(db, filters, TrialQuery(tag=tag))]
    # Nullable, so that a mean passes over the trials that were never scored.
    flags = dict.fromkeys(("correct", "mechanism_correct", "mismatch"), "boolean")
    return pd.concat(frames, ignore_index=True).astype(flags)


def _dotted(fields: Json, prefix: str = "") -> Json:
    flat: Json = {}
    for name, value in fields.items():
        nested = isinstance(value, dict) and name not in ("settings", "confusion", "no_verdict")
        flat |= _dotted(value, f"{prefix}{name}.") if nested else {prefix + name: value}
    return flat
