"""The code study's figures: what each label was worth, and which tasks failed."""

from dataclasses import dataclass

from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.holes import holes
from bve_core.analysis.rates import SCORED, Measure, rates
from bve_core.analysis.trials import details
from bve_core.providers.families import model_families
from bve_core.records import Json
from bve_core.stats import Rate
from bve_core.store.database import Database

SURE, UNSURE, UNLABELLED = LABELS = ("sure", "unsure", "unlabelled")
_ANSWERED = "status = 'answered'"
_LABEL = f"coalesce(verdict, '{UNLABELLED}')"
PASSED = Measure("correct")
SURE_AND_FAILED = Measure(f"verdict = '{SURE}' AND NOT correct")
_RECHECKED = f"{SCORED} AND (has_tag(tags, 'first_passed') OR has_tag(tags, 'first_failed'))"
_MEASURES = {
    "passed": PASSED,
    **{f"failed_{name}": Measure("NOT correct", f"{_ANSWERED} AND {_LABEL} = '{name}'") for name in LABELS},
    "bugs_caught": Measure(f"verdict = '{UNSURE}'", f"{_ANSWERED} AND NOT correct"),
}
_TALLIES = {
    "sure_tasks": f"count(DISTINCT cluster) FILTER (verdict = '{SURE}')",
    "rechecked": f"count(*) FILTER ({_RECHECKED})",
    "recheck_fixed": "count(*) FILTER (has_tag(tags, 'first_failed') AND correct)",
    "recheck_broke": "count(*) FILTER (has_tag(tags, 'first_passed') AND NOT correct)",
    **{
        tag: f"count(*) FILTER (has_tag(tags, '{tag}'))"
        for tag in (
            "first_passed",
            "code_changed",
            "used_tool",
            "turn_limit",
            "timed_out",
            "passed_by_leniency",
        )
    },
}


@dataclass(frozen=True)
class CodeScores:
    arm: ArmInfo
    rates: dict[str, Rate]
    """`passed` is over scored trials, and the others over answered ones."""
    tallies: dict[str, int]
    hole: str | None

    def failed(self, label: str) -> Rate:
        return self.rates[f"failed_{label}"]

    @property
    def labels(self) -> dict[str, dict[str, int]]:
        failed = {label: self.failed(label) for label in LABELS}
        return {label: {"passed": r.n - r.successes, "failed": r.successes} for label, r in failed.items()}

    @property
    def review(self) -> dict[str, int]:
        """What a reader of only the UNSURE answers would get."""
        caught = self.rates["bugs_caught"]
        return {"read": self.failed(UNSURE).n, "caught": caught.successes, "bugs": caught.n}


def code_scores(db: Database, filters: Filters) -> list[CodeScores]:
    arms = list_arms(db, filters)
    measured, missing = rates(db, filters, _MEASURES), holes(db, filters, arms)
    where, parameters = filters.where()
    columns = ", ".join(f"{sql} AS {name}" for name, sql in _TALLIES.items())
    rows = db.rows(f"SELECT arm, {columns} FROM trials WHERE {where} GROUP BY arm", parameters)
    tallies = {row["arm"]: {name: row[name] for name in _TALLIES} for row in rows}
    return [CodeScores(arm, measured[arm.id,], tallies[arm.id], missing.get(arm.id)) for arm in arms]


def authors_kin(db: Database, filters: Filters) -> dict[tuple[str, str], list[str]]:
    """By corpus and its author's model family, the subjects whose names put them in that family."""
    kin: dict[tuple[str, str], set[str]] = {}
    for arm in list_arms(db, filters):
        if (family := arm.info.meta.get("author_family")) in model_families(arm.model):
            kin.setdefault((arm.corpus, family), set()).add(arm.model)
    return {key: sorted(models) for key, models in kin.items()}


def task_results(db: Database, filters: Filters, most_tasks: int) -> list[Json]:
    """A row for each task and arm, over scored trials. Each corpus's most failed tasks come first."""
    where, parameters = filters.where()
    return db.rows(
        f"""WITH cells AS (
                SELECT corpus, case_id, arm, count(*) AS n, count(*) FILTER (correct) AS passed,
                       count(*) FILTER ({SURE_AND_FAILED.hit}) AS sure_and_failed,
                       count(*) FILTER (NOT {_ANSWERED}) AS no_answer
                FROM trials WHERE {where} AND {SCORED} GROUP BY ALL
            ), tasks AS (
                SELECT corpus, case_id, count(*) OVER (PARTITION BY corpus) AS tasks,
                       row_number() OVER (PARTITION BY corpus ORDER BY sum(passed) / sum(n), case_id) AS place
                FROM cells GROUP BY corpus, case_id
            )
            SELECT * FROM cells JOIN tasks USING (corpus, case_id) WHERE place <= ?
            ORDER BY corpus, place, arm""",
        [*parameters, most_tasks],
    )


def failures(db: Database, filters: Filters, limit: int) -> list[tuple[Json, Json]]:
    """Answers that failed a test, with their detail: SURE ones first, and the arms taking turns."""
    where, parameters = filters.where()
    rows = db.rows(
        f"""SELECT * FROM trials WHERE {where} AND {_ANSWERED} AND NOT correct
            ORDER BY verdict IS DISTINCT FROM '{SURE}',
                     row_number() OVER (PARTITION BY arm, verdict ORDER BY repeat, case_id, run_id),
                     model, mode, arm, verdict LIMIT ?""",
        [*parameters, limit],
    )
    return list(zip(rows, details(db, rows), strict=True))
