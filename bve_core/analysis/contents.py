"""What the results in view hold, so that the app offers only what has something to say."""

from typing import NamedTuple

from bve_core.analysis.arms import VOTING_ARMS
from bve_core.analysis.filters import Filters, runs_in_view
from bve_core.analysis.trials import IS_RULE
from bve_core.store.database import Database


class Contents(NamedTuple):
    sides: int = 0
    """Each run's models and modes, of which a comparison needs two."""
    has_categories: bool = False
    has_reasoning: bool = False
    has_confidence: bool = False
    """Stated by a model, shown by its probabilities, repeats or votes, or put to the test by probes."""


def contents(db: Database, filters: Filters) -> dict[str, Contents]:
    """By study, whatever the other filters are."""
    rows = db.rows(
        f"""SELECT study, count(*), bool_or(categories), bool_or(reasoning),
                  bool_or(confidence OR repeated AND arm IN (SELECT arm FROM run_arms WHERE NOT {IS_RULE})
                          OR arm IN ({VOTING_ARMS}))
           FROM (
               SELECT study, arm, count(category) > 0 AS categories, count(mismatch) > 0 AS reasoning,
                      count(confidence) + count(probability) + count(probe) > 0 AS confidence,
                      min(repeat) < max(repeat) OR count(*) OVER (PARTITION BY arm) > 1 AS repeated
               FROM trials WHERE run_id IN (SELECT unnest(?::VARCHAR[])) GROUP BY study, run_id, arm
           ) GROUP BY study""",
        [[*runs_in_view(db, filters), *filters.runs]],
    )
    return {study: Contents(*found) for study, *found in map(dict.values, rows)}
