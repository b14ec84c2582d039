import json

import pytest
from pytest import approx

from bve_core.store.database import Database

pytestmark = pytest.mark.slow


def test_imported_answers_get_the_original_scorers_figures(bve, shared):
    for name in ("basic", "traps"):
        bve("import", shared / "answers" / f"{name}.jsonl", "--cases", shared / "corpus" / name)
    ours = {(row["corpus"], row["model"], row["mode"]): row for row in bve("report", "--json").json()}
    expected = json.loads((shared / "answers" / "expected.json").read_text())
    assert len(ours) == len(expected)
    for theirs in expected:
        row = ours[theirs["corpus"], theirs["model"], theirs["mode"]]
        assert {key: row["observable"][key] for key in theirs["observable"]} == theirs["observable"]
        assert row["probe"] == approx(theirs["probe"], abs=1e-4)
        assert row["rates"]["mechanism_recall"]["value"] is None, "the prompt was not recorded"


def test_the_rules_run_on_every_public_case(bve, shared):
    for name in ("basic", "traps"):
        bve(
            "run",
            "--cases",
            shared / "corpus" / name,
            "--model",
            "rule/threshold",
            "--model",
            "rule/never-ship",
            "--mode",
            "free",
        )
    basic, traps = bve("report", "--json", "--model", "rule/threshold").json()
    assert basic["answered"] + traps["answered"] == 760
    assert basic["observable"]["anti_ship_correct"] == 85
    assert (basic["mismatches"], basic["probe"]["mean_confidence"]) == (None, None)
    never = bve("report", "--json", "--model", "rule/never-ship").json()[1]["observable"]
    assert (never["anti_ship_correct"], never["n"]) == (584, 594)
    assert bve("compare", "--json").json() == []


def test_a_small_models_real_mismatch_is_found(bve, shared):
    bve("import", shared / "answers" / "small-model.jsonl", "--cases", shared / "corpus" / "basic")
    assert {"case_id": "case_028"} in Database().rows("SELECT case_id FROM trials WHERE mismatch")
