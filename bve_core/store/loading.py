"""Batches of lines become rows. The caller holds the transaction."""

import json
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from bve_core.records import Case, Json
from bve_core.store.batches import RAW, Batch

_MOST_WAITING = 100_000
_USAGE = dict.fromkeys(("input", "output", "cache_read", "cache_write"), "BIGINT")
_CALL = dict.fromkeys(("role", "model", "at", "prompt_hash", "error", "name"), "VARCHAR") | {
    **dict.fromkeys(("trial", "step", "attempt"), "INTEGER"),
    **dict.fromkeys(("latency", "cost"), "DOUBLE"),
    "reply": "JSON",
    "usage": _USAGE,
}
_REPLY = {"finish": "VARCHAR", "served_model": "VARCHAR", "usage": _USAGE}
_SCORE_COLUMNS = {
    **dict.fromkeys(("status", "verdict", "mechanism", "mismatch_kind", "reasoning_says"), "VARCHAR"),
    **dict.fromkeys(("thinking_form", "cause"), "VARCHAR"),
    **dict.fromkeys(("correct", "mechanism_correct", "mismatch"), "BOOLEAN"),
    **dict.fromkeys(("confidence", "probability", "mismatch_strength"), "DOUBLE"),
}
"""The fields of a score that `trials` has as they are."""
_UNFLAGGED = {"cause": "VARCHAR", "tags": ["VARCHAR"]}
_SCORE = _SCORE_COLUMNS | _UNFLAGGED | {"if_dismissed": _UNFLAGGED, "detail": "JSON"}
_SCORED = {"trial": "INTEGER", "version": "INTEGER", "waiting": "BOOLEAN", "score": _SCORE}
_TRIAL = {"number": "INTEGER", "arm": "INTEGER", "case": "VARCHAR", "repeat": "INTEGER"}
_NOT_IN_TRIALS = ["detail", "if_dismissed"]
_OF_LATEST = (
    *_SCORE_COLUMNS,
    "tags",
    "waiting",
    "scorer_version",
    "score_line",
    "flag_kind",
    "flag_strength",
)


def _parsed(kind: str, structure: Mapping[str, object]) -> str:
    return (
        f"(SELECT run_id, line, unnest(from_json(raw, '{json.dumps({kind: structure})}').{kind}) FROM fresh)"
    )


def _spaced(tags: str) -> str:
    return f"concat(' ', array_to_string({tags}, ' '), ' ')"


_INSERTS = {
    "cases": """INSERT INTO cases BY NAME
        SELECT DISTINCT ON (case_hash) * FROM fresh ANTI JOIN cases USING (case_hash)""",
    "prompts": """INSERT INTO prompts BY NAME
        SELECT DISTINCT ON (prompt_hash) * FROM fresh ANTI JOIN prompts USING (prompt_hash)""",
    "call": f"""INSERT INTO calls BY NAME
        SELECT * EXCLUDE (said, usage, used) RENAME ("at" AS called_at), said.served_model,
               if(reply IS NULL, NULL, coalesce(said.finish, 'complete')) AS finish,
               {", ".join(f"if(used IS NULL, NULL, coalesce(used.{n}, 0)) AS {n}_tokens" for n in _USAGE)}
        FROM (
            SELECT *, if(reply IS NULL, usage, said.usage) AS used
            FROM (SELECT *, from_json(reply, '{json.dumps(_REPLY)}') AS said FROM {_parsed("call", _CALL)})
        )""",
}
_READ_PLAN = f"""
    SELECT t.run_id, number AS trial, arm AS position, repeat, coalesce(r.case_hash, "case") AS case_hash,
           r.planned IS NOT NULL AND r.case_hash IS NULL AS withdrawn
    FROM {_parsed("trial", _TRIAL)} AS t
    LEFT JOIN revisions AS r ON r.planned = "case" AND r.run_id = t.run_id"""
_READ_SCORES = f"""
    SELECT run_id, trial, {", ".join(_SCORE_COLUMNS)}, {_spaced("tags")} AS tags, line AS score_line,
           coalesce(waiting, false) AS waiting, version AS scorer_version,
           mismatch_kind AS flag_kind, mismatch_strength AS flag_strength,
           coalesce(detail, '{{}}')::VARCHAR AS detail, if_dismissed
    FROM (SELECT * EXCLUDE (score), unnest(score) FROM {_parsed("scored", _SCORED)})"""
_INSERT_SCORES = "INSERT INTO scores SELECT run_id, trial, score_line, status, detail FROM fresh"
_INSERT_FLAGS = f"""
    INSERT INTO flags
    SELECT run_id, trial, score_line, verdict, mismatch_kind, mismatch_strength, reasoning_says, cause, tags,
           if(if_dismissed IS NULL, cause, if_dismissed.cause),
           if(if_dismissed IS NULL, tags, {_spaced("if_dismissed.tags")}), if_dismissed IS NULL
    FROM fresh WHERE mismatch"""
