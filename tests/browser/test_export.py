import json
import os
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from support.app import serve, visit
from support.corpus import answer_lines, write_corpus, write_lines

MODEL = "=vendor/a-very-long-model-name-with-<b>tags</b>-and-$signs$-2026"
NOTE = "Scripted for a test, with a note so long that it has to wrap. " * 3
# Pairs of texts that overlap, and texts that leave the picture.
MISPLACED = """() => {
  const page = document.documentElement.getBoundingClientRect();
  const texts = [...document.querySelectorAll("text")].filter(text => text.textContent.trim())
    .map(text => [text.textContent, text.getBoundingClientRect()]);
  const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1
    && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  return texts.filter(([, a], i) => a.left < 0 || a.top < 0 || a.right > page.right || a.bottom > page.bottom
    || texts.some(([, b], j) => i != j && meet(a, b))).map(([text]) => text);
}"""


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    home = tmp_path_factory.mktemp("export")
    corpus = write_corpus(home / "shop", ["ship", "no_ship", "investigate"])
    lines = answer_lines(["ship", "no_ship", "ship"], MODEL, rationale="=1+1")
    answers = write_lines(home / "answers.jsonl", lines + answer_lines(["ship"] * 3, MODEL, "sgr"))
    command = [sys.executable, "-m", "bve_core.cli", "import", answers, "--cases", corpus, "--note", NOTE]
    subprocess.run(command, env=os.environ | {"BVE_RESULTS": str(home / "results")}, check=True)
    return home / "results"


def open_menu(tab, selector):
    """Closes any open menu first."""
    if tab.get_by_test_id("stPopoverBody").count():
        tab.locator("h1").click()
        expect(tab.get_by_test_id("stPopoverBody")).to_have_count(0)
    tab.locator(selector).first.get_by_test_id("stPopoverButton").click()
    return tab.get_by_test_id("stPopoverBody")


def chart_menu(tab):
    tab.wait_for_selector(".js-plotly-plot .main-svg")
    return open_menu(tab, '[class*="st-key-export-"][class*="-Chart-accuracy"]')


def download(menu, label, folder):
    with menu.page.expect_download() as started:
        menu.get_by_role("button", name=label, exact=True).click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def offline(browser, path):
    tab = browser.new_context(offline=True).new_page()
    tab.goto(path.as_uri())
    return tab


def test_without_chrome_on_the_server(imported, browser, tab, tmp_path):
    tab.emulate_media(color_scheme="dark")
    with serve(imported, env={"BROWSER_PATH": str(tmp_path / "no-chrome")}) as url:
        visit(tab, f"{url}/?mode=free")
        menu = chart_menu(tab)
        png, svg, data = (download(menu, label, tmp_path) for label in ("PNG", "SVG", "Data as CSV"))
        expect(menu.get_by_role("button", name="PDF")).to_be_disabled()
        expect(menu).to_contain_text("Install Chrome")

        menu = open_menu(tab, '[class*="st-key-export-"][class*="-Table-"]')
        tables = [
            download(menu, label, tmp_path).read_text("utf-8") for label in ("CSV", "Markdown", "LaTeX")
        ]

        menu = open_menu(tab, ".st-key-view-export")
        report, parquet, lines = (
            download(menu, name, tmp_path) for name in ("HTML", "Parquet", "JSON Lines")
        )
        expect(menu.get_by_role("button", name="Markdown with images")).to_be_disabled()

    image = Image.open(png).convert("RGBA")
    assert (image.width, image.getpixel((1, 1))) == (1920, (255, 255, 255, 255))
    assert image.convert("L").getextrema()[0] < 50
    words = " ".join(ElementTree.parse(svg).getroot().itertext())
    for text in (
        "Strict accuracy",
        "(n = 3)",
        "95% intervals",
        "Filters: mode: free.",
        "Scripted for",
        "<b>",
    ):
        assert text in words
    for font in ("Arial", "DejaVu Sans", "serif"):
        refonted = tmp_path / f"{font}.svg"
        refonted.write_text(svg.read_text("utf-8").replace("Arial, Helvetica", font), "utf-8")
        assert offline(browser, refonted).evaluate(MISPLACED) == []
    [row] = pd.read_csv(data).values.tolist()
    assert f"'{MODEL} · free" in row
    assert pytest.approx(2 / 3) in row

    assert "'=vendor" in tables[0]
    assert r"\<b\>tags" in tables[1]
    assert r"\$signs\$" in tables[2]
    assert pd.read_parquet(parquet)["rationale"].tolist() == ["=1+1"] * 3
    assert [json.loads(line)["mode"] for line in lines.read_text().splitlines()] == ["free"] * 3

    opened = offline(browser, report)
    expect(opened.locator("figure").first).to_contain_text("Filters: mode: free.")
    expect(opened.locator(".js-plotly-plot")).to_have_count(opened.locator("figure").count())
    expect(opened.locator("body")).to_contain_text("Single run.")


