"""Whole trials with their text, a batch at a time."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import SCORED_REPLY, TrialQuery
from bve_core.store.database import Database

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

BATCH = 5_000
JSON_COLUMNS = ("settings", "checks", "detail")
# The ranges repeat on `scores` and `calls`, so that DuckDB reads only the text of this batch.
_RECORDS = f"""
    WITH chosen AS (SELECT * FROM trials WHERE {{where}} AND run_id = ? AND trial BETWEEN ? AND ?),
    details AS (SELECT line, detail::JSON AS detail FROM scores WHERE run_id = ? AND trial BETWEEN ? AND ?),
    replies AS (
        SELECT trial, {SCORED_REPLY} AS reply, arg_max_null(error, line) AS error
        FROM calls
        LEFT JOIN (SELECT trial, detail FROM chosen JOIN details ON line = score_line) USING (trial)
        WHERE run_id = ? AND trial BETWEEN ? AND ? GROUP BY trial
    ),
    setups AS (SELECT DISTINCT ON (arm) arm, mode_hash, settings, prompt_recorded FROM run_arms)
    SELECT runs.name AS run, run_id, trial, rerun, chosen.study, chosen.corpus, model, mode, mode_hash,
           settings, prompt_recorded, arm, repeat, case_id, case_hash, category, cluster, probe, difficulty,
           expected, status, verdict, correct, confidence, mechanism, mechanism_correct, mismatch,
           mismatch_kind, mismatch_strength, reasoning_says, cause,
           regexp_extract_all(coalesce(tags, ''), '[^ ]+') AS tags, scorer_version,
           detail ->> 'rationale' AS rationale, (detail -> 'checks')::VARCHAR AS checks,
           if((reply ->> 'from_fields') = 'true', (reply ->> 'text') ->> 'raw_response',
              coalesce(reply ->> 'text', if(reply IS NULL, NULL, ''))) AS reply,
           if(status = 'failed', error, NULL) AS error,
           json_merge_patch(coalesce(detail, '{{{{}}}}'),
                            '{{{{"rationale": null, "checks": null}}}}')::VARCHAR AS detail,
           obtained, thinking_form, review, nullif(review_note, '') AS review_note,
           detail ->> 'graded_by' AS graded_by, detail ->> 'tool_answer' AS tool_answer,
           detail ->> 'own_verdict' AS own_verdict, probability
    FROM chosen JOIN runs USING (run_id) JOIN setups USING (arm)
    LEFT JOIN details ON details.line = score_line LEFT JOIN replies USING (trial)
    ORDER BY trial"""


def trial_batches(db: Database, filters: Filters, query: TrialQuery) -> Iterator["pa.Table"]:
    """At least one, so that an empty file has its columns. The database is free between batches."""
    where, parameters = query.where(filters)
    batches = db.rows(
        f"""SELECT run_id, low, high FROM runs JOIN (
                SELECT run_id, min(trial) AS low, max(trial) AS high
                FROM trials WHERE {where} GROUP BY run_id, trial // {BATCH}
            ) USING (run_id) ORDER BY created, run_id, low""",
        parameters,
    )
    sql = _RECORDS.format(where=where)
    for bounds in [list(batch.values()) for batch in batches] or [["", 0, 0]]:
        yield db.read(partial(_fetch, sql, parameters + 3 * bounds))


def _fetch(sql: str, parameters: list[Any], connection: "duckdb.DuckDBPyConnection") -> "pa.Table":
    return connection.sql(sql, params=parameters).to_arrow_table()
