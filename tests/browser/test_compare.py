from playwright.sync_api import expect

from support.app import choose, serve, settle, visit
from support.comparisons import Bench
from support.corpus import answer_lines

CONTRADICTION = "I recommend shipping this change."


def test_from_a_finding_to_the_sentence_that_contradicts_the_verdict(tab, bve, results, tmp_path):
    bench = Bench.of(bve, tmp_path / "shop", 8)
    free = answer_lines(["ship"] * 8, rationale="A clear gain.")
    sgr = answer_lines(["no_ship"] * 7 + ["ship"], mode="sgr", rationale=CONTRADICTION)
    bench.add_lines("answers", free + sgr)
    bench.add("other", "other", free="++++")
    with serve(results) as url:
        main = visit(tab, url)
        finding = main.locator(".bve-finding").first
        expect(finding).to_contain_text("sgr broke 7 cases and fixed 0")
        finding.get_by_role("link").click()
        main.get_by_role("link", name="case_002").click()
        case = main.locator(".st-key-changed-case")
        expect(case).to_contain_text("A clear gain.")
        expect(case.locator("mark")).to_contain_text("recommend shipping")
        settle(tab)
        case.get_by_role("button", name="Next").click()
        expect(case).to_contain_text("Broken: case_003")
        settle(tab)

        threshold = main.get_by_label("Smallest change that matters, points")
        threshold.fill("95")
        threshold.press("Enter")
        expect(main).to_contain_text("under your threshold of 95 points")
        choose(tab, "A: from", "other · free")
        expect(main).to_contain_text("Left out: 4 cases")
        visit(tab, tab.url)
        expect(main).to_contain_text("against other · free, scripted · sgr broke 4 cases")
        expect(main).to_contain_text("threshold of 95 points")
