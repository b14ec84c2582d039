"""Which trials a figure is about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from bve_core.analysis.changed_tables import unfollowed
from bve_core.analysis.old_scores import bring_up_to_date
from bve_core.errors import InputError
from bve_core.registry import DEFAULT_STUDY, OPINIONS, check_study
from bve_core.store.database import Database
from bve_core.store.memory import Scope

_COLUMNS = {
    "corpora": "corpus",
    "models": "model",
    "modes": "mode",
    "categories": "category",
    "difficulties": "difficulty",
    "runs": "run_id",
    "arms": "arm",
}
_MOST_OFFERED = 8
_RUNS_IN_VIEW = f"SELECT run_id FROM runs WHERE example = shows_examples(?) OR rerun OR study = '{OPINIONS}'"
_NOT_REPLACED = (
    "NOT EXISTS (FROM replaced_arms AS old(its_run, its_arm) WHERE its_run = run_id AND its_arm = arm)"
)


@dataclass(frozen=True)
class Filters:
    """An empty tuple keeps everything. Reruns, archived runs and withdrawn cases need `runs` to count."""

    study: str = DEFAULT_STUDY
    corpora: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    modes: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    difficulties: tuple[str, ...] = ()
    runs: tuple[str, ...] = ()
    arms: tuple[str, ...] = ()
    examples: bool = False
    """The shipped examples in place of the user's runs."""

    def but(self, **changes: Any) -> "Filters":
        return replace(self, **changes)

    def of_all_arms(self) -> "Filters":
        """For what is counted arm by arm: one remembered answer then serves every choice of arms."""
        return self.but(corpora=(), models=(), modes=(), arms=())

    def where(self) -> tuple[str, list[Any]]:
        """A condition on `trials`, and its parameters."""
        clauses, parameters = ["study = ?"], list[Any]()
        for field, column in _COLUMNS.items():
            if values := getattr(self, field):
                clauses.append(f"{column} IN ({', '.join('?' * len(values))})")
                parameters += values
        if not self.runs:
            in_view = f"example = shows_examples({self.examples})"
            clauses.append(f"run_id IN (SELECT run_id FROM standing_runs WHERE {in_view}) AND NOT withdrawn")
        # What an import replaced can be seen only in its own run, where nothing is pooled with it.
        if len(self.runs) != 1:
            clauses.append(_NOT_REPLACED)
        condition = " AND ".join(clauses)
        return condition, [Scope.of(self.study, condition, self.runs), *parameters]


def runs_in_view(db: Database, filters: Filters) -> list[str]:
    """The examples or the user's own, of every study. Reruns and archived runs are among them."""
    return [row["run_id"] for row in db.rows(f"{_RUNS_IN_VIEW} ORDER BY 1", [filters.examples])]


def has_both_views(db: Database) -> bool:
    return bool(db.rows("SELECT 1 FROM runs WHERE example AND NOT shows_examples(false) LIMIT 1"))


def is_of_examples(db: Database, trial: str, side: str) -> bool:
    """Whether only the examples have this trial or this side of a comparison."""
    sql = """SELECT bool_and(runs.example) AS only FROM run_arms JOIN runs USING (run_id)
             WHERE starts_with(?, run_id || ':') OR starts_with(?, arm)"""
    return bool(db.rows(sql, [trial, side])[0]["only"])


def choices(db: Database, filters: Filters) -> dict[str, list[str]]:
    """The values that each filter can take in this view."""
    [found] = db.rows(
        f"""SELECT list(DISTINCT corpus) AS corpora, list(DISTINCT model) AS models,
                   list(DISTINCT mode) AS modes, flatten(list(DISTINCT categories)) AS categories,
                   flatten(list(DISTINCT difficulties)) AS difficulties
            FROM arm_choices
            WHERE study = ? AND (run_id IN ({_RUNS_IN_VIEW}) OR list_contains(?::VARCHAR[], run_id))
              AND {_NOT_REPLACED}""",
        [filters.study, filters.examples, list(filters.runs)],
    )
    return {field: sorted(set(values or ())) for field, values in found.items()}


def run_names(db: Database, study: str) -> dict[str, str]:
    """Names by id, newest first."""
    sql = """
        SELECT run_id,
               name || CASE WHEN count(*) OVER (PARTITION BY name) > 1
                            THEN ' ' || run_id[:4] ELSE '' END AS name
        FROM runs WHERE study = ? ORDER BY created DESC"""
    return {row["run_id"]: row["name"] for row in db.rows(sql, [study])}


def describe(db: Database, filters: Filters) -> str:
    """The filters in words, for a chart that must stand alone."""
    names = run_names(db, filters.study)
    shown = {
        column: getattr(filters, field) for field, column in _COLUMNS.items() if field not in ("runs", "arms")
    }
    shown["run"] = tuple(names.get(run, run) for run in filters.runs)
    return "; ".join(f"{name}: {', '.join(values)}" for name, values in shown.items() if values) or "none"


def refusals(db: Database) -> list[str]:
    """Files in the results folder that could not be opened."""
    return [row["message"] for row in db.rows("SELECT message FROM refusals")]


def damage(db: Database) -> list[str]:
    """What the figures lack: damaged lines, and changes to a table that could not be followed."""
    lines = db.rows("SELECT text FROM notes WHERE kind = 'damage' LIMIT 20")
    return [*(row["text"] for row in lines), *unfollowed(db)]


def select(
    db: Database,
    study: str,
    corpora: Sequence[str] = (),
    models: Sequence[str] = (),
    modes: Sequence[str] = (),
    categories: Sequence[str] = (),
    runs: Sequence[str] = (),
    examples: bool = False,
    difficulties: Sequence[str] = (),
) -> Filters:
    """Filters for a script, with runs by name. No figure is given while a journal cannot be opened."""
    check_study(study)
    bring_up_to_date(db, examples=examples, runs=runs)
    if refused := refusals(db):
        raise InputError(f"{refused[0]} (To go on without the file, move it out of the results folder.)")
    stored = db.rows("SELECT run_id, name FROM runs WHERE study = ?", [study])
    run_ids = []
    for run in runs:
        found = [row["run_id"] for row in stored if run in row.values()]
        if not found:
            raise InputError(f"The {study} study has no run named {run!r}.")
        run_ids += found
    return Filters(
        study,
        tuple(corpora),
        tuple(models),
        tuple(modes),
        tuple(categories),
        tuple(difficulties),
        runs=tuple(run_ids),
        examples=examples,
    )


def unmatched(db: Database, filters: Filters) -> str | None:
    """Names a value that no trial has, or filters that none has together."""
    named = {field: getattr(filters, field) for field in _COLUMNS if field not in ("runs", "arms")}
    for field, values in named.items():
        for value in values:
            if value not in (known := choices(db, filters)[field]):
                nearest = get_close_matches(value, known, _MOST_OFFERED, cutoff=0)
                more = f" and {len(known) - len(nearest):,} more" * (len(known) > len(nearest))
                offer = f" It has {', '.join(nearest)}{more}." * bool(known)
                offer += " For the shipped examples, add --examples." * (
                    has_both_views(db) and not filters.examples
                )
                return f"The {filters.study} study has no {_COLUMNS[field]} named {value!r}.{offer}"
    where, parameters = filters.where()
    if any(named.values()) and not db.rows(f"SELECT 1 FROM trials WHERE {where} LIMIT 1", parameters):
        return f"No trial that counts matches all of the filters ({describe(db, filters)})."
    return None
