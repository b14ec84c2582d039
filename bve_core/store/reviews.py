"""Laying the reader's reviews over `trials`, so that every figure follows them without knowing of them."""

from collections.abc import Collection
from typing import Any

import duckdb

from bve_core.store.loading import insert
from bve_core.store.memory import DISMISSALS, REVIEWS
from bve_core.store.reader import Review

_OF_THE_RUNS = "trials.run_id IN (FROM reviewed_runs)"
_APPLY = f"""
    -- A review that does not name its flag is of the one that stood before reviews did.
    UPDATE reviews SET flag_verdict = flags.verdict, flag_kind = flags.kind, flag_says = flags.says
    FROM (
        SELECT DISTINCT ON (run_id, trial) *
        FROM flags SEMI JOIN (FROM reviews WHERE flag_kind IS NULL) USING (run_id, trial)
        ORDER BY run_id, trial, if(early, -line, NULL) NULLS LAST, line
    ) AS flags
    WHERE reviews.flag_kind IS NULL AND (reviews.run_id, reviews.trial) = (flags.run_id, flags.trial);

    UPDATE trials SET mismatch = true, mismatch_kind = flags.kind, mismatch_strength = flags.strength,
                      cause = flags.cause, tags = flags.tags
    FROM flags
    WHERE {_OF_THE_RUNS} AND review = 'dismissed'
      AND trials.run_id = flags.run_id AND score_line = flags.line;
    UPDATE trials SET review = NULL, review_note = NULL WHERE {_OF_THE_RUNS} AND review_note IS NOT NULL;

    -- A new flag inherits a review if it says the same of the same answer, in whatever words.
    UPDATE trials SET review = decision, review_note = note FROM reviews
    WHERE {_OF_THE_RUNS} AND trials.run_id = reviews.run_id AND trials.trial = reviews.trial
      AND verdict = flag_verdict AND flagged_part(trials.flag_kind) = flagged_part(reviews.flag_kind)
      AND list_has_any(string_split(coalesce(reasoning_says, ''), ' or '),
                       string_split(coalesce(flag_says, ''), ' or '));

    UPDATE trials SET mismatch = false, mismatch_kind = NULL, mismatch_strength = NULL,
                      cause = dismissed_cause, tags = dismissed_tags
    FROM flags
    WHERE {_OF_THE_RUNS} AND review = 'dismissed'
      AND trials.run_id = flags.run_id AND score_line = flags.line;

    -- A reviewed tag ends with the decision, as `reviewed_tag` spells it.
    UPDATE trials SET tags = regexp_replace(tags, '=(confirmed|dismissed) ', ' ', 'g')
    WHERE {_OF_THE_RUNS} AND contains(tags, '=');
    UPDATE trials SET tags = list_reduce(
        decided, lambda text, one: replace(text, ' ' || split_part(one, '=', 1) || ' ', ' ' || one || ' '),
        tags
    )
    FROM (
        SELECT run_id, trial, list(tag || '=' || decision) AS decided
        FROM reviews WHERE tag <> '' AND decision IS NOT NULL GROUP BY ALL
    ) AS said
    WHERE {_OF_THE_RUNS} AND trials.run_id = said.run_id AND trials.trial = said.trial"""


def reviewed_tag(tag: str, decision: str | None) -> str:
    return f"{tag}={decision}" if decision else tag


def fold_reviews(
    db: duckdb.DuckDBPyConnection, reviews: Collection[Review], scored_runs: Collection[str]
) -> set[str]:
    """Touches only the runs with a changed review or new scores. Returns the subjects that changed."""
    stored = _stored(db)
    differing = stored ^ {tuple(review.model_dump().values()) for review in reviews}
    if differing:
        db.execute("DELETE FROM reviews")
        insert(db, "reviews", [review.model_dump() for review in reviews])
    apply_reviews(db, {row[0] for row in differing} | ({row[0] for row in stored} & set(scored_runs)))
    # A review that does not name its flag differs from its row until it has been applied.
    retagged = {decision == "dismissed" or bool(tag) for _, _, decision, *_, tag in stored ^ _stored(db)}
    return {REVIEWS, DISMISSALS} if any(retagged) else {REVIEWS} if retagged else set()


def _stored(db: duckdb.DuckDBPyConnection) -> set[tuple[Any, ...]]:
    return set(db.execute(f"SELECT {', '.join(Review.model_fields)} FROM reviews").fetchall())


def apply_reviews(db: duckdb.DuckDBPyConnection, run_ids: Collection[str]) -> None:
    """After any change to the scores or the reviews of these runs."""
    if run_ids:
        db.execute("CREATE OR REPLACE TEMP TABLE reviewed_runs (run_id VARCHAR)")
        insert(db, "reviewed_runs", [{"run_id": run_id} for run_id in run_ids])
        db.execute(_APPLY)
