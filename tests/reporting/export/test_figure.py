import json

from bve_core.reporting.charts.rates import RateRow, rate_chart
from bve_core.reporting.export.figure import standalone, wrap
from bve_core.reporting.export.sheets import sheets
from bve_core.stats import independent_rate


def chart(label="model"):
    rows = [RateRow(label, "free", independent_rate(1, 2), "Trials?arm=a")]
    return rate_chart("rates", "<b>$Title$", "Share", rows)


def test_the_figure_carries_its_text_escaped_and_leaves_the_chart_as_it_was():
    original = chart("nul\0")
    before = original.figure.to_json()
    written = json.dumps(standalone(original, ["Filters: none."]))
    for text in ("&lt;b&gt;&#36;Title&#36;", "Filters: none.", "95% intervals", "(n = 2)"):
        assert text in written
    assert "Trials?" not in written
    assert "\\u0000" not in written
    assert original.figure.to_json() == before


def test_longer_text_makes_the_figure_taller_not_wider():
    short, long = standalone(chart())["layout"], standalone(chart("x" * 200), ["word " * 300])["layout"]
    assert long["width"] == short["width"]
    assert long["height"] > short["height"] + 300


def test_wrapping_loses_nothing_and_breaks_a_word_only_when_it_must():
    assert wrap("one two three", 70, 14) == ["one two", "three"]
    assert wrap("vendor/long-name", 70, 14) == ["vendor/", "long-", "name"]
    lines = wrap("字" * 30, 150, 14)
    assert "".join(lines) == "字" * 30
    assert max(map(len, lines)) * 14 <= 150


def test_a_chart_taller_than_a_page_is_dealt_over_several_and_keeps_each_row():
    rows = [RateRow(f"model-{n}", "free", independent_rate(n, 100), "") for n in range(70)]
    found = sheets(rate_chart("rates", "Rates", "Share", rows), ["Filters: none."])
    axes = [figure["layout"]["yaxis"] for figure in found.values()]
    assert [label.split()[0] for axis in axes for label in axis["ticktext"]] == [row.label for row in rows]
    assert all(axis["range"] == [axis["tickvals"][-1] + 0.5, axis["tickvals"][0] - 0.5] for axis in axes)
    assert all(figure["layout"]["height"] <= 886 for figure in found.values())
    assert f"Rates (2 of {len(found)})" in json.dumps(found["_2"])
    assert f"those of all {len(found)} parts" in json.dumps(found["_2"])
    assert list(sheets(chart(), [])) == [""]


def test_a_long_name_is_broken_afresh_for_the_page():
    name = "accounts/somewhere/models/Meta-Llama-3.1-405B-Instruct-Turbo-FP8-2025-01-15-ckpt-A · free"
    [label] = standalone(chart(name))["layout"]["yaxis"]["ticktext"]
    lines = label.split("<br>")
    assert len(lines) <= 4 and min(map(len, lines[:-1])) > 10
    assert "".join(lines).replace(" ", "") == f"{name}(n = 2)".replace(" ", "")
