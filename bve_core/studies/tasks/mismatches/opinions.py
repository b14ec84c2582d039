"""An LLM judge's opinions, set against the verdicts that it never saw and against the default detector."""

import json
from collections import Counter
from typing import Any

from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import trial_id
from bve_core.records import Case, Json, Run
from bve_core.registry import OPINIONS
from bve_core.runner.judging import UNVERIFIED, opinion_case
from bve_core.store.database import Database
from bve_core.studies.tasks.mismatches.queries import HAS_REASONING, REASONING_FLAGGED

STANDINGS = {
    "both": "Both flag",
    "neither": "Neither flags",
    "judge_only": "Only the judge flags",
    "detector_only": "Only the detector flags",
    "abstained": "Judge abstained",
    "unverified": "Quote not verified",
    "unreadable": "No readable opinion",
    "unfinished": "Failed or pending",
}
DISAGREEING = ("judge_only", "detector_only")
COUNTED = ("both", "neither", *DISAGREEING)

# One for each judge and trial: the newest that got a reply, else one that is still open.
_NEWEST = f"""
    SELECT DISTINCT ON (model, case_id)
           model AS judge, case_id AS about, trials.status AS judge_status, reasoning_says AS judge_says,
           has_tag(tags, '{UNVERIFIED}') AS unverified, detail ->> 'quote' AS judge_quote,
           detail ->> '$.supports[*]' AS judge_supports, obtained AS judge_obtained
    FROM trials JOIN (SELECT run_id, created, obtained FROM standing_runs) USING (run_id)
    LEFT JOIN (
        SELECT run_id, line AS score_line, detail FROM scores
        WHERE run_id IN (SELECT run_id FROM runs WHERE study = '{OPINIONS}')
    ) USING (run_id, score_line)
    WHERE study = '{OPINIONS}'
    ORDER BY model, case_id, trials.status IN ('failed', 'pending'), created DESC"""
_STANDING = f"""
    CASE WHEN judge_status IN ('failed', 'pending') THEN 'unfinished'
         WHEN judge_status <> 'answered' THEN 'unreadable'
         WHEN unverified THEN 'unverified'
         WHEN judge_says IS NULL THEN 'abstained'
         WHEN NOT list_contains(judge_supports, verdict) THEN if(mismatch, 'both', 'judge_only')
         ELSE if({REASONING_FLAGGED}, 'detector_only', 'neither') END"""


def standings(db: Database, filters: Filters) -> dict[str, Counter[str]]:
    """For each judge, how many of the filtered trials have each of STANDINGS."""
    compared, parameters = _compared(*filters.where())
    sql = f"SELECT judge, standing, count(*) AS n FROM ({compared}) GROUP BY ALL ORDER BY ALL"
    counts: dict[str, Counter[str]] = {}
    for row in db.rows(sql, parameters) if _any_judge(db) else ():
        counts.setdefault(row["judge"], Counter())[row["standing"]] = row["n"]
    return counts


def disagreements(db: Database, filters: Filters, limit: int, judge: str | None = None) -> list[Json]:
    """Rows of `trials`, each with an opinion's `judge`, `judge_says`, `judge_quote` and `standing`."""
    compared, parameters = _compared(*filters.where())
    return db.rows(
        f"""SELECT * FROM ({compared}) WHERE standing IN {DISAGREEING} AND judge = coalesce(?, judge)
            ORDER BY mismatch_strength DESC NULLS LAST, corpus, case_id, run_id, trial, judge LIMIT ?""",
        [*parameters, judge, limit],
    )


def opinions_on(db: Database, row: Json) -> list[Json]:
    """Every judge's opinion on this row of `trials`."""
    compared, parameters = _compared("run_id = ? AND trial = ?", [row["run_id"], row["trial"]])
    return db.rows(f"{compared} ORDER BY judge", parameters) if _any_judge(db) else []


def how_obtained(db: Database, filters: Filters) -> list[Json]:
    """Each `judge` with each way (`judge_obtained`) in which its opinions on these trials came."""
    compared, parameters = _compared(*filters.where())
    return db.rows(f"SELECT DISTINCT judge, judge_obtained FROM ({compared}) ORDER BY ALL", parameters)


def cases_to_judge(db: Database, filters: Filters, judge: str, limit: int | None) -> tuple[list[Case], int]:
    """Of the first `limit` answers, strongest flags first: those to judge, and how many are judged."""
    where, parameters = filters.where()
    rows = db.rows(
        f"""SELECT run_id, trial, judged, if(judged, NULL, detail) AS detail FROM (
                SELECT run_id, trial, score_line AS line, run_id || ':' || trial IN (
                    SELECT case_id FROM trials SEMI JOIN standing_runs USING (run_id)
                    WHERE study = '{OPINIONS}' AND model = ? AND status NOT IN ('failed', 'pending')
                ) AS judged, mismatch_strength
                FROM trials WHERE {where} AND {HAS_REASONING}
                ORDER BY mismatch_strength DESC NULLS LAST, case_id, run_id, trial LIMIT ?
            ) JOIN scores USING (run_id, trial, line)
            ORDER BY mismatch_strength DESC NULLS LAST, run_id, trial""",
        [judge, *parameters, limit],
    )
    headers = db.rows("SELECT run_id, header FROM runs WHERE study = ?", [filters.study])
    labels = {run["run_id"]: Run.model_validate_json(run["header"]).corpus.labels for run in headers}
    cases = [
        opinion_case(trial_id(row), json.loads(row["detail"]), labels[row["run_id"]])
        for row in rows
        if not row["judged"]
    ]
    return cases, len(rows) - len(cases)


def _any_judge(db: Database) -> bool:
    return bool(db.rows("SELECT 1 FROM standing_runs WHERE study = ? LIMIT 1", [OPINIONS]))


def _compared(where: str, parameters: list[Any]) -> tuple[str, list[Any]]:
    sql = f"""
        SELECT *, {_STANDING} AS standing
        FROM (SELECT *, run_id || ':' || trial AS about FROM trials WHERE {where} AND {HAS_REASONING})
        JOIN ({_NEWEST}) USING (about)"""
    return sql, parameters
