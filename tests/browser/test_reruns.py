import threading

import pytest
from playwright.sync_api import expect

from bve_core.store.results import Results
from support.app import choose, serve, settle, visit
from support.reruns import wait_for_jobs, write_config
from support.server import answer


@pytest.fixture
def configured(bve, server, corpus, tmp_path):
    """One run that says no_ship to four cases in two modes, and the app's environment."""
    asked = ["--model", "openai/local", "--mode", "free", "--mode", "sgr", "--name", "first"]
    bve("run", "--cases", corpus, *asked, "--base-url", server.url("openai"))
    server.requests.clear()
    return {"BVE_CONFIG": str(write_config(tmp_path / "bve.toml", server.url("openai"), cap=6))}


def open_form(tab):
    sidebar = tab.get_by_test_id("stSidebar")
    sidebar.get_by_text("Rerun", exact=True).click()
    expect(sidebar.get_by_text("Cases", exact=True)).to_be_visible()
    settle(tab)
    return sidebar


def click(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def test_rerun_a_trial_in_an_edited_mode_then_cancel_and_resume_another(
    tab, bve, server, results, configured
):
    release, headline = threading.Event(), bve("report", "--json").json()
    server.script = lambda request: release.wait(180) and answer("ship")
    with serve(results, env=configured) as app:
        main = visit(tab, f"{app}/Trials?mode=sgr")
        sidebar = open_form(tab)
        expect(sidebar).to_contain_text("1 case, 1 trial, 1 call")
        expect(sidebar).to_contain_text("ANTHROPIC_API_KEY")
        sidebar.get_by_text("Edit the instructions").click()
        sidebar.get_by_label("Instructions", exact=True).fill("Be bold.")
        click(tab, "Save as a new mode")
        expect(sidebar).to_contain_text("Saved the mode sgr-edited")
        settle(tab)
        sidebar.get_by_role("button", name="Start").dblclick()
        expect(main).to_contain_text("0 of 1 trials")

        tab.goto(f"{app}/")
        expect(main).to_contain_text("0 of 1 trials")
        release.set()
        expect(main).to_contain_text("0 of 1 right before, 1 of 1 after")
        expect(visit(tab, f"{app}/Trials")).to_contain_text("1 fixed, 0 broken")
        assert ["Be bold." in request.prompt for request in server.requests] == [True]
        assert len(Results.default().journal_paths()) == 2
        expect(main).to_contain_text("Trial 1 of 8")
        click(tab, "Dismiss")
        expect(main).not_to_contain_text("Before and after")

        release.clear()
        visit(tab, f"{app}/")
        open_form(tab)
        expect(sidebar).to_contain_text("8 calls is over the cap of 6")
        expect(sidebar.get_by_role("button", name="Start")).to_be_disabled()
        choose(tab, "Cases", "The wrong cases")
        expect(sidebar).to_contain_text("2 cases, 4 trials, 4 calls")
        click(tab, "Start")
        click(tab, "Cancel")
        expect(main).to_contain_text("4 of 4 trials are left")
        release.set()

        visit(tab, f"{app}/Runs")
        click(tab, "Resume…")
        expect(tab.get_by_role("dialog")).to_contain_text("4 trials, 4 calls")
        click(tab, "Resume now")
        expect(main).to_contain_text("13 trials planned = 13 answered")
        wait_for_jobs()
    assert bve("report", "--json").json() == headline


def test_open_and_archive_a_journal_unless_read_only(tab, bve, results, configured, tmp_path):
    [path] = Results.default().journal_paths()
    mailed = path.rename(tmp_path / "mailed.jsonl")
    with serve(results, env=configured) as app:
        main = visit(tab, f"{app}/Runs")
        expect(main).to_contain_text("no results yet")
        main.get_by_text("Open a colleague's journal").click()
        for news in ("Added first, with 8 trials", "already here"):
            main.locator("input[type=file]").set_input_files(mailed)
            expect(main).to_contain_text(news)
            settle(tab)
        main.get_by_role("tab", name="Attempts").click()
        expect(main).to_contain_text("1 to 8 of 8")
        click(tab, "Archive")
        expect(main.get_by_role("button", name="Restore")).to_be_visible()
        assert bve("report", "--json").json() == []
        click(tab, "Restore")
        expect(main.get_by_role("button", name="Archive")).to_be_visible()

    with serve(results, "--read-only", env=configured) as app:
        main = visit(tab, f"{app}/Runs")
        expect(main).to_contain_text("8 trials planned = 8 answered")
        expect(tab.get_by_test_id("stSidebar")).to_contain_text("Read-only")
        for control in ("Rerun", "Archive", "Open a colleague's journal"):
            expect(tab.get_by_text(control, exact=True)).to_have_count(0)
