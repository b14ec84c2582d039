import pytest

from bve_core.analysis.filters import Filters
from bve_core.reporting import compare
from bve_core.reporting.blocks import UNDEFINED, Text, flattened
from bve_core.store.database import Database
from bve_core.studies.tasks import overview
from support.comparisons import Bench, run_id
from support.corpus import answer_lines
from support.server import Scripted, answer
from support.studies import prose

pytestmark = pytest.mark.slow


def build(view, **filters):
    """The sentences, and the tables and charts by name."""
    flat = list(flattened(view.build(Database(), Filters(**filters))))
    named = [block for block in flat if not isinstance(block, Text)]
    assert len({block.name for block in named}) == len(named)
    return [block for block in flat if isinstance(block, Text)], {block.name: block for block in named}


@pytest.fixture
def mixed(bve, corpus):
    """The truths are ship, no_ship, investigate and a probe."""
    verdicts = ["ship", "ship", "no_ship", "ship"]
    lines = answer_lines(verdicts, confidence=0.8) + answer_lines(verdicts[:2], mode="sgr")
    Bench(bve, corpus).add_lines("answers", lines)
    bve("run", "--cases", corpus, "--model", "rule/never-ship", "--mode", "free")


def test_the_tables_hold_the_counted_rates(mixed):
    _, named = build(overview)
    free, _, rule = named["scores"].frame.to_dict("records")
    assert free["Strict accuracy"] == "33.3%\n1/3 · 6–79%"
    assert free["Anti-ship accuracy"].startswith("66.7%\n2/3")
    assert free["Wrong ships"].startswith("33.3%\n1/3")
    assert free["Mechanism recall"] == rule["Mechanism recall"] == UNDEFINED
    free, rule = named["probes"].frame.to_dict("records")
    assert free["False confidence"].startswith("100.0%\n1/1") and free["Mean confidence"] == "0.80\nn = 1"
    assert rule["False confidence"] == rule["Mean confidence"] == UNDEFINED
    cases = named["ranking"].frame["Cases"].tolist()
    assert cases == ["2", "3\nand 1 probe", "3\nand 1 probe"] and "A probe is" in named["ranking"].note
    assert named["wrong-answer-causes"].data.groupby("label")["trials"].sum().tolist() == [3, 1]


def test_rows_over_different_cases_are_pointed_out(mixed):
    assert any("different cases (shop: 2, 3 cases)" in text.text for text in build(overview)[0])
    assert not any("different cases" in text.text for text in build(overview, modes=("free",))[0])


def test_an_unknown_cost_is_off_the_dollar_axis(mixed):
    chart = build(overview)[1]["accuracy-and-cost"]
    assert [trace.xaxis for trace in chart.figure.data] == ["x2", "x2", None]
    assert chart.data["dollars_per_100_trials"].fillna(-1).tolist() == [-1, -1, 0]


def test_a_priced_model_is_drawn_at_its_cost(bve, server, corpus):
    bve("run", "--cases", corpus, "--model", "anthropic/claude-haiku-4-5", "--mode", "free", *at(server))
    [spent] = Database().rows("SELECT sum(cost) AS total FROM calls")
    [trace] = build(overview)[1]["accuracy-and-cost"].figure.data
    assert trace.x[0] == pytest.approx(spent["total"] / 4 * 100) and trace.x[0] > 0


def test_overview_and_compare_open_with_the_same_sentence(mixed):
    first = build(overview)[0][0]
    assert first.text == build(compare)[0][0].text and first.link.startswith("Compare?a=")


def test_a_selected_rerun_is_not_passed_off_as_a_headline(bve, tmp_path):
    bench = Bench.of(bve, tmp_path / "shop", 2)
    bench.add("first", free="--")
    bench.add("again", free="++", rerun=True)
    assert "strict accuracy of 0.0%" in build(overview)[0][0].text
    assert build(overview, runs=(run_id("again"),))[0][0].kind == "warning"


def test_own_labels_without_a_risky_one(bve, server, tmp_path):
    bve("init", tmp_path / "own")
    task = tmp_path / "own" / "task.toml"
    task.write_text(task.read_text().replace('risky = "approve"', ""))
    server.script = lambda request: answer("deny" if "each check" in request.prompt else "approve")
    modes = ["--mode", "free", "--mode", "sgr"]
    bve("run", "--cases", task.parent, "--limit", 2, "--model", "anthropic/m", *modes, *at(server))
    named = build(overview)[1]
    assert "accuracy" in named and not any("ship" in column for column in named["scores"].frame)
    named = build(compare)[1]
    assert named["broken-cases"].frame["B: sgr"][0].startswith("✗ deny")
    assert named["fixed-cases"].frame["Case"].tolist() == ["r02\ndeadline"]
    assert named["change-by-type"].data[["label", "fixed", "broken"]].values.tolist() == [["deadline", 1, 1]]


