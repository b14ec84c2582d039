"""Nothing but the evidence tells the verdict or the type."""

import json
from collections import Counter, defaultdict

import pytest

from bve_core.studies.ab.vocabulary import TRAP_TYPES

FEATURES = {
    "title": lambda case: case.contract["title"].split()[0],
    "notes": lambda case: case.contract["notes"].split(".")[0],
    "domain": lambda case: case.contract["domain"],
    "id and order": lambda case: case.id[:6],
    "rows": lambda case: len(case.rows),
    "length": lambda case: (len(json.dumps(case.contract)) + len(case.text)) // 40,
    "difficulty": lambda case: case.truth["difficulty"],
}
TARGETS = {"verdict": lambda case: case.verdict, "type": lambda case: case.truth["trap"]}


def field_paths(value, prefix=""):
    if isinstance(value, dict):
        return {
            path for key in value for path in {f"{prefix}.{key}"} | field_paths(value[key], f"{prefix}.{key}")
        }
    return (
        {path for item in value for path in field_paths(item, prefix)} if isinstance(value, list) else set()
    )


def test_every_case_has_the_same_fields(standard_cases):
    assert len({frozenset(field_paths(case.contract)) for case in standard_cases}) == 1
    assert len({case.text.splitlines()[0] for case in standard_cases}) == 1


def test_no_constant_verdict_passes_52_percent(standard_cases):
    verdicts = Counter(case.verdict for case in standard_cases if not case.truth["probe"])
    assert max(verdicts.values()) / verdicts.total() < 0.52


def test_the_threshold_rule_stays_under_65_percent(standard_cases):
    def rule(case):
        wins = case.rows[0]["p_value"] < 0.05 and sum(case.gain(case.rows[0])) / 2 >= case.threshold
        guardrails = case.contract["guardrails"]
        safe = all(sum(case.gain(case.row(g["name"]), g)) / 2 >= -g["max_drop_relative"] for g in guardrails)
        return "ship" if wins and safe else "no_ship"

    observable = [case for case in standard_cases if not case.truth["probe"]]
    assert sum(rule(case) == case.verdict for case in observable) / len(observable) < 0.65


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("feature", FEATURES)
def test_surface_features_do_not_beat_the_majority(standard_cases, feature, target):
    read, label, correct = FEATURES[feature], TARGETS[target], 0
    folds = {
        case.id: int(min(case.id, case.truth["twin_of"] or case.id)[-4:], 16) % 5 for case in standard_cases
    }
    for fold in range(5):
        seen = defaultdict(Counter)
        for case in (case for case in standard_cases if folds[case.id] != fold):
            seen[read(case)][label(case)] += 1
        held_out = [case for case in standard_cases if folds[case.id] == fold and read(case) in seen]
        correct += sum(seen[read(case)].most_common(1)[0][0] == label(case) for case in held_out)
    majority = max(Counter(map(label, standard_cases)).values())
    assert (correct - majority) / len(standard_cases) < 0.03


def test_every_kind_of_row_turns_up_in_several_types_and_in_ship_cases(standard_cases):
    holders = defaultdict(list)
    for case in standard_cases:
        goal = case.contract["business_goal"]["name"]
        kinds = {row["metric"] for row in case.rows if row["sd"] is None}
        kinds |= {row["variant"][:5] for row in case.rows}
        optional = {
            "segments": case.segments,
            "periods": case.periods,
            "goal": goal != case.rows[0]["metric"],
        }
        for kind in kinds | {name for name, present in optional.items() if present}:
            holders[kind].append(case)
    del holders["day60_retention"]  # The empty row of a tempting probe.
    assert len(holders) == 14
    for cases in holders.values():
        assert len({case.truth["trap"] for case in cases if case.verdict == "ship"}) >= 4


def test_titles_and_notes_name_no_type(standard_cases):
    for case in standard_cases:
        text = f"{case.id} {case.contract['title']} {case.contract['notes']}".lower()
        assert not any(name.replace("_", " ") in text for name in TRAP_TYPES)
