import hashlib
import os
import subprocess
import sys
from collections import Counter

import pytest

from bve_core.errors import InputError
from bve_core.studies.ab.factory import BUILT_IN, generate
from bve_core.studies.ab.vocabulary import MECHANISMS, TRAP_TYPES


@pytest.mark.parametrize("types", [None, ["srm"], ["missing_evidence"], ["bots", "missing_evidence"]])
@pytest.mark.parametrize("count", [1, 2, 3, 4, 7, 8, 13, 20, 21])
def test_any_count_is_exact_and_twins_are_mutual(count, types):
    truths = {case.id: case.truth for case in generate(count, 3, types=types)}
    assert len(truths) == count
    for case_id, truth in truths.items():
        if truth["probe"] == "soft":
            assert truth["twin_of"] is None
        else:
            assert truths[truth["twin_of"]]["twin_of"] == case_id != truth["twin_of"]


@pytest.mark.slow
def test_the_same_seed_gives_the_same_bytes_in_another_process():
    script = (
        "import hashlib; from bve_core.studies.ab.factory import generate; "
        "print(hashlib.sha256(repr(generate(100, 5)).encode()).hexdigest())"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "123"}
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)
    assert output.stdout.strip() == hashlib.sha256(repr(generate(100, 5)).encode()).hexdigest()


def test_other_seeds_share_no_case():
    tables = [case.data_csv for seed in (1, -1, 2) for case in generate(4, seed, types=["underpowered"])]
    assert len(set(tables)) == 12


def test_hints_change_only_the_notes():
    for plain, hinted in zip(generate(100, 4), generate(100, 4, hints=True), strict=True):
        assert hinted.contract["notes"].startswith(plain.contract["notes"] + " A reviewer suspects")
        assert {**hinted.contract, "notes": ""} == {**plain.contract, "notes": ""}
        assert (hinted.id, hinted.data_csv, hinted.truth) == (plain.id, plain.data_csv, plain.truth)


def test_types_and_difficulty_can_be_chosen():
    cases = generate(12, 1, types=["twyman", "srm", "srm"], difficulty="hard")
    assert Counter((case.truth["trap"], case.truth["difficulty"]) for case in cases) == {
        ("srm", "hard"): 6,
        ("twyman", "hard"): 6,
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": 0}, "between 1 and 200,000"),
        ({"count": 200_001}, "between 1 and 200,000"),
        ({"count": 2, "types": ["srm", "smr"]}, "unknown trap type 'smr'"),
        ({"count": 2, "types": []}, "no trap type"),
        ({"count": 2, "difficulty": "brutal"}, "unknown difficulty 'brutal'"),
    ],
)
def test_bad_requests_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        generate(seed=1, **arguments)


def test_quick_covers_every_type():
    cases = BUILT_IN["quick"]()
    assert len(cases) == 100
    assert {case.truth["trap"] for case in cases} == {*TRAP_TYPES, "missing_evidence"}


@pytest.mark.slow
def test_standard_is_balanced(standard_cases):
    truths = [case.truth for case in standard_cases]
    traps = Counter((truth["trap"], truth["difficulty"]) for truth in truths if truth["role"] == "trap")
    probes = Counter(truth["probe"] for truth in truths)
    assert len(truths) >= 1000
    assert len(traps) == 33 * 3 and set(traps.values()) == {4}
    assert probes["soft"] == probes["tempting"] == pytest.approx(0.075 * len(truths), abs=1)
    assert {case.mechanism for case in standard_cases} == set(MECHANISMS) - {"clean_uplift"}
    assert len({case.contract["domain"] for case in standard_cases}) >= 5
    assert {case.contract["primary_metric"]["direction"] for case in standard_cases} == {"up", "down"}
