"""A rerun beside the answers that came before it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.runs import RunInfo
from bve_core.modes import composed_part
from bve_core.records import UNSCORED, Json
from bve_core.runner.origin import ORIGIN
from bve_core.store.database import Database


@dataclass(frozen=True)
class CaseChange:
    before: list[Json]
    """Rows of `trials`, as is `after`."""
    after: list[Json]

    @property
    def change(self) -> str | None:
        """`fixed`, `broken` or `same`, by the mean over repeats. None unless both sides are scored."""
        (right_before, before), (right_after, after) = tally(self.before), tally(self.after)
        if not before or not after:
            return None
        gain = right_after * before - right_before * after
        return "fixed" if gain > 0 else "broken" if gain < 0 else "same"


@dataclass(frozen=True)
class ArmChange:
    before: ArmInfo | None
    after: ArmInfo
    cases: list[CaseChange]

    @property
    def earlier(self) -> Filters | None:
        """The runs and the arm that gave the earlier answers."""
        runs = tuple(sorted({trial["run_id"] for case in self.cases for trial in case.before}))
        return (
            Filters(self.before.info.study, runs=runs, arms=(self.before.id,))
            if self.before and runs
            else None
        )

    @property
    def paired(self) -> list[CaseChange]:
        return [case for case in self.cases if case.change]

    @property
    def changes(self) -> Counter[str | None]:
        return Counter(case.change for case in self.cases)


def tally(trials: Sequence[Json]) -> tuple[int, int]:
    """How many are right, of how many scored."""
    scored = [trial for trial in trials if trial["status"] not in UNSCORED and trial["correct"] is not None]
    return sum(trial["correct"] for trial in scored), len(scored)


def before_and_after(db: Database, rerun: RunInfo) -> list[ArmChange]:
    """Each arm is set against its own earlier answers, or failing that against the arm most like it."""
    run, origin = rerun.run, _origin(rerun)
    earlier_runs = db.rows(
        """SELECT run_id FROM runs WHERE study = $1 AND corpus = $2 AND run_id <> $3 AND (
               list_contains($4, run_id)
               OR created <= $5 AND run_id IN (SELECT run_id FROM standing_runs)
                  AND example = EXISTS (SELECT 1 FROM runs WHERE example AND list_contains($4, run_id)))""",
        [run.corpus.study, run.corpus.name, run.id, ["", *origin["runs"]], run.created],
    )
    earlier = Filters(run.corpus.study, runs=("", *(row["run_id"] for row in earlier_runs)))
    where, parameters = earlier.where()
    before = _by_arm_and_case(
        db,
        f"{where} AND correct IS NOT NULL AND case_hash IN (SELECT case_hash FROM trials WHERE run_id = ?)",
        [*parameters, run.id],
    )
    after = _by_arm_and_case(db, "run_id = ?", [run.id])
    candidates = [arm for arm in list_arms(db, earlier) if arm.id in before]
    changes = []
    for arm in list_arms(db, rerun.filters):
        original = max(
            candidates,
            key=lambda other: (
                other.id == arm.id,
                other.model == arm.model,
                other.server == arm.server,
                other.model == arm.model and other.mode == arm.mode,
                other.id in origin["arms"],
                other.is_rule == arm.is_rule,
                other.mode == arm.mode,
                composed_part(other.wording) == composed_part(arm.wording),
                other.settings == arm.settings,
            ),
            default=None,
        )
        had = before[original.id] if original else {}
        cases = [CaseChange(had.get(case, []), trials) for case, trials in after[arm.id].items()]
        changes.append(ArmChange(original, arm, cases))
    return changes


def _origin(rerun: RunInfo) -> dict[str, list[str]]:
    notes = (line.note for line in islice(rerun.journal.lines(), 2) if line.note)
    data = next((note.data for note in notes if note.kind == ORIGIN), {})
    return {
        name: list(map(str, listed)) if isinstance(listed := data.get(name), list) else []
        for name in ("runs", "arms")
    }


def _by_arm_and_case(db: Database, where: str, parameters: list[object]) -> dict[str, dict[str, list[Json]]]:
    rows = db.rows(
        f"""SELECT run_id, trial, arm, case_hash, case_id, expected, status, verdict, correct,
                   probe, score_line
            FROM trials WHERE {where} ORDER BY case_id, run_id, trial""",
        parameters,
    )
    grouped: dict[str, dict[str, list[Json]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        grouped[row["arm"]][row["case_hash"]].append(row)
    return grouped
