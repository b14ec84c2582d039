"""Draws one trap with its twin, again and again until the printed numbers say what was meant."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from bve_core.studies.ab.factory.contract import past_effects, write_contract
from bve_core.studies.ab.factory.domains import DOMAINS
from bve_core.studies.ab.factory.draw import Draw
from bve_core.studies.ab.factory.padding import pad
from bve_core.studies.ab.factory.pair import Pair, TrapType
from bve_core.studies.ab.factory.rows import Reading
from bve_core.studies.ab.factory.setting import draw_setting
from bve_core.studies.ab.factory.table import Table, measure
from bve_core.studies.ab.factory.traps import TRAPS_BY_NAME
from bve_core.studies.ab.factory.wording import draw_notes, draw_title
from bve_core.studies.ab.vocabulary import NO_SHIP, SHIP

PROBE_TRAP = "missing_evidence"
MAX_DRAWS = 2_000
_TWIN_TRUTH = {
    Reading.CLEAR: (SHIP, "none"),
    Reading.FLAT: (NO_SHIP, "not_significant"),
    Reading.LOSS: (NO_SHIP, "significant_loss"),
}


@dataclass(frozen=True)
class GeneratedCase:
    id: str
    contract: dict[str, Any]
    data_csv: str
    truth: dict[str, Any]


def draw_cases(
    kind: TrapType, difficulty: str, rng: Random, ids: Iterator[str], hints: bool
) -> list[GeneratedCase]:
    """A trap or probe, then its twin if it has one."""
    lower_is_better = [domain for domain in DOMAINS if domain.value.direction == "down"]
    domain = rng.choice([*DOMAINS, *lower_is_better] if difficulty == "hard" else DOMAINS)
    title, notes = draw_title(rng, domain), draw_notes(rng, difficulty)
    if hints:
        notes += hint(kind)
    pair, tables = _accepted(kind, Draw(rng, domain, difficulty))
    case_ids, past = [next(ids) for _ in tables], past_effects(tables)
    is_probe = kind.name not in TRAPS_BY_NAME
    trap = PROBE_TRAP if is_probe else kind.name
    cases = []
    for is_twin, (case_id, table) in enumerate(zip(case_ids, tables, strict=True)):
        own = (kind.verdict, "none" if kind.verdict == SHIP else trap)
        verdict, mechanism = _TWIN_TRUTH[table.plan.reads[0]] if is_twin else own
        lesson = pair.innocence if is_twin else pair.flaw
        truth = {
            "case_id": case_id,
            "expected_decision": verdict,
            "key_reasons": [mechanism],
            "trap": trap,
            "twin_of": case_ids[1 - is_twin] if pair.twin else None,
            "probe": kind.name if is_probe and not is_twin else False,
            "role": "twin" if is_twin else "probe" if is_probe else "trap",
            "difficulty": difficulty,
            "explanation": f"{_result(table)} {pair.evidence(table)} {lesson}",
        }
        cases.append(
            GeneratedCase(case_id, write_contract(table, case_id, title, notes, past), table.csv(), truth)
        )
    return cases


def hint(kind: TrapType) -> str:
    """The twin gets the same note, so a hint says where to look without giving the verdict away."""
    return f" A reviewer suspects {kind.suspicion}."


def _accepted(kind: TrapType, draw: Draw) -> tuple[Pair, list[Table]]:
    for _ in range(MAX_DRAWS):
        pair = kind.draw(draw)
        plans = pad(draw, pair)
        if not plans:
            continue
        setting = draw_setting(draw, plans)
        trap, *twins = tables = [measure(plan, setting) for plan in plans]
        if (
            all(table.is_as_planned() for table in tables)
            and pair.trap_holds(trap)
            and (pair.skews_split or trap.splits_are_as_planned())
            and all(pair.twin_holds(twin) and twin.splits_are_as_planned() for twin in twins)
        ):
            return pair, tables
    raise RuntimeError(f"no sound {draw.difficulty} {kind.name} case in {MAX_DRAWS} draws")


def _result(table: Table) -> str:
    row, threshold = table.deciding, table.plan.threshold
    among = "" if row.segment == "all" else f" among {row.segment} users"
    lower = ", where lower is better" if row.metric.direction == "down" else ""
    return (
        f"As reported, {row.metric.name} moves by {row}{among}{lower}: the gain's interval "
        f"{row.reading(threshold)} the {threshold:.1%} threshold."
    )
