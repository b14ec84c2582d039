"""What can be set against what: an arm, or one run of it, and the comparisons that share its Holm family."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.compare import Comparison, Side, compare, compare_arms, compare_modes, with_holm
from bve_core.analysis.filters import Filters, run_names, runs_in_view
from bve_core.analysis.pairing import Pair, like_pairs, mode_pairs
from bve_core.analysis.tallies import tally_arms
from bve_core.records import Json
from bve_core.store.database import Database


@dataclass(frozen=True)
class Selection:
    comparison: Comparison
    family: list[Comparison]
    """Those that Holm ran over, the comparison among them; empty when it shares no case."""


def list_sides(db: Database, filters: Filters) -> list[Side]:
    """Each arm, then its single runs where it has several, and its reruns."""
    runs, names = _arm_runs(db, filters), run_names(db, filters.study)
    if not runs:
        return []
    # Arms are named as the other pages name them; those that only a rerun has are added.
    every_run = tuple(sorted({row["run_id"] for row in runs}))
    counted = {arm.id: arm for arm in list_arms(db, filters)}
    only_reruns = {row["arm"] for row in runs} - set(counted)
    arms = {arm.id: arm for arm in list_arms(db, filters.but(runs=every_run))} if only_reruns else {}
    sides = []
    for arm in (arms | counted).values():
        own = [row for row in runs if row["arm"] == arm.id]
        pooled = [row for row in own if filters.runs or not row["rerun"]]
        whole = Side.of(arm, filters)
        if pooled:
            sides.append(replace(whole, chosen=any(row["rerun"] for row in pooled)))
        sides += [
            Side(arm, whole.filters.but(runs=(row["run_id"],)), names[row["run_id"]], row["rerun"])
            for row in own
            if [row] != pooled
        ]
        # A selected rerun is there to be set against the original, even if the filters name only the rerun.
        if filters.runs and any(row["rerun"] for row in own):
            originals = _arm_runs(db, whole.filters.but(runs=()))
            sides += [
                Side(arm, whole.filters.but(runs=(row["run_id"],)), names[row["run_id"]])
                for row in originals
                if not row["rerun"] and row["run_id"] not in filters.runs
            ]
    return sides


def side_by_id(db: Database, filters: Filters, identifier: str) -> Side | None:
    """None where the filters leave it no trial. A run stays itself when they leave its arm no other."""
    sides = {side.id: side for side in list_sides(db, filters)}
    arm, _, run = identifier.partition(".")
    if identifier in sides or arm not in sides:
        return sides.get(identifier)
    for row in _arm_runs(db, filters):
        if (row["arm"], row["run_id"]) == (arm, run):
            name = run_names(db, filters.study)[run]
            return Side(sides[arm].arm, sides[arm].filters.but(runs=(run,)), name, row["rerun"])
    return None


def name_of_side(db: Database, identifier: str) -> str:
    """For a side that has no trial under the filters."""
    arm, _, run = identifier.partition(".")
    names = [f"{row['model']} · {row['mode']}" for row in db.rows("FROM arms WHERE arm = ?", [arm])]
    runs = [f" in run {row['name']}" for row in db.rows("SELECT name FROM runs WHERE run_id = ?", [run])]
    return "".join(names + runs) if names else "not among these results"


def default_sides(db: Database, filters: Filters) -> tuple[str, str] | None:
    """The ids of a selected rerun and its original, or of the modes with the smallest p, or of any two."""
    sides = list_sides(db, filters)
    reruns = [side for side in sides if side.chosen and len(side.filters.runs) == 1] if filters.runs else []
    for rerun in reruns:
        for original in sides:
            if original.arm.id == rerun.arm.id and not original.chosen:
                return original.id, rerun.id
    if family := compare_modes(db, filters):
        first = min(family, key=Comparison.interest)
        return first.a.id, first.b.id
    if len(sides) < 2:
        return None
    a, b = min(
        combinations(sides, 2), key=lambda pair: (pair[0].arm.corpus != pair[1].arm.corpus, bool(pair[0].run))
    )
    return a.id, b.id


def select_sides(db: Database, filters: Filters, a: Side, b: Side) -> Selection:
    """Two arms are adjusted with the pairs that ask the same question. A single run stands alone."""
    for pairs in () if a.run or b.run else _families(db, filters, a.arm, b.arm):
        ids = {(x.id, y.id) for x, y in pairs}
        if not ids & {(a.id, b.id), (b.id, a.id)}:
            continue
        turned = pairs if (a.id, b.id) in ids else [(y, x) for x, y in pairs]
        family = with_holm(compare_arms(db, filters, turned, tally_arms(db, filters)))
        for member in family:
            if (member.a.id, member.b.id) == (a.id, b.id):
                return Selection(member, family)
    comparison = compare_sides(db, filters, a, b)
    return Selection(comparison, with_holm([comparison]))


def compare_sides(db: Database, filters: Filters, a: Side, b: Side) -> Comparison:
    return compare(db, _apart(db, filters, a, b), _apart(db, filters, b, a))


def _families(db: Database, filters: Filters, a: ArmInfo, b: ArmInfo) -> Iterator[list[Pair]]:
    yield mode_pairs(db, filters, None, None)
    yield mode_pairs(db, filters, a.mode, b.mode)
    if len(alike := like_pairs(db, filters, a, b)) > 1:
        yield alike


def latest_reading(db: Database, run_id: str) -> str:
    """An import that was read again keeps its time, and is the same evidence."""
    sql = """SELECT DISTINCT new.run_id FROM replacements JOIN standing_runs AS new USING (run_id)
             JOIN runs AS old ON old.run_id = replaced_run
             WHERE replaced_run = ? AND new.created = old.created"""
    seen = {run_id}
    while (rows := db.rows(sql, [run_id])) and rows[0]["run_id"] not in seen:
        seen.add(run_id := rows[0]["run_id"])
    return run_id


def run_comparisons(db: Database, filters: Filters, baseline: str) -> list[Comparison]:
    """Each model and mode of the filtered runs against itself in the run `baseline`, before Holm."""
    names, runs = run_names(db, filters.study), _arm_runs(db, filters)
    later = [row for row in runs if row["run_id"] != baseline and (filters.runs or not row["rerun"])]
    if not later:
        return []
    after = filters.but(runs=tuple(sorted({row["run_id"] for row in later})))
    before = filters.but(runs=(baseline,))
    baseline_is_rerun = any(row["rerun"] for row in _arm_runs(db, before))
    arms = list_arms(db, filters.but(runs=(baseline, *after.runs)))
    old = {arm.id for arm in list_arms(db, before)}
    comparisons = []
    for arm in arms:
        own = [row for row in later if row["arm"] == arm.id]
        if arm.is_rule or not own:
            continue
        b = Side(
            arm,
            after.but(arms=(arm.id,), runs=tuple(row["run_id"] for row in own)),
            " + ".join(names[row["run_id"]] for row in own),
            any(row["rerun"] for row in own),
        )
        # A reworded prompt or another setting is a new arm, and is what a regression check is for.
        namesakes = [x for x in arms if (x.corpus, x.model, x.mode) == (arm.corpus, arm.model, arm.mode)]
        for earlier in [arm] if arm.id in old else [x for x in namesakes if x.id in old]:
            a = Side(earlier, before.but(arms=(earlier.id,)), names[baseline], baseline_is_rerun)
            comparisons.append(compare(db, a, b))
    return comparisons


def _apart(db: Database, filters: Filters, side: Side, other: Side) -> Side:
    """An arm that is set against one of its own runs gives that run up: no trial may be on both sides."""
    if side.run or not other.run or side.arm.id != other.arm.id:
        return side
    pooled = [
        r for r in _arm_runs(db, filters) if r["arm"] == side.arm.id and (filters.runs or not r["rerun"])
    ]
    rest = [row for row in pooled if row["run_id"] not in other.filters.runs]
    return replace(
        side,
        filters=side.filters.but(runs=tuple(row["run_id"] for row in rest) or ("",)),
        chosen=any(row["rerun"] for row in rest),
    )


def _arm_runs(db: Database, filters: Filters) -> list[Json]:
    """The runs of each arm, oldest first. Unless the filters name runs, reruns are among them."""
    archived = {row["run_id"] for row in db.rows("SELECT run_id FROM archived")}
    runs = filters.runs or ("", *(run for run in runs_in_view(db, filters) if run not in archived))
    where, parameters = filters.but(runs=runs).where()
    return db.rows(
        f"""SELECT arm, run_id, rerun FROM (SELECT DISTINCT arm, run_id FROM trials WHERE {where})
            JOIN runs USING (run_id) ORDER BY created, run_id, arm""",
        parameters,
    )
