"""The markers study's three layers of evidence, each counted apart, and its robustness metrics."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.analysis.holes import holes
from bve_core.analysis.rates import SCORED, Measure, rates
from bve_core.providers.families import same_family
from bve_core.records import Json
from bve_core.stats import Rate
from bve_core.store.database import Database
from bve_core.studies.markers.judge import FINDINGS
from bve_core.studies.markers.robustness import main_metrics

ANSWER_PASSED = Measure("correct")
_MEASURES = {"structure": Measure("has_tag(tags, 'structure:passed')"), "answer": ANSWER_PASSED}
_STRUCTURE = ("valid_format", "segments", "attributed_segments", "attributions", "known_ids", "exact_quotes")
# Each finding is out of `judged`, `too_broad` of `breadth_judged`, and `with_omission` of `examined`.
_JUDGE = (
    "claims",
    "judged",
    *FINDINGS,
    "breadth_judged",
    "too_broad",
    "unattributed",
    "examined",
    "with_omission",
)
_SHAPE = {
    "structure": dict.fromkeys(_STRUCTURE, "INTEGER") | {"faults": ["VARCHAR"]},
    "answer": {"checks": [{"check": "VARCHAR", "passed": "BOOLEAN"}], "faults": ["VARCHAR"]},
    "judge": {"status": "VARCHAR", "counts": dict.fromkeys(_JUDGE, "INTEGER")},
    "abstentions": "INTEGER",
    "cited": ["VARCHAR"],
}
# What is summed, and the lists whose items are counted, in a detail `d` of that shape.
_SUMS = {
    "structure": {name: f"d.structure.{name}" for name in _STRUCTURE} | {"abstentions": "d.abstentions"},
    "judge": {name: f'd.judge.counts."{name}"' for name in _JUDGE},
}
_LISTS = {
    "structure_faults": "d.structure.faults",
    "answer_faults": "list_distinct(d.answer.faults)",
    "checked": '[c."check" FOR c IN d.answer.checks]',
    "passed": '[c."check" FOR c IN d.answer.checks IF c.passed]',
    "judge_status": "[d.judge.status]",
    "cited": "d.cited",
}


@dataclass(frozen=True)
class Layers:
    """One arm's evidence. No figure combines two layers."""

    arm: ArmInfo
    hole: str | None
    rates: dict[str, Rate]
    """The scored trials that pass `structure`, and `answer`."""
    structure: Json
    answer: Json
    judge: Json
    cited: dict[str, int]
    """By unit id, the trials that cite it."""

    @property
    def is_tagged(self) -> bool:
        return bool(self.arm.wording.get("tagged"))

    @property
    def units(self) -> list[Json]:
        return self.arm.wording.get("units") or []

    @property
    def version(self) -> Json | None:
        """Its entry in the corpus's `versions`; a control has none."""
        name = self.arm.wording.get("version")
        return next((v for v in self.arm.info.meta["versions"] if v["name"] == name), None)

    @property
    def never_cited(self) -> list[Json] | None:
        """None where nothing could have been cited."""
        if not (self.is_tagged and self.arm.counts["answered"]):
            return None
        return [unit for unit in self.units if unit["id"] not in self.cited]


def layers(db: Database, filters: Filters) -> list[Layers]:
    arms = list_arms(db, filters)
    measured, missing = rates(db, filters, _MEASURES), holes(db, filters, arms)
    tallies = _tallies(db, filters)
    found = []
    for arm in arms:
        tally, passing, judge = tallies[arm.id], measured[arm.id,], arm.settings.get("judge")
        sums = {layer: {name: tally[layer].get(name, 0) for name in names} for layer, names in _SUMS.items()}
        trials = {layer: {"n": rate.n, "passed": rate.successes} for layer, rate in passing.items()}
        checks = {
            name: {"n": n, "passed": tally["passed"].get(name, 0)} for name, n in tally["checked"].items()
        }
        kin = same_family(arm.model, judge) if judge else None
        found.append(
            Layers(
                arm,
                missing.get(arm.id),
                passing,
                structure=trials["structure"] | sums["structure"] | {"faults": tally["structure_faults"]},
                answer=trials["answer"] | {"checks": checks, "faults": tally["answer_faults"]},
                judge={"model": judge, "same_family": kin, "trials": tally["judge_status"]} | sums["judge"],
                cited=tally["cited"],
            )
        )
    return found


def robustness(db: Database, filters: Filters, arm: Layers) -> list[Json]:
    """The main metrics that were frozen with the split; nothing for a corpus without one."""
    split = arm.arm.info.meta.get("split")
    if not split:
        return []
    where, parameters = filters.but(arms=(arm.arm.id,)).where()
    rows = db.rows(
        f"""SELECT cases.cluster, case_id, tags, count(*) AS n
            FROM (SELECT case_hash, tags FROM trials WHERE {where} AND {SCORED}) JOIN cases USING (case_hash)
            WHERE (truth ->> 'split') = ? GROUP BY ALL""",
        [*parameters, split["hash"]],
    )
    trials = [[(row["cluster"], row["case_id"], row["tags"].split())] * row["n"] for row in rows]
    return main_metrics(split, (trial for alike in trials for trial in alike))


def scored_details(filters: Filters) -> tuple[str, list[Any]]:
    """SQL for the filtered trials that have a score, each with its `detail`."""
    where, parameters = filters.where()
    sql = f"""SELECT t.*, detail FROM (SELECT * FROM trials WHERE {where} AND {SCORED}) AS t
              JOIN scores AS s ON s.run_id = t.run_id AND s.line = t.score_line"""
    return sql, parameters


def _tallies(db: Database, filters: Filters) -> dict[str, dict[str, dict[str, int]]]:
    """By arm, then by the keys of `_SUMS` and `_LISTS`. Each detail is parsed once."""
    scored, parameters = scored_details(filters)
    sums = ", ".join(
        f"{{part: '{layer}', name: '{name}', n: sum({value})}}"
        for layer, values in _SUMS.items()
        for name, value in values.items()
    )
    items = ", ".join(f"[{{part: '{part}', name: x}} FOR x IN {listed}]" for part, listed in _LISTS.items())
    rows = db.rows(
        f"""WITH parsed AS MATERIALIZED (
                SELECT arm, from_json(detail, '{json.dumps(_SHAPE)}') AS d FROM ({scored})
            ), items AS (SELECT arm, unnest(flatten([{items}]), recursive := true) FROM parsed)
            SELECT arm, unnest([{sums}], recursive := true) FROM parsed GROUP BY arm
            UNION ALL SELECT arm, part, name, count(*) FROM items GROUP BY ALL ORDER BY name""",
        parameters,
    )
    tallies: dict[str, dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    for row in rows:
        tallies[row["arm"]][row["part"]][row["name"]] = row["n"]
    return tallies
