import shutil

from playwright.sync_api import expect

from bve_core.config import APP_ROOT
from bve_core.ui.url import PAGES
from support.app import serve, visit


def test_every_page_opens_from_a_deep_link_on_the_examples(tab, results):
    shutil.copytree(APP_ROOT / "results" / "examples", results / "runs")
    with serve(results) as url:
        for path, (_, title, _) in reversed(PAGES.items()):
            main = visit(tab, f"{url}/{path}")
            expect(main.locator("h1")).to_have_text(title)
            expect(main).not_to_contain_text("no results yet")


def test_with_no_results_every_page_says_what_to_do(tab, results):
    with serve(results) as url:
        for path in PAGES.keys() - {"Trainer", "Traps"}:
            expect(visit(tab, f"{url}/{path}")).to_contain_text("bve run")
