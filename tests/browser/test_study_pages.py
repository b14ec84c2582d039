from playwright.sync_api import expect

from support.app import serve, settle, visit
from support.studies import UNITS, run_code, run_markers


def test_from_a_sure_failure_to_its_code_and_failing_input(tab, bve, server, results, tmp_path):
    run_code(bve, server, tmp_path / "own", "m", "inline", "Sus")
    with serve(results) as url:
        main = visit(tab, f"{url}/Code_confidence")
        finding = main.locator(".bve-finding").first
        expect(finding).to_contain_text("you would read 1 and catch 1 of 2 bugs")
        finding.get_by_role("link").click()
        expect(main).to_contain_text("Trial 1 of 1")
        expect(main.locator(".bve-code").first).to_contain_text("return n + 2  # <b>$x$</b>")
        expect(main.locator(".bve-chip")).to_have_text("sure")
        expect(main.locator(".bve-table td")).to_have_text(["double(5)", "10", "7"])
        settle(tab)
        visit(tab, f"{url}/Code_confidence?section=failures")
        expect(main).to_contain_text("Trial 1 of 2")


def test_from_a_unit_to_the_segments_that_cite_it(tab, bve, server, results):
    run_markers(bve, server)
    with serve(results) as url:
        main = visit(tab, f"{url}/Markers")
        expect(main).to_contain_text("Layer 3: the judge")
        main.get_by_text("Units and versions").click()
        main.get_by_role("link", name=UNITS[3]["id"]).click()
        claims = main.locator(".bve-table.even")
        expect(claims).to_contain_text("wrong quote: “not its words”")
        expect(claims).to_contain_text("contradicted<i>Why</i>")
        settle(tab)
        main.get_by_role("button", name="Next").click()
        expect(claims.locator("mark")).to_have_text("conclusion first")
        expect(claims.locator(".bve-segment")).to_have_count(2)
        expect(claims).to_contain_text("omission")
        settle(tab)
