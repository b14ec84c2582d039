import json
import threading

import pytest
from playwright.sync_api import expect

from bve_core.analysis.runs import list_runs
from bve_core.runner.rerun import start_rerun
from bve_core.store.database import Database
from bve_core.store.results import Results
from support.app import choose, serve, settle, visit
from support.reruns import fill_form, wait_for_jobs, write_config
from support.server import Scripted, answer


@pytest.fixture
def configured(bve, server, corpus, tmp_path, monkeypatch):
    """One run that says no_ship to four cases in two modes, and the app's environment."""
    asked = ["--model", "openai/local", "--mode", "free", "--mode", "sgr", "--name", "first"]
    bve("run", "--cases", corpus, *asked, "--base-url", server.url("openai"))
    server.requests.clear()
    config = str(write_config(tmp_path / "bve.toml", server.url("openai"), cap=6))
    monkeypatch.setenv("BVE_CONFIG", config)
    return {"BVE_CONFIG": config}


def open_form(tab):
    sidebar = tab.get_by_test_id("stSidebar")
    sidebar.get_by_text("Rerun", exact=True).click()
    expect(sidebar.get_by_text("Cases", exact=True)).to_be_visible()
    settle(tab)
    return sidebar


def click(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def test_rerun_a_trial_in_an_edited_mode(tab, bve, server, results, configured):
    release, headline = threading.Event(), bve("report", "--json").json()
    server.script = lambda request: release.wait(180) and answer("ship")
    with serve(results, env=configured) as app:
        main = visit(tab, f"{app}/Trials?mode=sgr")
        sidebar = open_form(tab)
        expect(sidebar).to_contain_text("1 case, 1 trial, 1 call")
        expect(sidebar).to_contain_text("ANTHROPIC_API_KEY")
        sidebar.get_by_text("Edit the mode").click()
        instructions = sidebar.get_by_label("Instructions", exact=True)
        instructions.fill(" ")
        click(tab, "Save as a new mode")
        expect(sidebar.get_by_text("The instructions are empty")).to_be_in_viewport(ratio=1)

        instructions.fill("Be bold.")
        sidebar.get_by_text("Rerun", exact=True).click()
        expect(instructions).to_have_count(0)
        settle(tab)
        open_form(tab)
        expect(instructions).to_have_value("Be bold.")
        click(tab, "Save as a new mode")
        expect(sidebar).to_contain_text("Saved the mode sgr-edited")
        settle(tab)
        sidebar.get_by_role("button", name="Start").dblclick()
        expect(main).to_contain_text("0 answered, 0 failed, 1 waiting")

        tab.goto(f"{app}/")
        expect(main).to_contain_text("0 answered, 0 failed, 1 waiting")
        release.set()
        banner = main.locator(".st-key-jobs")
        expect(banner).to_contain_text("1 fixed, 0 broken")
        settle(tab)
        assert banner.bounding_box()["height"] < 60
        banner.get_by_role("link", name="Before and after").click()
        expect(main.get_by_text("0 of 1 right before, 1 of 1 after")).to_be_in_viewport()
        assert ["Be bold." in request.prompt for request in server.requests] == [True]
        assert len(Results.default().journal_paths()) == 2
        click(tab, "Dismiss")
        expect(banner).to_have_count(0)
    assert bve("report", "--json").json() == headline


def test_cancel_keeps_the_causes_and_resume_waits_its_turn(tab, server, results, configured):
    release = threading.Event()
    server.script = lambda request: (
        release.wait(180) and answer() if "checks" in request.prompt else Scripted("Too odd", status=422)
    )
    with serve(results, env=configured) as app:
        main = visit(tab, f"{app}/Runs")
        sidebar = open_form(tab)
        expect(sidebar).to_contain_text("8 calls is over the cap of 6. Take at most 3 of the cases")
        expect(sidebar.get_by_role("button", name="Start")).to_be_disabled()
        choose(tab, "Cases", "The wrong cases")
        sidebar.get_by_label("How many, of 2").fill("1")
        tab.keyboard.press("Enter")
        expect(sidebar).to_contain_text("1 case, 2 trials, 2 calls")
        click(tab, "Start")
        banner = main.locator(".st-key-jobs")
        expect(banner).to_contain_text("0 answered, 1 failed, 1 waiting")
        expect(banner).to_contain_text("Too odd")
        click(tab, "Cancel")
        expect(banner).to_contain_text("was cancelled: 0 answered, 1 failed, 1 waiting")
        expect(banner).to_contain_text("Too odd")
        banner.get_by_role("link", name="Details").click()
        expect(main).to_contain_text("Cancelled from the app")

        server.script = lambda request: release.wait(180) and answer()
        start_rerun(Results.default(), fill_form(["openai/local"], ["sgr"]))
        click(tab, "Resume…")
        expect(tab.get_by_role("dialog")).to_contain_text("A rerun is still going")
        release.set()
        wait_for_jobs()
        visit(tab, tab.url)
        click(tab, "Resume…")
        expect(tab.get_by_role("dialog")).to_contain_text("2 trials, 2 calls")
        click(tab, "Resume now")
        expect(banner.get_by_text("has finished")).to_have_count(2)
        expect(main.locator(".bve-warning")).to_have_count(0)
        main.get_by_text("Attempts without a reply").click()
        expect(main).to_contain_text("Too odd")


def test_archive_stays_on_its_run_among_namesakes(tab, results, configured):
    [path] = Results.default().journal_paths()
    header, rest = path.read_text().split("\n", 1)
    twin = json.loads(header)["run"] | {"id": "twin"}
    path.with_name("twin.jsonl").write_text(json.dumps({"format": 1, "run": twin}) + "\n" + rest)
    with serve(results) as app:
        main = visit(tab, f"{app}/Runs")
        main.get_by_role("link", name="first twin").click()
        for button, then, archived in (("Archive", "Restore", ["twin"]), ("Restore", "Archive", [])):
            click(tab, button)
            expect(main.get_by_role("button", name=then)).to_be_visible()
            expect(main.get_by_role("heading", name="first twin")).to_be_visible()
            assert [info.run.id for info in list_runs(Database()) if info.archived] == archived
        main.get_by_text("Attempts", exact=True).first.click()
        expect(main).to_contain_text("1 to 8 of 8")
        expect(visit(tab, tab.url)).to_contain_text("1 to 8 of 8")
