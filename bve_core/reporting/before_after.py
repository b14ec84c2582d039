"""What a rerun changed, case by case."""

from collections import Counter
from textwrap import shorten

from bve_core.analysis.before_after import ArmChange, CaseChange, before_and_after, tally
from bve_core.analysis.runs import RunInfo
from bve_core.analysis.trials import details, trial_id
from bve_core.records import Json
from bve_core.registry import report_for
from bve_core.reporting.blocks import UNDEFINED, Block, Figures, Table, Text, frame_of
from bve_core.reporting.runs import trials_link
from bve_core.store.database import Database

_ORDER = ("broken", "fixed", "same", None)
_ROWS_WITH_REASONING = 200
CAVEAT = (
    "A rerun enters no headline figure. Cases chosen because they went wrong tend to improve by chance "
    "alone, so to test a change, run it on the whole corpus."
)
_PROBES = " A probe lacks the evidence to decide it, and is right when it is answered honestly."


def headline(db: Database, rerun: RunInfo) -> str:
    """The whole rerun in a few words. A case counts once for each model and mode."""
    arms = before_and_after(db, rerun)
    changes = sum((arm.changes for arm in arms), Counter[str | None]())
    if changes.total() == changes[None]:
        return "no answer has an earlier one to compare with"
    return _changes(changes) + f", {changes[None]:,} not compared" * bool(changes[None])


def build(db: Database, rerun: RunInfo) -> list[Block]:
    wording, changes = report_for(rerun.run.corpus).wording, before_and_after(db, rerun)
    good = wording.right
    listed = sorted(
        ((arm, case) for arm in changes for case in arm.cases), key=lambda pair: _ORDER.index(pair[1].change)
    )
    single = [
        side[0]
        for _, case in listed[:_ROWS_WITH_REASONING]
        for side in (case.before, case.after)
        if len(side) == 1
    ]
    reasons = {trial_id(row): d.get("rationale") for row, d in zip(single, details(db, single), strict=True)}

    def score(trials: list[Json]) -> Figures:
        right, scored = tally(trials)
        return Figures(f"{right} of {scored} {good}" if scored else UNDEFINED, {good: right, "n": scored})

    def said(trials: list[Json]) -> str:
        answers = Counter(trial["verdict"] or trial["status"] for trial in trials)
        if len(trials) == 1:
            reason = reasons.get(trial_id(trials[0])) or ""
            return f"{next(iter(answers))}\n{shorten(reason[:400], 160, placeholder='…')}".strip()
        return ", ".join(f"{answer} ×{times}" for answer, times in answers.most_common()) or UNDEFINED

    rows = [
        {
            "Case": case.after[0]["case_id"],
            "Model and mode": f"{arm.after.model}\n{arm.after.mode}",
            "Truth": case.after[0]["expected"],
            "Before": score(case.before),
            "Answer before": said(case.before),
            "After": score(case.after),
            "Answer after": said(case.after),
            "Change": case.change,
            "Probe": "yes" if case.after[0]["probe"] else None,
        }
        for arm, case in listed
    ]
    table = Table(
        "before-after",
        "Before and after",
        frame_of(rows).dropna(axis="columns", how="all"),
        CAVEAT + _PROBES * any(row["Probe"] for row in rows),
        [trials_link(rerun, trial=trial_id(case.after[0])) for _, case in listed],
        scope=[*dict.fromkeys(filter(None, (arm.earlier for arm in changes))), rerun.filters],
    )
    return [Text("\n".join(_sentence(arm, good) for arm in changes), "finding"), table]


def _sentence(arm: ArmChange, good: str) -> str:
    def score(cases: list[CaseChange], side: str) -> str:
        return "{:,} of {:,}".format(*tally([trial for case in cases for trial in getattr(case, side)]))

    if not any(tally(case.after)[1] for case in arm.cases):
        return f"{arm.after.label}: no answer has been scored."
    if not arm.before or not arm.paired:
        return f"{arm.after.label}: {score(arm.cases, 'after')} {good}, with no earlier answer to compare."
    changes, before = arm.changes, arm.before
    other = "" if before.id == arm.after.id else f" Before is {_told_apart(arm)}."
    left_out = f" {changes[None]:,} lack a score on one side and are left out." if changes[None] else ""
    return (
        f"{arm.after.label}: {score(arm.paired, 'before')} {good} before, "
        f"{score(arm.paired, 'after')} after. "
        f"Cases: {_changes(changes)}.{left_out}{other}"
    )


def _changes(changes: Counter[str | None]) -> str:
    return f"{changes['fixed']:,} fixed, {changes['broken']:,} broken, {changes['same']:,} the same"


def _told_apart(arm: ArmChange) -> str:
    before, after = arm.before, arm.after
    assert before is not None
    remarks = {
        "with other settings": before.settings != after.settings,
        "whose prompt was not recorded": not before.prompt_recorded,
        "in another wording": before.prompt_recorded
        and before.mode == after.mode
        and before.mode_hash != after.mode_hash,
    }
    return ", ".join([f"{before.model} · {before.mode}", *(said for said, holds in remarks.items() if holds)])
