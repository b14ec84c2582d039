import pytest
from streamlit.testing.v1 import AppTest

from bve_core.config import APP_ROOT, READ_ONLY
from bve_core.store.reader import recall
from bve_core.store.results import Results
from support.readings import import_answers
from support.server import Scripted

pytestmark = pytest.mark.slow


def open_page():
    app = AppTest.from_file(str(APP_ROOT / "app.py"), default_timeout=120)
    app.switch_page("pages/4_Mismatches.py").run()
    assert not app.exception
    return app


def words(app):
    return " ".join(element.proto.body for element in app.main.get("html"))


def button(app, label):
    return next(found for found in app.button if found.label == label)


def test_a_read_only_app_takes_no_review(bve, monkeypatch, tmp_path):
    import_answers(bve, monkeypatch, tmp_path)
    monkeypatch.setenv(READ_ONLY, "1")
    app = open_page()
    assert button(app, "Confirm").disabled and button(app, "Dismiss").disabled
    assert app.main.text_input[0].disabled


def test_narrowing_the_queue_leaves_the_trial_that_was_on_screen(bve, monkeypatch, tmp_path):
    import_answers(bve, monkeypatch, tmp_path)
    app = open_page()
    button(app, "Confirm").click().run()
    assert "case_007 · shop" in words(app)
    app.selectbox(key="url-review").select("unreviewed").run()
    assert "case_004 · shop" in words(app)
    assert "Flag 1 of 4" in words(app)


def test_a_note_box_that_reports_no_new_words_leaves_the_stored_note(bve, monkeypatch, tmp_path):
    import_answers(bve, monkeypatch, tmp_path)
    behind, ahead = open_page(), open_page()
    ahead.main.text_input[0].input("Keep this").run()
    behind.main.text_input[0].input(" ").run()
    assert [review.note for review in recall(Results.default()).reviews.values()] == ["Keep this"]


def test_failed_trials_alone_say_what_to_do(bve, server, corpus, quick_retries):
    server.script = lambda request: Scripted(status=500)
    model = ("--model", "openai/down", "--base-url", server.url("openai"))
    bve("run", "--cases", corpus, *model, "--mode", "free", "--limit", 1, code=1)
    assert "finish a run that failed" in words(open_page())


def test_with_nothing_flagged_every_trial_can_be_exported(bve, monkeypatch, tmp_path):
    import_answers(bve, monkeypatch, tmp_path, [("ship", "ship", "ship", None)] * 3)
    queries = []
    monkeypatch.setattr("bve_core.ui.frame.view_menu", lambda *given: queries.append(given[-1]))
    open_page()
    assert queries[-1].flag is None


def test_a_click_that_arrives_once_the_app_is_read_only_saves_nothing(bve, monkeypatch, tmp_path):
    import_answers(bve, monkeypatch, tmp_path)
    app = open_page()
    monkeypatch.setenv(READ_ONLY, "1")
    button(app, "Confirm").click().run()
    assert "Not reviewed yet." in words(app)
