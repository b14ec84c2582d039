"""Three signs of how sure an answer is, for each trial. None of them has seen the truth.

A repeat or vote with no answer counts as disagreeing. Repeats are those of the runs in view.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from bve_core.analysis.arms import VOTING_ARMS, ArmInfo
from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import OBSERVABLE
from bve_core.analysis.trials import IS_RULE
from bve_core.answers import kind_for
from bve_core.answers.text import text_key
from bve_core.records import CorpusInfo
from bve_core.store.database import Database
from bve_core.studies.tasks.votes import STEP, VOTES

SIGNALS = ("stated", "agreement", "probability")
_ALIKE = json.dumps([{"arm": "VARCHAR", "case_hash": "VARCHAR", "answer": "VARCHAR", "others": "INTEGER"}])
# Another tool's grade may have chosen `verdict`, and that would tell agreement which answers are right.
_ANSWERS = f"""
    SELECT run_id, trial, arm, case_hash, cluster, correct, confidence, probability, votes,
           if(graded, read, verdict) AS answer
    FROM (SELECT * FROM trials WHERE {{where}} AND {OBSERVABLE} AND NOT {IS_RULE})
    LEFT JOIN (
        SELECT run_id, line AS score_line, true AS graded,
               coalesce(detail ->> 'own_verdict', detail ->> 'tool_answer') AS read
        FROM scores WHERE run_id IN (SELECT run_id FROM runs WHERE delivery = 'import')
                      AND contains(detail, '"graded_by":')
    ) USING (run_id, score_line)
    LEFT JOIN (
        SELECT run_id, line AS score_line,
               len(list_filter(detail ->> '$.{VOTES}[*].with', lambda led: led = (detail ->> '{STEP}')))
               / nullif(json_array_length(detail, '{VOTES}'), 0) AS votes
        FROM scores WHERE run_id IN (SELECT run_id FROM run_arms WHERE arm IN ({VOTING_ARMS}))
    ) USING (run_id, score_line)"""


def signals(db: Database, filters: Filters, arms: Sequence[ArmInfo]) -> tuple[str, list[Any]]:
    """SQL for the models' observable trials that hold an answer, each with its SIGNALS and its `weight`."""
    where, parameters = filters.where()
    sql = f"""
        WITH answers AS MATERIALIZED ({_ANSWERS.format(where=where)}),
        tallies AS (
            SELECT arm, case_hash, answer, count(*) AS same,
                   (sum(count(*)) OVER (PARTITION BY arm, case_hash))::INTEGER AS repeats
            FROM answers GROUP BY arm, case_hash, answer
        )
        SELECT run_id, trial, arm, cluster, correct, 1 / repeats AS weight, confidence AS stated, probability,
               coalesce(votes, (same - 1 + coalesce(others, 0)) / nullif(repeats - 1, 0)) AS agreement
        FROM answers JOIN tallies USING (arm, case_hash, answer)
        LEFT JOIN (SELECT unnest(from_json(?, '{_ALIKE}'), recursive := true))
        USING (arm, case_hash, answer)"""
    return sql, [*parameters, json.dumps(_spelled_otherwise(db, filters, arms))]


def signals_condition(names: str, filters: Filters) -> tuple[str, list[Any]]:
    """On `trials`: those with an answer and all of these signals, whose names are joined by dots."""
    where, parameters = filters.where()
    has = {
        "stated": "confidence IS NOT NULL",
        "agreement": "(votes IS NOT NULL OR count(*) OVER (PARTITION BY arm, case_hash) > 1)",
        "probability": "probability IS NOT NULL",
    }
    wanted = " AND ".join(has.get(name, "false") for name in names.split("."))
    kept = (
        f"SELECT run_id, trial, answer IS NOT NULL AND {wanted} AS kept FROM ({_ANSWERS.format(where=where)})"
    )
    return f"(run_id, trial) IN (SELECT run_id, trial FROM ({kept}) WHERE kept)", parameters


def _spelled_otherwise(db: Database, filters: Filters, arms: Sequence[ArmInfo]) -> list[dict[str, object]]:
    """For an answer to a case, how many `others` are equal to it in another spelling."""
    loose = {
        arm.id: arm.info for arm in arms if arm.info.answers.kind == "text" or arm.info.answers.tolerance
    }
    if not loose:
        return []
    where, parameters = filters.but(arms=tuple(loose)).where()
    rows = db.rows(
        f"""SELECT arm, case_hash, histogram(answer) AS given FROM ({_ANSWERS.format(where=where)})
            GROUP BY ALL HAVING min(answer) < max(answer) ORDER BY arm, case_hash""",
        parameters,
    )
    return [
        {"arm": row["arm"], "case_hash": row["case_hash"], "answer": answer, "others": others}
        for row in rows
        for answer, equal in _equal_counts(row["given"], loose[row["arm"]]).items()
        if (others := equal - row["given"][answer])
    ]


def _equal_counts(given: Mapping[str, int], corpus: CorpusInfo) -> dict[str, int]:
    if corpus.answers.kind == "text":
        keys, counts = {answer: text_key(answer) for answer in given}, Counter[str]()
        for answer, key in keys.items():
            counts[key] += given[answer]
        return {answer: counts[key] for answer, key in keys.items()}
    kind = kind_for(corpus)
    # What another tool extracted need not be a number.
    numbers = {answer: number for answer in given if (number := kind.canonical(answer))}
    return {
        answer: sum(given[other] for other, theirs in numbers.items() if kind.equal(theirs, number))
        for answer, number in numbers.items()
    }
