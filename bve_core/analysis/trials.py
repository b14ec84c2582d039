"""Single trials: listing them a page at a time, and everything about one of them."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

from bve_core.analysis.filters import Filters
from bve_core.analysis.rates import SCORED
from bve_core.records import NO_VERDICT, SUBJECT, Exchange, Json, Mode, Reply, Request, Run
from bve_core.store.database import Database

PAGE_SIZE = 50
ABSTAINED = "(abstained)"
ADMITTED = "admitted"
SHOWN, HIDDEN = "shown", "hidden"
IS_RULE = "starts_with(model, 'rule/')"
SCORED_REPLY = f"""arg_max(reply, line)
    FILTER (role = '{SUBJECT}' AND step = coalesce(try_cast(detail ->> 'step' AS INTEGER), step))"""
"""Over a trial's calls, each with its score's `detail`: the reply that this names, or else the last."""
STRONGEST_FIRST = "-coalesce(flag_strength, -1), case_id, run_id, trial"


def narrows(condition: str | Callable[[str, Filters], tuple[str, list[Any]]], label: str) -> Any:
    """`condition` is SQL that takes the value, or makes SQL and its parameters of the value and filters."""
    make = condition if callable(condition) else lambda value, _: (condition, [value])
    return field(default=None, metadata={"condition": make, "label": label})


def _scored_by(side: str, filters: Filters) -> tuple[str, list[Any]]:
    """`side` is an arm, then its runs unless it has all that count, joined by dots."""
    arm, *runs = side.split(".")
    where, parameters = filters.but(arms=(arm,), runs=tuple(runs), corpora=(), models=(), modes=()).where()
    return f"case_hash IN (SELECT case_hash FROM trials WHERE {where} AND {SCORED})", parameters


@dataclass(frozen=True)
class TrialQuery:
    """Narrows a list of trials. The field names are also the Trials page's URL parameters."""

    order: ClassVar[str] = f"{IS_RULE}, corpus, case_id, model, mode, repeat, run_id, trial"
    """Like every order of a list, it ascends and holds no NULL, so that it serves as a key."""

    arm: str | None = narrows("arm = ?", "Arm")
    case: str | None = narrows("case_id = ?", "Case")
    outcome: str | None = narrows(
        "CASE correct WHEN true THEN 'right' WHEN false THEN 'wrong' END = ?", "Outcome"
    )
    status: str | None = narrows("status = ?", "Status")
    scored: str | None = narrows(f"if({SCORED}, 'yes', 'no') = ?", "Scored")
    shared_with: str | None = narrows(_scored_by, "Cases shared with")
    verdict: str | None = narrows(
        f"coalesce(verdict, if(correct IS NULL, NULL, '{NO_VERDICT}')) = ?", "Verdict"
    )
    expected: str | None = narrows("expected = ?", "Truth")
    probe: str | None = narrows(
        "list_contains([coalesce(probe, 'observable'), if(probe IS NULL, '', 'any')], ?)", "Probe"
    )
    mismatch: str | None = narrows(
        "list_contains([if(mismatch, 'yes', if(NOT mismatch, 'no', '')), mismatch_kind], ?)", "Mismatch"
    )
    flag: str | None = narrows(
        # The first test spares most rows the second.
        f"""(flag_kind IS NOT NULL OR contains(tags, '{ADMITTED}'))
            AND list_contains([if(flag_kind IS NULL, '', 'any'), flag_kind,
                               if(has_tag(tags, '{ADMITTED}'), '{ADMITTED}', '')], ?)""",
        "Flag, dismissed or not",
    )
    thinking: str | None = narrows("thinking_form = ?", "Thinking")
    says: str | None = narrows(
        f"coalesce(reasoning_says, if(mismatch IS NULL, NULL, '{ABSTAINED}')) = ?", "Reasoning says"
    )
    review: str | None = narrows("coalesce(review, 'unreviewed') = ?", "Review")
    cause: str | None = narrows("cause = ?", "Cause")
    tag: str | None = narrows("has_tag(tags, ?)", "Mark")
    confidence_from: str | None = narrows("confidence >= try_cast(? AS DOUBLE)", "Confidence from")
    confidence_below: str | None = narrows("confidence < try_cast(? AS DOUBLE)", "Confidence below")
    search: str | None = narrows(
        """EXISTS (SELECT 1 FROM scores AS s WHERE (s.run_id, s.line) = (trials.run_id, trials.score_line) AND
           contains(lower(concat_ws(chr(10), s.detail ->> 'rationale', s.detail ->> 'thinking',
                                    array_to_string(s.detail ->> '$.checks.*', chr(10)))), lower(?)))""",
        "Reasoning contains",
    )
    rules: str | None = narrows(f"(? <> '{HIDDEN}' OR NOT {IS_RULE})", "Rules")

    @classmethod
    def of(cls, parameters: Mapping[str, str]) -> Self:
        return cls(**{name: parameters.get(name) or None for name in cls.labels()})

    @classmethod
    def labels(cls) -> dict[str, str]:
        return {part.name: part.metadata["label"] for part in fields(cls)}

    def where(self, filters: Filters) -> tuple[str, list[Any]]:
        where, parameters = filters.where()
        for part in fields(self):
            if (value := getattr(self, part.name)) is not None:
                condition, values = part.metadata["condition"](value, filters)
                where, parameters = f"{where} AND {condition}", parameters + values
        return where, parameters


