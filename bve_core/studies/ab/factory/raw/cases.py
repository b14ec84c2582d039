"""Draws one raw trap with its twin, again and again until each has one plain answer."""

from collections.abc import Sequence
from random import Random
from typing import Any

from bve_core.studies.ab.daily import COUNT_OF_USERS, write_days
from bve_core.studies.ab.factory.cases import MAX_DRAWS, GeneratedCase, hint
from bve_core.studies.ab.factory.domains import DOMAINS, Domain
from bve_core.studies.ab.factory.raw.design import DAYS, Design, draw_design
from bve_core.studies.ab.factory.raw.ruling import DEFINITIONS, OUTCOMES, Workings
from bve_core.studies.ab.factory.raw.sampling import draw_rows
from bve_core.studies.ab.factory.raw.stories import Recipe
from bve_core.studies.ab.factory.traps import TRAPS_BY_NAME
from bve_core.studies.ab.factory.wording import draw_notes, draw_title

RAW = "raw"
_DRAWS_OF_A_DESIGN = 6


def draw_raw_cases(recipe: Recipe, rng: Random, case_ids: Sequence[str], hints: bool) -> list[GeneratedCase]:
    """The trap, then its twin if there is an id for it."""
    domain = rng.choice(DOMAINS)
    title = draw_title(rng, domain)
    notes = draw_notes(rng, "hard") + (hint(TRAPS_BY_NAME[recipe.name]) if hints else "")
    cases = []
    for is_twin, (case_id, workings) in enumerate(
        zip(case_ids, _accepted(recipe, rng, domain), strict=False)
    ):
        mechanism = workings.mechanism()
        truth = {
            "case_id": case_id,
            "expected_decision": OUTCOMES[mechanism][0],
            "key_reasons": [mechanism],
            "trap": recipe.name,
            "twin_of": case_ids[1 - is_twin] if len(case_ids) == 2 else None,
            "probe": False,
            "role": "twin" if is_twin else "trap",
            "difficulty": RAW,
            "explanation": workings.explanation(),
        }
        contract = {"case_id": case_id, "title": title, **_terms(workings.design), "notes": notes}
        cases.append(GeneratedCase(case_id, contract, write_days(workings.rows), truth))
    return cases


def _accepted(recipe: Recipe, rng: Random, domain: Domain) -> list[Workings]:
    for _ in range(MAX_DRAWS):
        design = draw_design(rng, domain)
        pair: list[Workings] = []
        for story in (recipe.trap, recipe.twin):
            drawn = (Workings(design, draw_rows(rng, design, story)) for _ in range(_DRAWS_OF_A_DESIGN))
            found = next((workings for workings in drawn if workings.is_plainly(story.mechanism)), None)
            if not found:
                break
            pair.append(found)
        else:
            return pair
    raise RuntimeError(f"no sound raw {recipe.name} case in {MAX_DRAWS} draws")


def _terms(design: Design) -> dict[str, Any]:
    primary, side = design.domain.counted, design.domain.summed
    return {
        "domain": design.domain.name,
        "time": {"planned_days": DAYS},
        "population": {"planned_split": [split.model_dump() for split in design.splits]},
        "primary_metric": {"name": primary.name, "direction": primary.direction, "kind": COUNT_OF_USERS},
        "guardrails": [
            {
                "name": side.name,
                "direction": side.direction,
                "max_drop_relative": design.limit,
                "sd_over_mean": side.sd_over_mean,
            }
        ],
        "decision_framework": {
            "practical_threshold_relative": design.threshold,
            "definitions": list(DEFINITIONS),
        },
    }
