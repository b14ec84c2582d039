import shutil

import pytest
from playwright.sync_api import expect

from bve_core.config import APP_ROOT
from bve_core.ui.url import PAGES, title_of
from support.app import serve, visit

# What each page shows only once its results have been drawn.
LAST_WORDS = {
    "": "Who did best",
    "Compare": "A case opens both reasonings",
    "Traps": "A cell opens its trials",
    "Trials": "Exact prompt and raw reply",
    "Mismatches": "Why wrong?",
    "Honesty": "n counts trials",
    "Code_confidence": "Label × passed",
    "Markers": "Units and versions",
    "Hints": "What each hint did",
    "Edits": "Where the answer settles",
    "Runs": "A run's name opens its details",
    "Trainer": "Results table",
}


def test_every_page_opens_from_a_deep_link_on_the_examples(tab, results):
    shutil.copytree(APP_ROOT / "results" / "examples", results / "runs")
    with serve(results) as url:
        for path in reversed(PAGES):
            main = visit(tab, f"{url}/{path}")
            expect(main.locator("h1")).to_have_text(title_of(path))
            expect(main).to_contain_text(LAST_WORDS[path])
        for study, words in (("code", "pass rate"), ("markers", "answer-check pass rate")):
            main = visit(tab, f"{url}/Compare?study={study}")
            expect(main).to_contain_text(f"points of {words}")
            expect(visit(tab, f"{url}/Trials?study={study}")).to_contain_text("The task")


def test_a_page_that_shows_only_an_error_fails_its_visit(tab, results):
    results.mkdir()
    (results / "reader.jsonl").write_text('{"format": 99}\n')
    with serve(results) as url, pytest.raises(AssertionError, match="Upgrade BVE"):
        visit(tab, url)


def test_with_no_results_every_page_says_what_to_do(tab, results):
    with serve(results) as url:
        for path in PAGES.keys() - {"Trainer", "Traps"}:
            expect(visit(tab, f"{url}/{path}")).to_contain_text("bve run")
