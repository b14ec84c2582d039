"""Which arms are set against which."""

from collections.abc import Sequence
from itertools import combinations, permutations

from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.records import Json, Mode
from bve_core.registry import procedure_for
from bve_core.store.database import Database
from bve_core.study import Pairing

Pair = tuple[ArmInfo, ArmInfo]


def mode_pairs(db: Database, filters: Filters, a: str | None, b: str | None) -> list[Pair]:
    """Arms that differ in nothing but the mode.

    A corpus gives the pairs that its study was built for, or else the usual ones, and its plain mode against
    each mode that those leave out.
    """
    designed, others = (
        [(x, y) for x, y in found if a in (None, x.mode) and b in (None, y.mode)]
        for found in candidate_pairs(db, filters)
    )
    pairs = []
    for corpus in sorted({first.corpus for first, _ in designed + others}):
        own = [pair for pair in designed if pair[0].corpus == corpus]
        paired = {arm.id for pair in own for arm in pair}
        pairs += own
        within = [(x, y) for x, y in others if x.corpus == corpus and y.id not in paired]
        if within and "designed" not in map(_pairing, own):
            baseline = _baseline_mode(db, corpus, [first for first, _ in within])
            pairs += [pair for pair in within if pair[0].mode == baseline]
    return pairs


def model_pairs(db: Database, filters: Filters) -> list[Pair]:
    """Every two models that share a corpus and a mode, the one that was run first on the left."""
    arms = [arm for arm in list_arms(db, filters) if not arm.is_rule]
    models = {arm.id: arm.model for arm in arms}
    runs = db.rows("SELECT arm FROM run_arms JOIN runs USING (run_id) ORDER BY created, position")
    order = [models[row["arm"]] for row in runs if row["arm"] in models]
    arms.sort(key=lambda arm: (arm.corpus, arm.mode, order.index(arm.model)))
    return [
        (x, y)
        for x, y in combinations(arms, 2)
        if (x.corpus, x.mode) == (y.corpus, y.mode) and x.model != y.model
    ]


def like_pairs(db: Database, filters: Filters, a: ArmInfo, b: ArmInfo) -> list[Pair]:
    """The same two models on every corpus: in each mode if `a` and `b` share theirs, else in their own."""
    arms = list_arms(db, filters)

    def is_like(x: ArmInfo, y: ArmInfo) -> bool:
        modes = x.mode == y.mode if a.mode == b.mode else (x.mode, y.mode) == (a.mode, b.mode)
        return modes and x.corpus == y.corpus

    firsts, seconds = ([x for x in arms if (x.model, x.variant) == (y.model, y.variant)] for y in (a, b))
    return [(x, y) for x in firsts for y in seconds if is_like(x, y) and x.id != y.id]


def candidate_pairs(db: Database, filters: Filters) -> tuple[list[Pair], list[Pair]]:
    """The pairs that the study was built for, and the other fair ones."""
    arms = [arm for arm in list_arms(db, filters) if not arm.is_rule]
    possible = [
        (x, y)
        for x, y in permutations(arms, 2)
        if conditions(x) == conditions(y) and x.mode != y.mode and _matches_prompt_record(x, y, arms)
    ]
    kinds = [(_pairing(pair), pair) for pair in possible]
    designed = [pair for kind, pair in kinds if kind in ("designed", "usual")]
    return designed, [pair for kind, pair in kinds if kind == "other"]


def _pairing(pair: Pair) -> Pairing | None:
    first, second = (Mode(name=arm.mode, settings=arm.wording) for arm in pair)
    return procedure_for(pair[0].info).pairing(first, second)


def conditions(arm: ArmInfo) -> tuple[object, ...]:
    return arm.corpus, arm.model, arm.server, asked_with(arm)


def asked_with(arm: ArmInfo) -> Json:
    """Its settings but the judge, which reads a reply afterwards, and which a clean arm never meets."""
    return {name: value for name, value in arm.settings.items() if name != "judge"}


def _baseline_mode(db: Database, corpus: str, arms: Sequence[ArmInfo]) -> str:
    present = [arm.mode for arm in arms]
    first_run = db.rows(
        "SELECT mode FROM run_arms JOIN runs USING (run_id) WHERE runs.corpus = ? ORDER BY created, position",
        [corpus],
    )
    return next(
        mode
        for mode in (*procedure_for(arms[0].info).plain_modes, *(row["mode"] for row in first_run))
        if mode in present
    )


def _matches_prompt_record(first: ArmInfo, second: ArmInfo, arms: Sequence[ArmInfo]) -> bool:
    """A recorded prompt is set against an unrecorded one only when neither has a partner of its own kind."""
    alike = [arm for arm in arms if conditions(arm) == conditions(first)]
    kinds = {(arm.mode, arm.prompt_recorded) for arm in alike}
    has_partner = {(first.mode, second.prompt_recorded), (second.mode, first.prompt_recorded)} & kinds
    return first.prompt_recorded == second.prompt_recorded or not has_partner
