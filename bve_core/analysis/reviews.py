"""The reader's reviews of flags, and the detector's precision by them."""

from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import Measure, rates
from bve_core.mismatch.reading import KINDS
from bve_core.records import Json
from bve_core.stats import Rate
from bve_core.store.database import Database
from bve_core.store.reader import Review


def review_of(row: Json) -> Review:
    """Of the flag that this row of `trials` has now."""
    return Review(
        run_id=row["run_id"],
        trial=row["trial"],
        decision=row["review"],
        note=row["review_note"] or "",
        flag_verdict=row["verdict"],
        flag_kind=row["flag_kind"],
        flag_says=row["reasoning_says"],
    )


def review_of_tag(db: Database, row: Json, tag: str) -> Review:
    key = {"run_id": row["run_id"], "trial": row["trial"], "tag": tag}
    found = db.rows("SELECT * FROM reviews WHERE run_id = ? AND trial = ? AND tag = ?", [*key.values()])
    return Review(**found[0]) if found else Review(**key, decision=None)


def earlier_review(db: Database, row: Json) -> Review | None:
    """Of a flag that the trial had before it was scored again."""
    sql = "SELECT * FROM reviews WHERE run_id = ? AND trial = ? AND (decision IS NOT NULL OR note <> '')"
    found = db.rows(sql, [row["run_id"], row["trial"]]) if row["review_note"] is None else []
    return Review(**found[0]) if found else None


def reviewed_trials(db: Database, filters: Filters) -> list[Json]:
    """Rows of `trials` with their `decision` and `note`, and whether these are of an `earlier` flag."""
    if not db.rows("SELECT 1 FROM reviews LIMIT 1"):
        return []
    where, parameters = filters.where()
    return db.rows(
        f"""SELECT trials.*, decision, note, review_note IS NULL AS earlier
            FROM trials JOIN reviews USING (run_id, trial)
            WHERE {where} AND (decision IS NOT NULL OR note <> '')
            ORDER BY earlier, flag_strength DESC NULLS LAST, case_id, run_id, trial""",
        parameters,
    )


def precision(db: Database, filters: Filters) -> dict[str, Rate]:
    """Confirmed over confirmed or dismissed, among today's flags: for `all`, and for each kind."""
    confirmed, reviewed = "review = 'confirmed'", "review IS NOT NULL"
    measures = {"all": Measure(confirmed, reviewed)} | {
        kind: Measure(confirmed, f"flag_kind = '{kind}' AND {reviewed}") for kind in KINDS
    }
    return rates(db, filters, measures, by=()).get((), {})