@dataclass(frozen=True)
class Attempt:
    call: Json
    """Its row of `calls`."""
    request: Request | None
    reply: Reply | None


@dataclass(frozen=True)
class TrialDetail:
    row: Json
    """Its row of `trials`."""
    run: Run
    shown: Json
    truth: Json
    detail: Json
    prompt_recorded: bool
    mode: Mode
    reply: Reply | None
    """The subject's that was scored."""

    @property
    def id(self) -> str:
        return trial_id(self.row)

    @property
    def tags(self) -> list[str]:
        return (self.row["tags"] or "").split()


def trial_id(row: Json) -> str:
    return f"{row['run_id']}:{row['trial']}"


def count_trials(db: Database, filters: Filters, query: TrialQuery) -> int:
    where, parameters = query.where(filters)
    return db.rows(f"SELECT count(*) AS n FROM trials WHERE {where}", parameters)[0]["n"]


def list_trials(db: Database, filters: Filters, query: TrialQuery, order: str | None = None) -> list[Json]:
    """The first sheet."""
    where, parameters = query.where(filters)
    sql = f"SELECT * FROM trials WHERE {where} ORDER BY {order or query.order} LIMIT {PAGE_SIZE}"
    return db.rows(sql, parameters)


def trial_choices(db: Database, filters: Filters, only: Sequence[str] = ()) -> dict[str, list[str]]:
    """The values that occur, for the narrowings that take one from a list."""
    columns = {
        "verdict": "verdict",
        "expected": "expected",
        "cause": "cause",
        "mismatch": "mismatch_kind",
        "flag": "flag_kind",
        "review": "review",
        "thinking": "thinking_form",
        "probe": "probe",
        "status": "status",
        "tag": "tags",
    }
    columns = {name: columns[name] for name in only} or columns
    where, parameters = filters.where()
    rows = db.rows(f"SELECT DISTINCT {', '.join(columns.values())} FROM trials WHERE {where}", parameters)
    found = {name: sorted({row[column] for row in rows} - {None}) for name, column in columns.items()}
    return found | {"tag": sorted({tag for tags in found.get("tag", ()) for tag in tags.split()})}


def _key(identifier: str) -> list[str | int]:
    run_id, _, number = identifier.rpartition(":")
    return [run_id, int(number) if number.isdecimal() and len(number) < 10 else -1]


def load_trial(db: Database, identifier: str) -> TrialDetail | None:
    key = _key(identifier)
    rows = db.rows("SELECT * FROM trials WHERE run_id = ? AND trial = ?", key)
    if not rows:
        return None
    row = rows[0]
    [texts] = db.rows(
        f"""SELECT shown, truth, (SELECT header FROM runs WHERE run_id = $1) AS header,
                  (SELECT detail FROM scores WHERE run_id = $1 AND trial = $2 AND line = $3) AS detail,
                  (SELECT min(position) FROM run_arms WHERE run_id = $1 AND arm = $4) AS position,
                  (SELECT {SCORED_REPLY} FROM calls LEFT JOIN (
                       SELECT detail FROM scores WHERE run_id = $1 AND trial = $2 AND line = $3
                   ) ON true WHERE run_id = $1 AND trial = $2) AS reply
           FROM cases WHERE case_hash = $5 LIMIT 1""",
        [*key, row["score_line"], row["arm"], row["case_hash"]],
    )
    shown, truth, detail = (json.loads(texts[name] or "{}") for name in ("shown", "truth", "detail"))
    run = Run.model_validate_json(texts["header"])
    arm, reply = run.arms[texts["position"]], texts["reply"] and Reply.model_validate_json(texts["reply"])
    return TrialDetail(row, run, shown, truth, detail, arm.prompt_recorded, arm.mode, reply)


