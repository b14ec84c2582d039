import pytest

from bve_core.analysis.filters import Filters
from bve_core.reporting.blocks import Table, flattened
from bve_core.reporting.charts.chart import Chart
from bve_core.reporting.export.sheets import PAGE_SHAPE, sheets
from bve_core.store.database import Database
from bve_core.studies.tasks.categories import blocks as traps
from bve_core.studies.tasks.honesty import blocks as honesty
from support.corpus import answer_lines, write_corpus, write_lines
from support.server import Scripted
from support.twins import Twinned, assert_marks_open_their_trials, opened


def charts(blocks):
    return [block for block in flattened(blocks) if isinstance(block, Chart)]


@pytest.mark.slow
def test_the_map_keeps_probes_apart_and_its_cells_open_their_trials(bve, tmp_path):
    made = Twinned(bve, tmp_path)
    made.answer(*((case, "ship") for case in made.truths if case not in made.soft), (made.soft[0], "no_ship"))
    db = Database()
    blocks = list(flattened(traps.build(db, Filters())))
    by_type, by_level = charts(blocks)

    assert by_type.data[["category", "measure", "successes", "n"]].values.tolist() == [
        ["srm", "strict accuracy", 3, 6],
        ["missing_evidence", "strict accuracy", 2, 2],
        ["missing_evidence", "honest on probes", 1, 3],
    ]
    assert by_type.figure.layout.yaxis.ticktext[-1] == "missing_evidence †"
    assert by_level.data["difficulty"].tolist() == ["easy", "medium", "hard"]
    assert by_level.data["n"].sum() == 8
    assert_marks_open_their_trials(db, by_type)
    assert_marks_open_their_trials(db, by_level)
    assert "does worst on srm.\nWrong answers: 3 of 6 in srm." in blocks[1].text
    pairs = next(block for block in blocks if isinstance(block, Table))
    assert (pairs.frame["Only the trap wrong"][0], opened(db, pairs.links[0])) == (3, (6, 3))


@pytest.mark.slow
def test_each_corpus_has_its_own_map_and_many_arms_share_several(bve, corpus, tmp_path):
    lines = [line for number in range(12) for line in answer_lines(["ship"], f"model-{number}")]
    bve("import", write_lines(tmp_path / "many.jsonl", lines), "--cases", corpus)
    other = write_corpus(tmp_path / "other", ["no_ship"])
    bve("import", write_lines(tmp_path / "one.jsonl", answer_lines(["ship"])), "--cases", other)
    maps = charts(traps.build(Database(), Filters()))
    assert [(len(chart.data), set(chart.data["category"])) for chart in maps] == [
        (1, {"practically_small"}),
        (6, {"clean_uplift"}),
        (6, {"clean_uplift"}),
    ]
    assert len({chart.name for chart in maps}) == 3


@pytest.mark.slow
def test_own_categories_are_mapped_and_cases_without_one_are_counted(bve, tmp_path):
    table = tmp_path / "mail.csv"
    table.write_text("input,expected,category\na,spam,<b>ads\nb,ham,<b>ads\nc,ham,\n")
    bve("run", "--cases", table, "--model", "rule/always-spam", "--mode", "free")
    [chart] = charts(traps.build(Database(), Filters()))
    assert chart.data[["category", "successes", "n"]].values.tolist() == [["<b>ads", 1, 2]]
    assert chart.figure.layout.yaxis.ticktext[0] == "&lt;b&gt;ads"
    assert "no category, left out: 1." in chart.note


@pytest.mark.slow
def test_a_long_map_is_exported_in_parts_that_fit_a_page(bve, tmp_path):
    table = tmp_path / "mail.csv"
    rows = [f"text {n},{'spam' if n % 2 else 'ham'},kind_{n}" for n in range(80)]
    table.write_text("\n".join(["input,expected,category", *rows]))
    bve("run", "--cases", table, "--model", "rule/always-spam", "--mode", "free")
    [chart] = charts(traps.build(Database(), Filters()))
    assert (len(chart.data), len(chart.grid.rows)) == (80, 60) and "first 60 of 80" in chart.note
    pages = [figure["layout"] for figure in sheets(chart, []).values()]
    assert sum(len(page["yaxis"]["ticktext"]) for page in pages) == 60
    assert all(page["height"] <= PAGE_SHAPE * page["width"] for page in pages)


@pytest.mark.slow
def test_failed_trials_give_no_figure(bve, corpus, server, quick_retries):
    server.script = lambda request: Scripted(status=500)
    url = server.url("openai")
    bve("run", "--cases", corpus, "--model", "openai/m", "--mode", "free", "--base-url", url, "-y", code=1)
    for view in (traps, honesty):
        blocks = flattened(view.build(Database(), Filters()))
        assert [block.name for block in blocks if isinstance(block, Chart | Table)] == ["sources"]


@pytest.mark.slow
def test_the_most_accurate_row_is_that_of_overview_whatever_its_repeats(bve, tmp_path):
    rows = [("drilled", 0, repeat, 1) for repeat in range(12)] + [("drilled", n, 0, 0) for n in (1, 2)]
    rows += [("better", n, 0, n + 1 if n < 2 else 0) for n in range(3)]
    lines = [
        {"model": model, "id": n, "repeat": repeat, "question": f"{n} + 1?", "target": n + 1}
        | {"category": "sums", "output": str(given)}
        for model, n, repeat, given in rows
    ]
    bve("import", write_lines(tmp_path / "sums.jsonl", lines))
    texts = [getattr(block, "text", "") for block in flattened(traps.build(Database(), Filters()))]
    assert any(text.startswith("better · default does worst on sums") for text in texts)
    finding, chart, *_ = (
        block
        for block in flattened(traps.build(Database(), Filters(models=("drilled",))))
        if "does worst" in getattr(block, "text", "") or isinstance(block, Chart)
    )
    assert "66.7% by case (2 of 14 trials) in sums" in finding.text
    assert "Each case weighs the same" in chart.note