def test_only_failed_trials_give_no_rate(bve, server, corpus, quick_retries):
    server.script = lambda request: Scripted("Down.", status=500)
    modes = ["--mode", "free", "--mode", "sgr"]
    bve("run", "--cases", corpus, "--limit", 1, "--model", "anthropic/m", *modes, *at(server), code=1)
    texts, named = build(overview)
    assert "No trial has been scored" in texts[0].text and named["counts"].frame["Failed"].tolist() == [1, 1]
    assert "no scored case in common" in build(compare)[0][0].text


def plain(**filters):
    return [text.text.split("\n")[0] for text in build(overview, **filters)[0] if text.kind == "finding"]


def test_it_opens_with_who_did_best_and_the_terminal_does_too(bve, tmp_path):
    bench = Bench.of(bve, tmp_path / "shop", 24)
    bench.add("weak", "weak", free="+" * 2 + "-" * 22, sgr="+" * 12 + "-" * 12)
    bench.add("strong", "strong", free="+" * 24, sgr="+" * 23 + "-")
    bve("run", "--cases", bench.folder, "--model", "rule/always-ship", "--mode", "free")
    assert plain() == [
        "strong did best on shop: 100% right, against 50% for the next model.",
        "The checklist (sgr) helps weak on shop: 8% → 50%.",
        "No clear difference between free and sgr for strong on shop: 100% → 96%.",
    ]
    assert build(overview)[1]["ranking"].frame[["Rank", "Ties", "Model and mode"]].values.tolist() == [
        ["1–2", "a", "strong · free\nprompt not recorded"],
        ["1–2", "a", "strong · sgr\nprompt not recorded"],
        ["3", "", "weak · sgr\nprompt not recorded"],
        ["4", "", "weak · free\nprompt not recorded"],
        ["rule", "", "rule/always-ship · free"],
    ]
    printed = bve("report").out
    assert printed.startswith(plain()[0]) and "1–2" in printed
    assert bve("compare").out.startswith(plain()[1])
    assert [row["model"] for row in bve("compare", "--json").json()] == ["strong", "weak"]

    assert plain(modes=("sgr",), models=("weak",)) == ["weak · sgr gets 50% right on shop."]
    assert "Run a second" not in build(overview, modes=("sgr",), models=("weak",))[0][0].text


def test_a_mode_that_matters_comes_before_the_winner_of_another_corpus(bve, tmp_path):
    bench = Bench.of(bve, tmp_path / "models", 16)
    bench.add("weak", "weak", free="-" * 16)
    bench.add("strong", "strong", free="+" * 16)
    Bench.of(bve, tmp_path / "modes", 16).add("both", free="-" * 16, sgr="+" * 12 + "-" * 4)
    assert [text.partition(":")[0] for text in plain()] == [
        "The checklist (sgr) helps m on modes",
        "strong · free did best on models",
    ]
    assert build(overview)[1]["ranking"].frame["Model and mode"][0].startswith("modes")


def test_a_lead_that_may_be_chance_names_no_winner(bve, tmp_path):
    bench = Bench.of(bve, tmp_path / "shop", 4)
    bench.add("one", "one", free="++++")
    assert "Run a second mode or model" in build(overview)[0][0].text
    bench.add("two", "two", free="+---")
    assert plain() == ["No clear winner on shop between one · free (100%) and two · free (25%)."]


def test_findings_beyond_the_first_few_are_still_told(bve, tmp_path):
    for number in range(4):
        modes = {"free": "-" * 16, "sgr": "+" * (16 - number) + "-" * number}
        if number == 3:
            modes = {"free": modes["sgr"], "sgr": modes["free"]}
        Bench.of(bve, tmp_path / f"shop{number}", 16).add(f"run{number}", **modes)
    assert [text.rpartition(" ")[2] for text in plain()[:3]] == ["100%.", "94%.", "88%."]
    assert "Also: The checklist (sgr) hurts m on shop3: 81% → 0%." in prose(
        overview.build(Database(), Filters())
    )


def at(server):
    return "--base-url", server.url(), "--yes"


def test_other_modes_stay_out_of_a_count_and_of_every_task(bve, tmp_path):
    for name in ("a", "b"):
        Bench.of(bve, tmp_path / name, 4).add(name, free="++--", sgr="+++-")
        Bench.of(bve, tmp_path / f"other-{name}", 12).add(f"other-{name}", plain="-" * 12, long="+" * 12)
    assert "No clear difference between free and sgr." in plain()
    assert [task.split("\n")[0] for task in build(compare)[1]["tasks"].frame["Task"]] == [
        "other-a",
        "other-b",
    ]


def test_a_loss_from_missing_answers_is_named_in_the_tasks_and_the_cases(bve, tmp_path):
    Bench.of(bve, tmp_path / "cut", 12).add("cut", free="+" * 12, sgr="t" * 10 + "++")
    Bench.of(bve, tmp_path / "level", 4).add("level", free="++--", sgr="+++-")
    texts, named = build(compare)
    assert any("in 2 tasks, apart from 1 with missing answers." in text.text for text in texts)
    assert set(named["broken-cases"].frame["B: sgr"]) == {"✗ truncated"}
