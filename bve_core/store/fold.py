"""Copying what is new in the journals into the database. Nothing is scored or run here."""

import hashlib
import json
from collections import defaultdict
from pathlib import Path

import duckdb
import pyarrow

from bve_core.records import Arm, Call, Case, Json, Run, Score, content_hash
from bve_core.store.journal import Journal, Line, Scored
from bve_core.store.jsonl import whole_lines
from bve_core.store.reader import reader_path, recall
from bve_core.store.results import Results

_CHUNK_BYTES = 8_000_000
_RUN_TABLES = ("runs", "run_arms", "trials", "scores", "calls", "notes")
_SCORE_COLUMNS = (*(name for name in Score.model_fields if name != "detail"), "waiting", "scorer_version")

_INSERTS = {
    "cases": "INSERT INTO cases BY NAME SELECT DISTINCT * FROM fresh ANTI JOIN cases USING (case_hash)",
    "prompts": """
        INSERT INTO prompts BY NAME
        SELECT DISTINCT * FROM fresh ANTI JOIN prompts USING (prompt_hash)""",
    "trials": """
        INSERT INTO trials BY NAME
        SELECT run_id, trial, repeat, arm, study, corpus, model, mode, risky,
               case_hash, case_id, category, cluster, probe, difficulty, expected
        FROM fresh JOIN run_arms USING (run_id, position) JOIN cases USING (case_hash) ORDER BY trial""",
    "calls": "INSERT INTO calls BY NAME SELECT * FROM fresh",
    "notes": "INSERT INTO notes BY NAME SELECT * FROM fresh",
    "scores": f"""
        INSERT INTO scores BY NAME SELECT run_id, trial, line, status, detail FROM fresh;
        UPDATE trials SET score_line = latest.line, {", ".join(f"{c} = latest.{c}" for c in _SCORE_COLUMNS)}
        FROM (SELECT * FROM fresh QUALIFY line = max(line) OVER (PARTITION BY trial)) AS latest
        WHERE trials.run_id = latest.run_id AND trials.trial = latest.trial""",
}


def arm_id(run: Run, arm: Arm) -> str:
    corpus = [run.corpus.study, run.corpus.name, sorted(run.corpus.labels.names), run.corpus.labels.risky]
    return content_hash([corpus, arm.model, arm.mode.hash, arm.prompt_recorded, run.settings.chosen()])[:12]


def fold(db: duckdb.DuckDBPyConnection, results: Results) -> None:
    journals, refusals = results.scan()
    paths = {journal.run.id: journal.path for journal in journals}
    progress = {}
    for run_id, path, offset, lines, fingerprint in db.sql(
        "SELECT run_id, path, folded_bytes, folded_lines, fingerprint FROM runs"
    ).fetchall():
        if paths.get(run_id) == Path(path) and _fingerprint(Path(path), offset) == fingerprint:
            progress[run_id] = (offset, lines)
        else:
            db.begin()
            for table in _RUN_TABLES:
                db.execute(f"DELETE FROM {table} WHERE run_id = ?", [run_id])
            db.commit()
    for journal in journals:
        if journal.run.id not in progress:
            _add_run(db, journal, example=results.is_example(journal))
        _fold_lines(db, journal, *progress.get(journal.run.id, (0, 0)))
    _fold_reader(db, results, refusals)


def _fingerprint(path: Path, offset: int) -> str:
    with path.open("rb") as file:
        file.seek(max(0, offset - 4096))
        return hashlib.sha256(file.read(min(offset, 4096))).hexdigest()[:16]


def _insert(db: duckdb.DuckDBPyConnection, table: str, rows: list[Json]) -> None:
    if rows:
        db.register("fresh", pyarrow.Table.from_pylist(rows))
        db.execute(_INSERTS.get(table, f"INSERT INTO {table} BY NAME SELECT * FROM fresh"))
        db.unregister("fresh")


def _add_run(db: duckdb.DuckDBPyConnection, journal: Journal, *, example: bool) -> None:
    run = journal.run
    shared: Json = {"run_id": run.id, "study": run.corpus.study, "corpus": run.corpus.name}
    row = run.model_dump(include={"name", "created", "planned", "rerun", "delivery", "obtained"}) | {
        "example": example,
        "header": run.model_dump_json(),
        "path": str(journal.path),
        "folded_bytes": 0,
        "folded_lines": 0,
        "fingerprint": _fingerprint(journal.path, 0),
    }
    arms = [
        shared
        | {
            "position": position,
            "arm": arm_id(run, arm),
            "model": arm.model,
            "mode": arm.mode.name,
            "mode_hash": arm.mode.hash,
            "settings": json.dumps(run.settings.chosen()),
            "prompt_recorded": arm.prompt_recorded,
            "labels": list(run.corpus.labels.names),
            "risky": run.corpus.labels.risky,
            "corpus_info": run.corpus.model_dump_json(),
        }
        for position, arm in enumerate(run.arms)
    ]
    db.begin()
    _insert(db, "runs", [shared | row])
    _insert(db, "run_arms", arms)
    db.commit()