def test_with_chrome_on_the_server(imported, tab, tmp_path):
    with serve(imported, "--read-only") as url:
        visit(tab, f"{url}/?mode=free")
        pdf = download(chart_menu(tab), "PDF", tmp_path).read_bytes()
        visit(tab, f"{url}/Trials?mode=free&outcome=wrong")
        menu = open_menu(tab, ".st-key-view-export")
        archive, trials = download(menu, "Markdown with images", tmp_path), download(menu, "CSV", tmp_path)

    assert pdf.startswith(b"%PDF")
    assert b"/Font" in pdf
    assert pd.read_csv(trials)[["case_id", "rationale"]].values.tolist() == [["case_002", "'=1+1"]]
    with zipfile.ZipFile(archive) as files:
        report = files.read("report.md").decode()
        [image] = set(files.namelist()) - {"report.md"}
        assert files.read(image).startswith(b"\x89PNG")
    assert all(text in report for text in (f"]({image})", "=1+1", "## Methods", "Prompt not recorded."))


def test_a_report_holds_every_section_and_a_tall_chart_comes_in_pages(examples, tab, tmp_path):
    main = visit(tab, f"{examples}/Code_confidence")
    expect(main).to_contain_text("Label × passed")
    expect(main).not_to_contain_text("Task × model")
    report = download(open_menu(tab, ".st-key-view-export"), "HTML", tmp_path).read_text("utf-8")
    assert all(title in report for title in ("Label × passed", "Answers that failed", "Tokens, cost"))
    assert "opens its code" not in report

    menu = open_menu(tab, '[class*="st-key-export-"][class*="-Table-labels"]')
    table = pd.read_csv(download(menu, "CSV", tmp_path))
    assert (table["SURE passed"] + table["SURE failed"]).tolist() == table["SURE n"].tolist()

    visit(tab, f"{examples}/Code_confidence?section=tasks")
    menu = open_menu(tab, '[class*="st-key-export-"][class*="Chart-task-map"]')
    expect(menu).to_contain_text("Page 2 of 2")
    tab.wait_for_function("window.Plotly")
    with tab.expect_download() as started:
        menu.get_by_role("button", name="PNG").last.click()
    assert started.value.suggested_filename.endswith("_2.png")
    width, height = Image.open(started.value.path()).size
    assert height / width <= 9 / 6.5


def test_a_comparison_with_an_open_case_credits_its_two_sides_alone(examples, tab, tmp_path):
    main = visit(tab, f"{examples}/Compare?corpus=standard")
    visit(tab, f"{examples}/" + main.locator('a[href*="changed="]').first.get_attribute("href"))
    report = download(open_menu(tab, ".st-key-view-export"), "HTML", tmp_path).read_text("utf-8")
    assert all(text in report for text in ("1 run: 80 trials planned", "A: free", "B: sgr"))
    assert not any(other in report for other in ("offline/claude", "rule/threshold", "example-rules"))
