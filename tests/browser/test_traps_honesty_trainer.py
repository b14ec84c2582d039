from playwright.sync_api import expect

from bve_core.registry import load_corpus
from bve_core.store.database import Database
from bve_core.studies.ab.trainer.deck import deal
from support.app import choose, click_mark, serve, settle, visit
from support.corpus import answer_lines, write_lines


def import_answers(bve, corpus, tmp_path):
    lines = answer_lines(["ship", "ship", "investigate", "no_ship"], confidence=0.9, rationale="<b>Scripted")
    bve("import", write_lines(tmp_path / "answers.jsonl", lines), "--cases", corpus)


def test_the_catalogue_and_the_trainer_need_no_results(tab, results):
    with serve(results) as url:
        main = visit(tab, f"{url}/Traps?type=unknown&example=x")
        expect(main).to_contain_text("All 33 types")
        choose(tab, "Trap", "Peeking (peeking)")
        expect(main.locator(".bve-chip")).to_have_text(["investigate", "ship"])
        expect(main.locator(".bve-body").first).to_contain_text("stopped once it looked good")

        main = visit(tab, f"{url}/Trainer?round=nonsense-1-9")
        expect(main).to_contain_text("Case 1 of 20")
        expect(main).to_contain_text("practical_threshold_relative")
        case = deal(Database()).cases[0]
        assert case.id not in tab.content()
        assert case.truth["explanation"] not in main.inner_text()
        main.get_by_role("button", name="ship", exact=True).click()
        expect(main).to_contain_text(case.truth["explanation"])


def test_a_cell_and_a_bin_open_their_trials(tab, bve, corpus, results, tmp_path):
    import_answers(bve, corpus, tmp_path)
    with serve(results) as url:
        main = visit(tab, f"{url}/Traps")
        main.locator(".bve-grid td a").first.click()
        tab.wait_for_url("**/Trials?*trap=practically_small*")
        expect(main).to_contain_text("Layout 1.")

        main = visit(tab, f"{url}/Honesty?section=calibration")
        expect(main).to_contain_text("Brier 0.277")
        click_mark(tab, main.locator(".scatterlayer .point"))
        tab.wait_for_url("**/Trials?*confidence_from=0.9*")


def test_a_round_survives_a_reload_and_ends_beside_the_models(tab, bve, corpus, results, tmp_path):
    import_answers(bve, corpus, tmp_path)
    with serve(results) as url:
        main = visit(tab, f"{url}/Trainer")
        for number in range(1, 5):
            expect(main).to_contain_text(f"Case {number} of 4")
            settle(tab)
            expect(main).not_to_contain_text("Known only to the scorer.")
            main.get_by_role("button", name="investigate").click()
            expect(main).to_contain_text("Known only to the scorer.")
            expect(main).to_contain_text("<b>Scripted")
            if number == 1:
                main.get_by_role("link", name="scripted · free").click()
                expect(main.locator("h1")).to_have_text("Trials")
                settle(tab)
                tab.get_by_role("link", name="Trainer").click()
            if number == 2:
                # Two models on another corpus would make it the one to deal from.
                settle(tab)
                cases = load_corpus("verdicts", "quick").cases
                later = [{"case_id": c.id, "model": m, "verdict": "ship"} for c in cases for m in "ab"]
                bve("import", write_lines(tmp_path / "later.jsonl", later), "--cases", "quick")
                visit(tab, tab.url)
            main.get_by_role("button", name="Next case" if number < 4 else "See your score").click()
        expect(main).to_contain_text("You got 2 of 4 right. On the same cases, scripted · free scores 75%")
        main.get_by_role("button", name="Start again").click()
        expect(main).to_contain_text("Case 1 of 20 · corpus quick")


def test_the_trainer_lists_the_options_of_a_choice_once(tab, examples):
    main = visit(tab, f"{examples}/Trainer?corpus=words-choice")
    expect(main.get_by_role("button", name="D", exact=True)).to_be_visible()
    listed, _, asked = main.inner_text().partition("Give your answer.")
    assert "(D) " in listed and asked.split() == ["A", "B", "C", "D"]