def _fold_lines(db: duckdb.DuckDBPyConnection, journal: Journal, offset: int, number: int) -> None:
    rows: dict[str, list[Json]] = defaultdict(list)

    def commit(end: int) -> None:
        """The rows and the new offset go in together, so a crash neither loses nor doubles a line."""
        db.begin()
        for table in _INSERTS:
            _insert(db, table, rows.pop(table, []))
        db.execute(
            "UPDATE runs SET folded_bytes = ?, folded_lines = ?, fingerprint = ? WHERE run_id = ?",
            [end, number, _fingerprint(journal.path, end), journal.run.id],
        )
        db.commit()

    end = offset
    for end, raw in whole_lines(journal.path, offset):
        number += 1
        _collect(rows, journal.parse(raw), journal, number)
        if end - offset > _CHUNK_BYTES:
            commit(offset := end)
    if end > offset:
        commit(end)


def _collect(rows: dict[str, list[Json]], line: Line | None, journal: Journal, number: int) -> None:
    place = {"run_id": journal.run.id, "line": number}
    if line is None:
        text = f"{journal.path.name}, line {number}: the line is damaged and was left out."
        rows["notes"].append(place | {"noted_at": None, "kind": "damage", "text": text})
    elif trial := line.trial:
        row = {"trial": trial.number, "position": trial.arm, "case_hash": trial.case, "repeat": trial.repeat}
        rows["trials"].append(place | row)
    elif line.call:
        rows["calls"].append(place | _call_row(line.call))
    elif line.scored:
        rows["scores"].append(place | _score_row(line.scored))
    elif line.case:
        rows["cases"].append(_case_row(line.case))
    elif prompt := line.prompt:
        request = prompt.request.model_dump_json(exclude_defaults=True)
        rows["prompts"].append({"prompt_hash": prompt.hash, "request": request})
    elif note := line.note:
        rows["notes"].append(place | {"noted_at": note.at, "kind": note.kind, "text": note.text})


def _case_row(case: Case) -> Json:
    return case.model_dump(exclude={"id", "hash", "shown", "truth"}) | {
        "case_id": case.id,
        "case_hash": case.hash,
        "shown": json.dumps(case.shown, ensure_ascii=False),
        "truth": json.dumps(case.truth, ensure_ascii=False),
    }


def _call_row(call: Call) -> Json:
    reply = call.reply
    usage = reply.usage if reply else call.usage
    return call.model_dump(exclude={"at", "reply", "usage"}) | {
        "called_at": call.at,
        "finish": reply.finish if reply else None,
        "served_model": reply.served_model if reply else None,
        "input_tokens": usage.input if usage else None,
        "output_tokens": usage.output if usage else None,
        "cache_read_tokens": usage.cache_read if usage else None,
        "cache_write_tokens": usage.cache_write if usage else None,
        "reply": reply.model_dump_json(exclude_defaults=True) if reply else None,
    }


def _score_row(scored: Scored) -> Json:
    return scored.score.model_dump(exclude={"detail"}) | {
        "trial": scored.trial,
        "scorer_version": scored.version,
        "waiting": scored.waiting,
        "tags": f" {' '.join(scored.score.tags)} ",
        "detail": json.dumps(scored.score.detail, ensure_ascii=False),
    }


def _fold_reader(db: duckdb.DuckDBPyConnection, results: Results, refusals: list[str]) -> None:
    state = recall(results)
    damage = [
        f"{reader_path(results)}, line {number}: the line is damaged." for number in state.damaged_lines
    ]
    db.begin()
    db.execute("DELETE FROM reviews; DELETE FROM archived; DELETE FROM refusals")
    db.execute("DELETE FROM notes WHERE run_id IS NULL")
    _insert(db, "notes", [{"kind": "damage", "text": text} for text in damage])
    _insert(db, "reviews", [review.model_dump() for review in state.reviews.values()])
    _insert(db, "archived", [{"run_id": run_id} for run_id, archived in state.archived.items() if archived])
    _insert(db, "refusals", [{"message": message} for message in refusals])
    db.commit()
