"""Overview, Compare and Traps keep the reader's place, and their counts open their trials."""

import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from support.app import choose, click_mark, settle, visit

SMALL_MODEL = "openai/SmolLM2-1.7B-Instruct"


def address(tab):
    return parse_qs(urlsplit(tab.url).query)


def assert_opens_trials_and_back_returns(tab, click, count):
    main = tab.get_by_test_id("stMain")
    opened, before = tab.url, main.inner_text()
    click()
    expect(main.locator("h1")).to_have_text("Trials")
    expect(main).to_contain_text(re.compile(rf"\b1 of {count}\b"), use_inner_text=True)
    settle(tab)
    tab.go_back()
    expect(main).to_have_text(before, use_inner_text=True)
    assert tab.url == opened


def test_overview_opens_with_the_answer_and_a_picture(tab, examples):
    tab.set_viewport_size({"width": 1280, "height": 800})
    main = visit(tab, examples)
    expect(main.locator(".bve-finding b").first).to_contain_text("Step by step (cot) helps")
    expect(main.locator(".scatterlayer .textpoint", has_text="66%")).to_be_in_viewport()

    main = visit(tab, f"{examples}/?corpus=standard")
    expect(main.locator(".bve-finding b").first).to_contain_text("offline/claude did best")
    expect(main.locator(".scatterlayer .point").last).to_be_in_viewport()
    expect(main.locator(".bve-table tbody tr").first).to_contain_text(re.compile("1–2.*210/210.*24 probes"))
    choose(tab, "Mode", "sgr")
    choose(tab, "Model", "offline/claude")
    expect(main).to_contain_text("offline/claude · sgr gets 100% right")
    expect(main).not_to_contain_text("Run a second")


def test_a_corner_of_a_traps_cell_opens_its_trials_on_a_phone(tab, examples):
    tab.set_viewport_size({"width": 390, "height": 800})
    main = visit(tab, f"{examples}/Traps")
    spills = "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth).length"
    assert main.locator(".bve-grid :is(th, td, a)").evaluate_all(spills) == 0
    cell = main.locator(".bve-grid td").first
    count = re.search(r"of (\d+)", cell.inner_text())[1]
    assert_opens_trials_and_back_returns(tab, lambda: cell.click(position={"x": 2, "y": 2}), count)


def test_the_texts_of_a_chart_stay_on_a_phone(tab, examples):
    tab.set_viewport_size({"width": 390, "height": 800})
    cut = """chart => {
        const frame = chart.getBoundingClientRect();
        return [...chart.querySelectorAll('.xtitle, .textpoint text, .ytick text')].filter(text => {
            const box = text.getBoundingClientRect();
            return box.left < frame.left || box.right > frame.right;
        }).map(text => text.textContent);
    }"""
    for page in ("", "Hints", "Code_confidence"):
        chart = visit(tab, f"{examples}/{page}").locator(".js-plotly-plot").first
        expect(chart.locator(".xtitle")).to_be_attached()
        assert chart.evaluate(cut) == []


def test_a_cause_bar_opens_its_trials(tab, examples):
    main = visit(tab, f"{examples}/Compare?corpus=standard&section=origins")
    choose(tab, "B: to", "rule/threshold · free")
    bar = main.locator(".barlayer .trace").last.locator(".point").filter(has_text=re.compile("^[1-9]")).first
    assert_opens_trials_and_back_returns(
        tab, lambda: click_mark(tab, bar.locator("path")), bar.text_content()
    )


def test_filters_and_clicks_change_neither_side_nor_threshold(tab, examples):
    main = visit(tab, f"{examples}/Compare?corpus=standard")
    assert address(tab)["threshold"] == ["5"]
    main = visit(tab, tab.url.replace("threshold=5", "threshold=12"))
    chosen = {name: address(tab)[name] for name in ("a", "b", "threshold")}
    main.locator(".bve-table a").first.click()
    expect(main.locator(".st-key-changed-case")).to_contain_text(f"A: {SMALL_MODEL} · free")
    settle(tab)

    tab.locator(".st-key-view-export").get_by_test_id("stPopoverButton").click()
    with tab.expect_download() as started:
        tab.get_by_role("button", name="HTML", exact=True).click()
    report = started.value.path().read_text("utf-8")
    for words in (f"A: {SMALL_MODEL} · free", f"B: {SMALL_MODEL} · sgr"):
        assert words in report
    assert "offline/claude" not in report and "rule/threshold" not in report
    tab.keyboard.press("Escape")

    choose(tab, "Model", "offline/claude")
    expect(main).to_contain_text(f"no trial on side A ({SMALL_MODEL} · free)")
    assert chosen.items() <= address(tab).items()
    main.get_by_role("link", name="Compare a pair that has some").click()
    expect(main).to_contain_text("No clear difference between free and sgr for offline/claude")
    expect(main).to_contain_text("threshold of 12 points")


def test_a_short_question_stands_on_the_screen_with_both_answers(tab, examples):
    tab.set_viewport_size({"width": 1280, "height": 800})
    visit(tab, f"{examples}/Compare").locator(".bve-table a").first.click()
    case = tab.locator(".st-key-changed-case")
    for words in ("How many", "A: words", "B: words"):
        expect(case.get_by_text(words).first).to_be_in_viewport()
