from playwright.sync_api import expect

from support.app import serve, settle, visit
from support.corpus import write_lines


def test_a_table_of_numbers_is_read_tried_and_kept_apart_from_the_examples(tab, bve, tmp_path, monkeypatch):
    monkeypatch.delenv("BVE_RESULTS")
    monkeypatch.chdir(tmp_path)
    rows = [{"question": "What is 6 * 7?", "target": 42, "output": "Not 41. So the answer is $42."}]
    bve("import", write_lines(tmp_path / "sums.jsonl", rows), "--model", "mine", "--mode", "cot")
    with serve(None, cwd=tmp_path) as url:
        main = visit(tab, f"{url}/Trials")
        expect(main.locator("mark.bve-answer").first).to_contain_text("42")
        expect(tab.get_by_test_id("stSidebar")).not_to_contain_text("Trap")

        main = visit(tab, f"{url}/Trainer")
        main.get_by_label("Your answer").fill("42.0")
        main.get_by_label("Your answer").press("Enter")
        expect(main).to_contain_text("1 of 1 right")

        main = visit(tab, url)
        expect(main).to_contain_text("mine · cot")
        expect(main).not_to_contain_text("offline/claude")
        tab.get_by_text("Show the examples").click()
        expect(main).to_contain_text("offline/claude")
        settle(tab)
        expect(main).not_to_contain_text("mine · cot")
        tab.get_by_role("link", name="Traps").click()
        expect(main).to_contain_text("Catalogue of traps")