_LATEST = """(
    FROM given SEMI JOIN (SELECT run_id, max(score_line) AS score_line FROM given GROUP BY run_id, trial)
    USING (run_id, score_line)
) AS latest"""
_UPDATE_TRIALS = f"""
    UPDATE trials SET {", ".join(f"{column} = latest.{column}" for column in _OF_LATEST)} FROM {_LATEST}
    WHERE trials.run_id = latest.run_id AND trials.trial = latest.trial"""
_INSERT_TRIALS = f"""
    INSERT INTO trials BY NAME
    SELECT fresh.* EXCLUDE (position), arm, study, corpus, model, mode, risky,
           case_id, category, cluster, probe, difficulty, expected,
           coalesce(status, 'pending') AS status, latest.* EXCLUDE (run_id, trial, status)
    FROM fresh JOIN run_arms USING (run_id, position) JOIN cases USING (case_hash)
    LEFT JOIN {_LATEST} USING (run_id, trial)
    ORDER BY run_id, trial"""


def insert(db: duckdb.DuckDBPyConnection, table: str, rows: list[Json] | pa.Table) -> None:
    if len(rows):
        sql = _INSERTS.get(table, f"INSERT INTO {table} BY NAME SELECT * FROM fresh")
        _execute(db, sql, pa.Table.from_pylist(rows) if isinstance(rows, list) else rows)


def _execute(
    db: duckdb.DuckDBPyConnection, sql: str, fresh: pa.Table | None, given: pa.Table | None = None
) -> None:
    """DuckDB finds the two tables by their names here. Registered, they would be kept until the commit."""
    db.execute(sql)


def _select(db: duckdb.DuckDBPyConnection, sql: str, fresh: pa.Table) -> pa.Table:
    return db.sql(sql).to_arrow_table()


class Loader:
    """A trial waits here until its journal ends: to insert it whole is far cheaper than to update it."""

    def __init__(self, db: duckdb.DuckDBPyConnection, continued: Collection[str]) -> None:
        """`continued` are the runs that have rows in `trials` already."""
        self.kinds: set[str] = set()
        """Of the lines loaded, as a batch names them."""
        self._db, self._continued = db, pa.array([*continued], pa.string())
        db.execute(
            "CREATE OR REPLACE TEMP TABLE revisions (run_id VARCHAR, planned VARCHAR, case_hash VARCHAR)"
        )
        self._plan = _select(db, _READ_PLAN, RAW.empty_table())
        self._scores = _select(db, _READ_SCORES, RAW.empty_table()).drop_columns(_NOT_IN_TRIALS)

    def revise(self, run_id: str, revisions: Mapping[str, Case | None]) -> None:
        rows = [
            {"run_id": run_id, "planned": old, "case_hash": new and new.hash}
            for old, new in revisions.items()
        ]
        insert(self._db, "revisions", rows)

    def load(self, batches: Iterator[Batch]) -> None:
        """Each batch is read while DuckDB takes in the one before."""
        with ThreadPoolExecutor(1) as reader:
            coming = reader.submit(next, batches, None)
            while batch := coming.result():
                coming = reader.submit(next, batches, None)
                for kind, rows in (batch.rows | batch.raw).items():
                    self._take(kind, rows)
                if len(self._plan) + len(self._scores) > _MOST_WAITING:
                    self._settle(but=batch.unfinished)
        self._settle(but=None)

    def _take(self, kind: str, rows: list[Json] | pa.Table) -> None:
        self.kinds.add(kind)
        if kind == "trial":
            self._plan = pa.concat_tables([self._plan, _select(self._db, _READ_PLAN, rows)])
        elif kind == "scored":
            scores = _select(self._db, _READ_SCORES, rows)
            for sql in (_INSERT_SCORES, _INSERT_FLAGS):
                _execute(self._db, sql, scores)
            self._scores = pa.concat_tables([self._scores, scores.drop_columns(_NOT_IN_TRIALS)])
        else:
            insert(self._db, kind, rows)

    def _settle(self, but: str | None) -> None:
        plan, self._plan = _split(self._plan, but)
        scores, self._scores = _split(self._scores, but)
        if len(later := scores.filter(pc.is_in(scores["run_id"], self._continued))):
            _execute(self._db, _UPDATE_TRIALS, None, later)
        if len(plan):
            _execute(self._db, _INSERT_TRIALS, plan, scores)


def _split(rows: pa.Table, last_run: str | None) -> tuple[pa.Table, pa.Table]:
    """The rows of the other runs, and those of this one."""
    is_last = pc.is_in(rows["run_id"], pa.array([last_run], pa.string()))
    if pc.all(is_last).as_py():
        return rows[:0], rows
    return (rows.filter(pc.invert(is_last)), rows.filter(is_last)) if last_run else (rows, rows[:0])
