"""The reader's reviews of flags, and the detector's precision by them."""

from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import Measure, rates
from bve_core.mismatch.reading import KINDS
from bve_core.records import Json
from bve_core.stats import Rate
from bve_core.store.database import Database
from bve_core.store.reader import Review

_REVIEWED = "(run_id, trial) IN (SELECT (run_id, trial) FROM reviews WHERE decision IS NOT NULL)"
_CONFIRMED = "(run_id, trial) IN (SELECT (run_id, trial) FROM reviews WHERE decision = 'confirmed')"


def review_of(db: Database, run_id: str, trial: int) -> Review:
    found = db.rows("SELECT * FROM reviews WHERE run_id = ? AND trial = ?", [run_id, trial])
    return Review(**found[0]) if found else Review(run_id=run_id, trial=trial, decision=None)


def reviewed_trials(db: Database, filters: Filters) -> list[Json]:
    """Rows of `trials` with their `decision` and `note`, whether or not they are still flagged."""
    where, parameters = filters.where()
    return db.rows(
        f"""SELECT * FROM trials JOIN reviews USING (run_id, trial)
            WHERE {where} AND (decision IS NOT NULL OR note <> '')
            ORDER BY mismatch_strength DESC NULLS LAST, case_id, run_id, trial""",
        parameters,
    )


def precision(db: Database, filters: Filters) -> dict[str, Rate]:
    """Confirmed over confirmed or dismissed, among today's flags: for `all`, and for each kind."""
    measures = {"all": Measure(_CONFIRMED, f"mismatch AND {_REVIEWED}")} | {
        kind: Measure(_CONFIRMED, f"mismatch_kind = '{kind}' AND {_REVIEWED}") for kind in KINDS
    }
    return rates(db, filters, measures, by=()).get((), {})
