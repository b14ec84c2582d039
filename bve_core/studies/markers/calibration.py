"""The checker and three mindless ones, tried on the planted set."""

import json
from collections.abc import Callable

from bve_core.records import SUBJECT, Case, CorpusInfo, Exchange, Json, Mode, Reply, Request, Settings
from bve_core.studies.markers import planted
from bve_core.studies.markers.arms import DEFAULT_CONTROL, ArmSettings, Version, arms
from bve_core.studies.markers.fixtures import FixtureError
from bve_core.studies.markers.judge import Docket
from bve_core.studies.markers.planted import Specimen
from bve_core.studies.markers.structure import read_segments
from bve_core.studies.markers.study import MarkerStudy

SCOPE = "These counts describe the planted set only. They estimate no rate on real answers."
CHECKER = "checker"
BASELINES: dict[str, Callable[[Specimen], bool]] = {
    "always-attribute": lambda specimen: False,
    "never-attribute": lambda specimen: any(segment.get("attributions") for segment in specimen.segments),
    "reject-everything": lambda specimen: True,
}
"""Whether each rejects a specimen: the first believes every attribution, the second none."""


def reasons_to_reject(specimen: Specimen) -> list[str]:
    """By the path that a real trial takes: the map is placed, the arm built and the reply scored."""
    try:
        mode, reply = _trial(specimen)
    except FixtureError as error:
        return [f"map:{error.reason}"]
    case = Case.of("planted", {"task": planted.TASK}, truth={"checks": planted.CHECKS})
    exchanges = [Exchange(role=SUBJECT, request=None, reply=reply)]
    detail = (
        MarkerStudy()
        .score(case, CorpusInfo(name="planted", study="markers"), mode, Settings(), exchanges)
        .detail
    )
    return [f"{layer}:{fault}" for layer in ("structure", "answer") for fault in detail[layer]["faults"]]


def try_judge(ask: Callable[[Request], Reply]) -> list[Json]:
    """A judge's findings on the faults that pass the first two layers, and on their neighbours."""

    def finding(specimen: Specimen) -> str | None:
        mode, reply = _trial(specimen)
        arm = ArmSettings.model_validate(mode.settings)
        docket = Docket(read_segments(reply, arm), arm)
        return docket.findings(ask(docket.request(planted.TASK)), asked=True)["claims"][0]["finding"]

    return [
        {"fault": p.name, "expected": p.expected, "found": finding(p.faulty), "neighbour": finding(p.valid)}
        for p in planted.judge_plants()
    ]


def calibrate(checker: Callable[[Specimen], list[str]] = reasons_to_reject) -> Json:
    plants = planted.plants()
    rows: list[Json] = [
        {
            "fault": plant.name,
            "expected": plant.expected,
            "found": checker(plant.faulty),
            "neighbour_found": checker(plant.valid),
        }
        for plant in plants
    ]
    rejections = {CHECKER: [(bool(row["found"]), bool(row["neighbour_found"])) for row in rows]}
    for name, rejects in BASELINES.items():
        rejections[name] = [(rejects(plant.faulty), rejects(plant.valid)) for plant in plants]
    matrices = {name: _matrix(pairs) for name, pairs in rejections.items()}
    right = {name: matrix["faulty_rejected"] + matrix["valid_accepted"] for name, matrix in matrices.items()}
    for_the_reason = sum(row["found"] == [row["expected"]] for row in rows)
    baselines_lose = all(right[name] < right[CHECKER] for name in BASELINES)
    return {
        "scope": SCOPE,
        "planted": len(rows),
        "rejected_for_expected_reason": for_the_reason,
        "baselines_lose": baselines_lose,
        "passed": baselines_lose and for_the_reason == matrices[CHECKER]["valid_accepted"] == len(rows),
        "confusion": matrices,
        "faults": rows,
    }


def _matrix(pairs: list[tuple[bool, bool]]) -> dict[str, int]:
    faulty, valid = (sum(side) for side in zip(*pairs, strict=True))
    return {
        "faulty_rejected": faulty,
        "faulty_accepted": len(pairs) - faulty,
        "valid_rejected": valid,
        "valid_accepted": len(pairs) - valid,
    }


def _trial(specimen: Specimen) -> tuple[Mode, Reply]:
    versions = [
        Version.of("planted", specimen.source, specimen.unit_map, planted.PATH),
        Version.of("other", planted.OTHER_SOURCE, planted.map_of(planted.OTHER_SOURCE), planted.PATH),
    ]
    mode = next(mode for mode in arms(DEFAULT_CONTROL, versions) if mode.name == "tagged-planted")
    return mode, Reply(text=json.dumps({"segments": specimen.segments}))
