"""What a judge is shown of stored answers: what the offline reader was, and no more."""

import json
from collections.abc import Iterator
from dataclasses import replace

from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import SCORED_REPLY, STRONGEST_FIRST, trial_id
from bve_core.answers.sentences import sentence_start
from bve_core.mismatch.masking import rationale_to_read
from bve_core.records import Case, Json, Reply, Run
from bve_core.registry import OPINIONS
from bve_core.runner.judging import opinion_cases
from bve_core.store.database import Database
from bve_core.studies.tasks.assessment import task_to_read
from bve_core.studies.tasks.cases import kind_of
from bve_core.studies.tasks.mismatches.queries import HAS_REASONING
from bve_core.studies.tasks.scoring import read_trial

_LONGEST_THINKING = 6000


def cases_to_judge(db: Database, filters: Filters, judge: str, limit: int | None) -> tuple[list[Case], int]:
    """Of the first `limit` answers, strongest flags first: the texts to judge, and how many were before."""
    where, parameters = filters.where()
    rows = db.rows(
        f"""WITH chosen AS (
                SELECT run_id, trial, arm, case_id, case_hash, flag_strength, score_line FROM trials
                WHERE {where} AND {HAS_REASONING} ORDER BY {STRONGEST_FIRST} LIMIT ?
            )
            SELECT run_id, trial, position, shown, reply FROM chosen JOIN cases USING (case_hash, case_id)
            JOIN (SELECT run_id, arm, min(position) AS position FROM run_arms GROUP BY ALL)
                USING (run_id, arm)
            JOIN (
                SELECT run_id, trial, {SCORED_REPLY} AS reply FROM calls JOIN (
                    SELECT run_id, trial, detail FROM chosen JOIN scores USING (run_id, trial)
                    WHERE line = score_line
                ) USING (run_id, trial) GROUP BY ALL
            ) USING (run_id, trial)
            ORDER BY {STRONGEST_FIRST}""",
        [*parameters, limit],
    )
    # A judge is asked about a text once. Archiving its run lets it be asked again.
    before = db.rows(
        f"""SELECT case_id FROM trials SEMI JOIN standing_runs USING (run_id)
            WHERE study = '{OPINIONS}' AND model = ? AND status NOT IN ('failed', 'pending')""",
        [judge],
    )
    headers = db.rows("SELECT run_id, header FROM runs WHERE study = ?", [filters.study])
    runs = {run["run_id"]: Run.model_validate_json(run["header"]) for run in headers}
    cases = [case for row in rows for case in _texts(row, runs[row["run_id"]])]
    judged = {row["case_id"] for row in before}
    wanted = [case for case in cases if case.id not in judged]
    return wanted, len(cases) - len(wanted)


def _texts(row: Json, run: Run) -> Iterator[Case]:
    shown = json.loads(row["shown"])
    read = read_trial(
        Reply.model_validate_json(row["reply"]), shown, run.corpus, run.arms[row["position"]].mode
    )
    # The judge would answer in the reply's letters, which are not those of the trial's verdict.
    if read.letters:
        return iter(())
    rationale = rationale_to_read(read.answer, kind_of(shown, run.corpus))
    reasoning = replace(task_to_read(shown, run.corpus), rationale=rationale, checks=read.answer.checks)
    thinking = read.thinking or ""
    if (over := len(thinking) - _LONGEST_THINKING) > 0:
        thinking = thinking[sentence_start(thinking, over) :][-2 * _LONGEST_THINKING :]
    return opinion_cases(trial_id(row), reasoning, thinking)