def attempts(db: Database, trial: TrialDetail) -> list[Attempt]:
    calls = db.rows(
        "SELECT * FROM calls WHERE run_id = ? AND trial = ? ORDER BY line", [trial.run.id, trial.row["trial"]]
    )
    hashes = sorted({call["prompt_hash"] for call in calls} - {None})
    found = (
        db.rows(f"SELECT * FROM prompts WHERE prompt_hash IN ({', '.join('?' * len(hashes))})", hashes)
        if hashes
        else []
    )
    requests = {row["prompt_hash"]: Request.model_validate_json(row["request"]) for row in found}
    return [
        Attempt(
            call,
            requests.get(call["prompt_hash"]),
            Reply.model_validate_json(call["reply"]) if call["reply"] else None,
        )
        for call in calls
    ]


def exchanges_by_name(db: Database, trial: TrialDetail) -> dict[str, Exchange]:
    return {
        attempt.call["name"] or "": Exchange(
            role=attempt.call["role"], request=attempt.request, reply=attempt.reply
        )
        for attempt in attempts(db, trial)
        if attempt.reply
    }


def answers_to_case(db: Database, study: str, case_hash: str, limit: int = 200) -> list[Json]:
    """Trials of the case in any run that is not archived, each with its run's name. The arms take turns."""
    return db.rows(
        f"""SELECT trials.*, name AS run_name, rerun FROM trials JOIN runs USING (run_id)
            WHERE trials.study = ? AND case_hash = ? AND run_id NOT IN (SELECT run_id FROM archived)
              AND (run_id, arm) NOT IN (FROM replaced_arms)
            ORDER BY row_number() OVER (PARTITION BY arm, rerun ORDER BY created, repeat),
                     created DESC, trial LIMIT {int(limit)}""",
        [study, case_hash],
    )


def details(db: Database, rows: list[Json]) -> list[Json]:
    """The current score's detail for these rows of `trials`. Text is fetched only for the rows shown."""
    lines = sorted({int(row["score_line"]) for row in rows if row["score_line"]})
    runs = sorted({row["run_id"] for row in rows})
    sql = f"""SELECT run_id, line, detail FROM scores
              WHERE line IN ({", ".join(map(str, lines))}) AND run_id IN ({", ".join("?" * len(runs))})"""
    scores = db.rows(sql, runs) if lines else ()
    found = {(score["run_id"], score["line"]): score["detail"] for score in scores}
    return [json.loads(found.get((row["run_id"], row["score_line"]), "{}")) for row in rows]


def provenance(db: Database, filters: Filters) -> list[Json]:
    """The runs behind the filtered trials, and how each was obtained."""
    where, parameters = filters.where()
    return db.rows(
        f"""SELECT run_id, name, created, obtained, example, rerun, models, trials FROM runs JOIN (
                SELECT run_id, list_sort(list(DISTINCT model)) AS models, count(*) AS trials
                FROM trials WHERE {where} GROUP BY run_id
            ) USING (run_id) ORDER BY created""",
        parameters,
    )


def unreadable_replies(db: Database, filters: Filters, limit: int) -> list[Json]:
    """The `case_id`, `status`, `text` and `graded` of some, with the statuses taking turns."""
    where, parameters = filters.where()
    return db.rows(
        f"""SELECT case_id, status, (arg_max(reply, line) -> 'grade') IS NOT NULL AS graded,
                coalesce(arg_max(reply, line) ->> 'text', arg_max(reply, line) ->> 'stop_details', '') AS text
            FROM (
                SELECT run_id, trial, case_id, status FROM trials
                WHERE {where} AND status IN ('malformed', 'truncated')
                ORDER BY row_number() OVER (PARTITION BY status ORDER BY run_id, trial), status LIMIT ?
            ) JOIN calls USING (run_id, trial) WHERE role = ? GROUP BY run_id, trial, case_id, status
            ORDER BY run_id, trial""",
        [*parameters, limit, SUBJECT],
    )
