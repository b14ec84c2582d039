import re

import pytest
from playwright.sync_api import expect

from support.app import choose, settle, visit


@pytest.fixture(autouse=True)
def small_laptop(tab):
    tab.set_viewport_size({"width": 1280, "height": 800})


def test_a_trial_is_read_on_one_screen_and_rules_come_when_asked_for(tab, examples):
    main = visit(tab, f"{examples}/Trials")
    trial, listed = main.locator(".st-key-trial"), main.locator(".bve-list")
    case, reasoning = trial.locator(".bve-title").first, trial.locator(".bve-body").first
    for part in (case, reasoning, trial.locator(".bve-facts").first, trial.get_by_text("Others:"), listed):
        expect(part).to_be_in_viewport(ratio=1)
    expect(main).not_to_contain_text("rule/")
    choose(tab, "Outcome", "wrong")
    expect(main).not_to_contain_text("rule/")
    main.get_by_role("link", name="Show the rules' answers").click()
    expect(main.get_by_role("link", name="Show the rules' answers")).to_have_count(0)
    choose(tab, "Corpus", "standard")
    expect(trial).to_contain_text("rule/")

    expect(visit(tab, f"{examples}/Trials?outcome=wrong")).to_contain_text("Show the rules' answers")

    main = visit(tab, examples)
    main.get_by_role("link", name="rule/threshold").first.click()
    expect(trial.locator("h2")).to_contain_text("rule/threshold")


def test_the_list_follows_the_reader_and_back_returns_to_the_place(tab, examples):
    main = visit(tab, f"{examples}/Trials?outcome=wrong&rules=shown")
    listed, heading = main.locator(".bve-list"), main.locator("h2")
    marked = listed.locator("[aria-current]")

    def arrives_at(number):
        expect(main).to_contain_text(f"Trial {number} of")
        expect(heading).to_contain_text(marked.locator("b").inner_text())
        settle(tab)
        expect(marked).to_be_in_viewport(ratio=0.95)

    listed.evaluate("list => list.scrollTop = list.scrollHeight")
    row = listed.get_by_role("link").nth(47)
    top = row.bounding_box()["y"]
    row.click()
    arrives_at(48)
    assert marked.bounding_box()["y"] == pytest.approx(top, abs=2)
    for key, number in zip("jjjkjj", (49, 50, 51, 50, 51, 52), strict=True):
        tab.keyboard.press(key)
        arrives_at(number)

    title, address = heading.inner_text(), tab.url
    main.locator(".bve-note", has_text="Others:").get_by_role("link").first.click()
    expect(heading).not_to_have_text(title)
    settle(tab)
    tab.go_back()
    arrives_at(52)
    assert (heading.inner_text(), tab.url) == (title, address)
    main.get_by_role("button", name="Next").click()
    arrives_at(53)


@pytest.mark.parametrize("page", ["Trials", "Mismatches"])
def test_an_unknown_trial_gets_one_message(tab, examples, page):
    main = visit(tab, f"{examples}/{page}?trial=nope:1")
    expect(main.get_by_text("There is no trial “nope:1”")).to_have_count(1)
    expect(main).not_to_contain_text(re.compile("trials? match|No flag to show"))
    main.get_by_role("link", name="Start from the top").click()
    expect(main).to_contain_text(re.compile("(Trial|Flag) 1 of"))
