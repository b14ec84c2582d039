import json

import pytest

from bve_core import api, config
from bve_core.analysis.filters import Filters
from bve_core.reporting import compare
from bve_core.store.database import Database
from bve_core.store.results import Results
from support.comparisons import Bench
from support.corpus import answer_lines
from support.server import Scripted, answer

pytestmark = pytest.mark.slow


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


def test_the_gate_does_not_pass_on_the_examples(bve, bench, results, monkeypatch, tmp_path):
    bench.add("shipped", free="++++++++", sgr="++++++++")
    bench.add("shipped too", "worse", free="++++++++", sgr="--------")
    (results / "bve.duckdb").unlink(missing_ok=True)
    examples = (results / "runs").rename(tmp_path / "examples")
    monkeypatch.setattr(config, "examples_folder", lambda: examples)
    assert "the shipped examples" in bve("compare", "--fail-on-regression", code=2).err
    bench.add("own", "mine", free="++++++++", sgr="+++++++-")
    assert "Comparisons made: 1" in bve("compare", "--fail-on-regression").err


@pytest.mark.parametrize("status", ["failed", "pending"])
def test_the_gate_does_not_pass_on_an_unfinished_run(bve, bench, server, quick_retries, status):
    server.script = lambda request: answer("ship")
    plan = ["--cases", bench.folder, "--mode", "free", "--mode", "sgr"]
    run(bve, server, *plan, "--name", "earlier", "--repeats", 5)
    bve("compare", "--fail-on-regression")
    if status == "failed":
        server.script = lambda request: (
            answer("ship") if "Layout 0." in request.prompt else Scripted("Down.", status=500)
        )
    run(bve, server, *plan, "--name", "tonight", "--concurrency", 1, code=int(status == "failed"))
    if status == "pending":
        journal = Results.default().get("tonight").path
        lines = journal.read_text().splitlines(keepends=True)
        journal.write_text("".join(lines[: len(lines) // 2]))
    for arguments in ([], ["--run", "tonight"], ["--against", "earlier"]):
        said = bve("compare", "--fail-on-regression", *arguments, code=2).err
        assert "Run tonight is unfinished" in said and status in said


def test_the_gate_does_not_pass_on_a_sliver_of_shared_cases(bve, bench):
    lines = answer_lines(["ship"] * 8, "m", "free")[:5] + answer_lines(["ship"] * 8, "m", "sgr")[4:]
    bench.add_lines("one", lines)
    assert "only 1 of 4 cases" in bve("compare", "--fail-on-regression", code=2).err


def test_replies_without_an_answer_do_not_pass_the_gate(bve, bench):
    bench.add("one", "cut", free="++++++++", sgr="tttttt++")
    said = bve("compare", "--fail-on-regression", code=3).err
    assert "cut · sgr, from truncated replies." in said
    bench.add("two", "mute", free="mmmmmmmm", sgr="mmmmmmmm")
    assert "8 of 8 replies" in bve("compare", "--fail-on-regression", "--model", "mute", code=2).err
    bve("compare", "--fail-on-regression", "--model", "cut", "--a", "sgr", "--b", "free")


def test_a_filter_that_matches_nothing_is_named(bve, bench, tmp_path):
    bench.add("one", free="++", sgr="++")
    bench.add("two", "other", free="++")
    for command, code in ((["report"], 0), (["compare"], 2), (["export", tmp_path / "out"], 2)):
        assert "no category named 'nosuch'" in bve(*command, "--trap", "nosuch", code=code).err
    assert "no mode named 'sg'. It has sgr, free." in bve("compare", "--b", "sg").err
    outcome = bve("report", "--json", "--model", "other", "--mode", "sgr")
    assert outcome.json() == [] and "(model: other; mode: sgr)" in outcome.err
    for function in (api.report, api.trials):
        with pytest.warns(UserWarning, match="no category named 'nosuch'"):
            assert function(category="nosuch").empty


def test_runs_are_compared_against_a_baseline(bve, bench):
    bench.add("old", free="++++++++")
    bve("compare", "--against", "old", "--fail-on-regression", code=2)
    bench.add("new", free="-------+")
    [row] = bve("compare", "--json", "--against", "old", "--fail-on-regression", code=3).json()
    assert (row["a_run"], row["b_run"], row["broken"], row["difference"]) == ("old", "new", 7, -7 / 8)
    bve("compare", "--against", "new", "--run", "old", "--fail-on-regression")
    bve("compare", "--against", "old", "--a", "free", code=2)


def test_good_nights_do_not_hide_a_bad_one(bve, bench):
    bench.add("release", free="++++++++")
    bench.add("earlier", free=" ".join(["++++++++"] * 5))
    bench.add("tonight", free="-------+")
    outcome = bve("compare", "--json", "--against", "release", "--fail-on-regression", code=3)
    assert not outcome.json()[0]["significant"] and "→ m · free in run tonight." in outcome.err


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


def test_the_gate_does_not_pass_on_two_cases_of_many(bve, bench):
    bench.add("old", free="++++++++")
    bench.add("new", free="++")
    assert "too few" in bve("compare", "--against", "old", "--fail-on-regression", code=2).err


def test_the_gate_does_not_pass_when_the_newest_run_lacks_a_mode(bve, bench):
    gate = ("compare", "--against", "release", "--fail-on-regression")
    bench.add("long ago", free="++++++++", retired="++++++++")
    bench.add("release", free="++++++++", sgr="++++++++")
    bench.add("monday", free="++++++++", sgr="++++++++")
    bve(*gate)
    bench.add("tuesday", free="++++++++")
    for flags in ([], ["--run", "tuesday"]):
        assert "m · sgr is in release but not in" in bve(*gate, *flags, code=2).err
        bve(*gate, *flags, "--mode", "free")
    bve(*gate[:-1])
    bench.add("tuesday too", sgr="++++++++")
    bve(*gate)
    bve(*gate, "--run", "tuesday", "--run", "tuesday too")


def test_a_run_from_before_the_baseline_does_not_stand_in_for_a_missing_model(bve, bench):
    gate = ("compare", "--against", "release", "--fail-on-regression")
    bench.add("long ago", "other", free="++++++++")
    bench.add_lines(
        "release", [line for m in ("m", "other") for line in answer_lines(["ship"] * 8, m, "free")]
    )
    bench.add("tonight", free="++++++++")
    assert "other · free is in release" in bve(*gate, code=2).err
    bve(*gate, "--model", "m")
    bench.add("worse", free="--------")
    bve(*gate, code=3)


def test_the_gate_does_not_pass_on_a_small_part_of_the_baseline(bve, tmp_path):
    bench, gate = Bench.of(bve, tmp_path / "many", 20), ("compare", "--fail-on-regression", "--against")
    bench.add("release", free="+" * 20)
    bench.add("monday", free="+" * 20)
    bench.add("quick", free="+" * 8)
    for flags in ([], ["--run", "quick"]):
        said = bve(*gate, "release", *flags, code=2).err
        assert "only 8 of the 20 cases" in said and "--limit" in said
    bve(*gate, "release", "--run", "monday", "--run", "quick")
    bve(*gate, "quick", "--run", "monday")
    bench.add_lines("the rest", answer_lines(["ship"] * 20, "m", "free")[8:16])
    bve(*gate, "release")


def test_two_models_are_compared_by_name_or_by_default(bve, bench):
    bench.add("one", "old", free="--------")
    bench.add("two", "new", free="+++++++-")
    [row] = bve("compare", "--json").json()
    assert (row["a"], row["b"], row["model"], row["b_mode"], row["fixed"]) == ("old", "new", None, "free", 7)
    assert row["p_exact"] == pytest.approx(2 / 2**7)
    for sides in (["--a", "old", "--b", "new:free"], ["--a", "old"], ["--b", "new"]):
        assert bve("compare", "--json", *sides).json() == [row]
    assert api.compare(a="old", b="new").to_dict("records") == [row]
    assert "new does better than old" in bve("compare").out
    assert "--a and --b" in bve("compare", "--fail-on-regression", code=2).err
    bve("compare", "--fail-on-regression", "--a", "new", "--b", "old", code=3)
    assert "names no side" in bve("compare", "--a", "old", "--b", "nwe", code=2).err


def test_two_models_are_paired_in_each_mode_and_adjusted_together(bve, bench):
    bench.add("one", "old", free="--------", sgr="++++++++")
    bench.add("two", "new", free="+++++++-", sgr="+++++++-")
    free, sgr = bve("compare", "--json", "--a", "old", "--b", "new").json()
    assert (free["a_mode"], sgr["b_mode"], free["p_holm"]) == ("free", "sgr", pytest.approx(4 / 2**7))
    assert bve("compare", "--json", "--a", "old:free", "--b", "new:free").json() == [free]


def test_many_models_are_ranked_with_their_ties(bve, bench):
    for model, marks in (("weak", "--------"), ("good", "+++++++-"), ("best", "++++++++")):
        bench.add(model, model, free=marks)
    rows = bve("compare", "--rank", "--json").json()
    assert [(r["model"], r["rank_best"], r["rank_worst"], r["ties"]) for r in rows] == [
        ("best", 1, 2, ["a"]),
        ("good", 1, 2, ["a"]),
        ("weak", 3, 3, []),
    ]
    assert [other["model"] for other in rows[1]["beats"]] == ["weak"]
    assert api.compare(rank=True).to_dict("records") == rows
    adjusted = {(row["a"], row["b"]): row["p_holm"] for row in bve("compare", "--json").json()}
    assert adjusted == pytest.approx(
        {("weak", "best"): 6 / 2**8, ("weak", "good"): 4 / 2**7, ("good", "best"): 1}
    )
    assert "share the lead" in bve("compare").out
    assert "Nothing to rank" in bve("compare", "--rank", "--model", "best").err
    bve("compare", "--rank", "--fail-on-regression", code=2)


def test_a_vote_is_priced_and_other_settings_are_named(bve, server, tmp_path):
    cases = tmp_path / "sums.csv"
    cases.write_text("question,expected\n" + "".join(f"{n} + 7 - {n}?,7\n" for n in range(4)))
    modes = '[modes.once]\ntemplate = "{question}"\n[modes.voted]\ntemplate = "Sum: {question}"\nvote = 3\n'
    cases.with_suffix(".toml").write_text(modes)
    server.script = lambda request: Scripted(
        "Answer: 7" if "Sum" in request.prompt or "0 +" in request.prompt else "Answer: 8", input_tokens=10
    )
    run(bve, server, "--cases", cases, "--mode", "once")
    run(bve, server, "--cases", cases, "--mode", "voted", "--temperature", 0.7)
    sides = ("compare", "--a", "once", "--b", "voted")
    [row] = bve(*sides, "--json").json()
    assert row["cost"]["tokens"] == {"a": 60, "b": 180, "per_gained": 120 / 0.75, "undefined": None}
    assert row["cost"]["dollars"]["undefined"] == "not recorded"
    assert "also differ in their settings: none stated against temperature 0.7" in bve(*sides).out
