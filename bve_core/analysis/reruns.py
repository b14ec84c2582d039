"""The cases that a rerun can be about, and what their first answers were obtained with."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bve_core.analysis.compare import Side, paired_cases
from bve_core.analysis.filters import Filters
from bve_core.analysis.pairing import mode_pairs
from bve_core.analysis.trials import TrialQuery
from bve_core.errors import InputError
from bve_core.records import Case, CorpusInfo, Run
from bve_core.runner.origin import Source
from bve_core.store.cases import AMONG
from bve_core.store.database import Database


@dataclass(frozen=True)
class Selection:
    """Trials, whose cases are the ones to ask again."""

    filters: Filters
    query: TrialQuery = TrialQuery()  # noqa: RUF009
    cases: tuple[str, ...] | None = None
    """Only these, by hash."""

    def where(self) -> tuple[str, list[Any]]:
        where, parameters = self.query.where(self.filters)
        where += " AND NOT withdrawn"
        if self.cases is None:
            return where, parameters
        return f"{where} AND {AMONG}", [*parameters, " ".join(self.cases)]


def sources(db: Database, selection: Selection) -> list[Source]:
    """The one with the most trials of models comes first."""
    where, parameters = selection.where()
    rows = db.rows(
        f"""SELECT header, position, arm, n
            FROM (SELECT run_id, arm, count(*) AS n FROM trials WHERE {where} GROUP BY ALL)
            JOIN run_arms USING (run_id, arm) JOIN runs USING (run_id) ORDER BY created DESC, position""",
        parameters,
    )
    groups = defaultdict(list)
    runs = {header: Run.model_validate_json(header) for header in {row["header"] for row in rows}}
    for row in rows:
        run = runs[row["header"]]
        key = (run.corpus.name, run.corpus.labels.model_dump_json(), json.dumps(run.settings.chosen()))
        groups[key].append((run, run.arms[row["position"]], row["arm"], row["n"]))
    ranked = sorted(
        groups.values(), key=lambda group: -sum(n for _, arm, _, n in group if "rule/" not in arm.model)
    )
    return [
        Source(
            corpus=group[0][0].corpus,
            settings=group[0][0].settings,
            runs=tuple({run.id: run for run, *_ in group}.values()),
            arms=tuple(dict.fromkeys(arm_id for _, _, arm_id, _ in group)),
            models=tuple(dict.fromkeys(arm.model for _, arm, *_ in group)),
            modes=tuple({arm.mode.hash: arm.mode for _, arm, *_ in group}.values()),
        )
        for group in ranked
    ]


def count_cases(db: Database, selection: Selection, source: Source) -> int:
    where, parameters = selection.where()
    sql = f"SELECT count(DISTINCT case_hash) AS n FROM trials WHERE {where} AND list_contains(?, arm)"
    return db.rows(sql, [*parameters, list(source.arms)])[0]["n"]


def case_hashes(db: Database, selection: Selection, source: Source, limit: int) -> list[str]:
    """In the order of their hashes, so that the first few are a sample that no outcome has influenced."""
    where, parameters = selection.where()
    rows = db.rows(
        f"""SELECT DISTINCT case_hash FROM trials WHERE {where} AND list_contains(?, arm)
            ORDER BY case_hash LIMIT {int(limit)}""",
        [*parameters, list(source.arms)],
    )
    return [row["case_hash"] for row in rows]


def broken_cases(db: Database, filters: Filters) -> Selection:
    """Cases that some model does worse on in another mode than in the plain one, with those arms."""
    cases: set[str] = set()
    arms: set[str] = set()
    for a, b in mode_pairs(db, filters, None, None):
        paired, parameters = paired_cases(Side.of(a, filters).filters, Side.of(b, filters).filters)
        if rows := db.rows(f"SELECT case_hash FROM ({paired}) WHERE b < a", parameters):
            cases |= {row["case_hash"] for row in rows}
            arms |= {a.id, b.id}
    return Selection(filters.but(arms=tuple(sorted(arms))), cases=tuple(sorted(cases)))


def used_models(db: Database) -> list[str]:
    """The models and judges of earlier runs, in any study."""
    sql = "SELECT model FROM run_arms UNION SELECT settings ->> 'judge' FROM run_arms ORDER BY 1"
    return [row["model"] for row in db.rows(sql) if row["model"]]


def directly_used_models(db: Database) -> list[str]:
    """The models and judges that earlier runs called at their provider's own address."""
    rows = db.rows("SELECT header FROM runs WHERE delivery <> 'import' AND NOT example")
    runs = [Run.model_validate_json(row["header"]) for row in rows]
    return sorted({model for run in runs for model in run.called_models if run.server_of(model) is None})


def used_modes(db: Database, corpus: CorpusInfo) -> list[str]:
    sql = "SELECT DISTINCT mode FROM run_arms WHERE study = ? AND corpus = ?"
    return [row["mode"] for row in db.rows(sql, [corpus.study, corpus.name])]


def check_can_be_scored(db: Database, source: Source, cases: Sequence[Case]) -> None:
    """Equality with an expected answer cannot stand in for another tool's rubric or assertions."""
    imports = [run.id for run in source.runs if run.delivery == "import"]
    sql = f"""SELECT case_id FROM trials JOIN calls USING (run_id, trial)
              WHERE list_contains(?, run_id) AND {AMONG} AND (reply -> 'grade') IS NOT NULL
                AND (expected IS NULL OR (reply ->> '$.grade.judged') = 'true') LIMIT 1"""
    for row in db.rows(sql, [imports, " ".join(case.hash for case in cases)]) if imports else ():
        raise InputError(
            f"Another tool graded {row['case_id']} by a judge or by assertions, so a new reply cannot be "
            "scored here. Run that tool again, and import its log."
        )
