import json

import pytest

from bve_core.analysis.filters import Filters
from bve_core.reporting import compare
from bve_core.store.database import Database
from support.comparisons import Bench
from support.server import Scripted, answer


@pytest.fixture
def bench(bve, tmp_path):
    return Bench.of(bve, tmp_path / "shop", 8)


def run(bve, server, *arguments, code=0):
    bve("run", "--model", "openai/m", "--base-url", server.url("openai"), "--yes", *arguments, code=code)


def pairs(bve, *arguments):
    return [(row["corpus"], row["a"], row["b"]) for row in bve("compare", "--json", *arguments).json()]


def test_a_significant_loss_fails_the_gate_with_its_own_code(bve, bench):
    bench.add("one", free="++++++++", sgr="------++")
    assert "broke 6 cases and fixed 0" in bve("compare").out
    outcome = bve("compare", "--json", "--fail-on-regression", code=3)
    assert outcome.json()[0]["p_exact"] == pytest.approx(2 / 2**6)
    assert "Significant regression" in outcome.err
    bve("compare", "--a", "sgr", "--b", "free", "--fail-on-regression")


def test_the_gate_follows_the_test_and_not_the_interval(bve, bench):
    bench.add("one", free="++++++++", sgr="-----+++")
    [row] = bve("compare", "--json", "--fail-on-regression").json()
    assert row["ci_high"] < 0 and not row["significant"]


def test_a_gate_with_nothing_to_compare_does_not_pass(bve, bench):
    assert "Nothing to compare" in bve("compare", "--fail-on-regression", code=2).err
    assert bve("compare", "--json").json() == []
    bench.add("one", free="++", sgr="++")
    bve("compare", "--fail-on-regression")
    assert "typo" in bve("compare", "--fail-on-regression", "--model", "m", "--model", "typo", code=2).err
    bve("compare", "--fail-on-regression", "--b", "typo", code=2)


def test_a_model_whose_mode_only_failed_does_not_pass_behind_another(bve, bench, server, quick_retries):
    bench.add("one", free="++", sgr="++")
    run(bve, server, "--cases", bench.folder, "--limit", 1, "--mode", "free")
    server.script = lambda request: Scripted("Down.", status=500)
    run(bve, server, "--cases", bench.folder, "--limit", 1, "--mode", "sgr", code=1)
    assert "no scored case in common" in bve("compare", "--fail-on-regression", code=2).err


def test_runs_are_compared_against_a_baseline(bve, bench):
    bench.add("old", free="++++++++")
    bve("compare", "--against", "old", "--fail-on-regression", code=2)
    bench.add("new", free="-------+")
    [row] = bve("compare", "--json", "--against", "old", "--fail-on-regression", code=3).json()
    assert (row["a_run"], row["b_run"], row["broken"], row["difference"]) == ("old", "new", 7, -7 / 8)
    bve("compare", "--against", "new", "--run", "old", "--fail-on-regression")
    bve("compare", "--against", "old", "--a", "free", code=2)


def test_other_modes_are_printed_only_where_free_and_sgr_are_no_pair(bve, server, tmp_path):
    server.script = lambda request: answer("deny")
    for name, modes in (("paired", ["free", "sgr", "brief"]), ("unpaired", ["free", "brief"])):
        bve("init", tmp_path / name)
        with (tmp_path / name / "task.toml").open("a") as task:
            task.write('\n[modes.brief]\ninstructions = "Be brief."\n')
        run(bve, server, "--cases", tmp_path / name, "--limit", 2, *(f"--mode={mode}" for mode in modes))
    assert pairs(bve) == [("paired", "free", "sgr"), ("unpaired", "free", "brief")]
    assert pairs(bve, "--b", "brief") == [("paired", "free", "brief"), ("unpaired", "free", "brief")]


def test_markers_pair_each_clean_version_with_its_tagged_one(bve, server):
    server.script = lambda request: json.dumps({"segments": [{"text": "No."}]})
    modes = ["control", "clean-v1", "tagged-v1", "clean-v2", "tagged-v2"]
    run(bve, server, "--study", "markers", "--limit", 1, *(f"--mode={mode}" for mode in modes))
    found = [pair[1:] for pair in pairs(bve, "--study", "markers")]
    assert found == [("clean-v1", "tagged-v1"), ("clean-v2", "tagged-v2")]
    assert "answer-check pass rate" in bve("compare", "--study", "markers").out
    sentence = compare.build(Database(), Filters("markers"))[0].text
    assert bve("compare", "--study", "markers").out.startswith(sentence)


def test_the_code_study_sets_inline_against_each_other_mode(bve, server):
    server.script = lambda request: "I cannot write this."
    modes = ["--mode=recheck", "--mode=inline", "--mode=agent"]
    run(bve, server, "--study", "code", "--limit", 1, "--unsafe-no-sandbox", *modes)
    assert [pair[1:] for pair in pairs(bve, "--study", "code")] == [
        ("inline", "agent"),
        ("inline", "recheck"),
    ]
    assert "points of pass rate" in bve("compare", "--study", "code").out
