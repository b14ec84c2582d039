import pytest
from streamlit.testing.v1 import AppTest

pytestmark = pytest.mark.slow


def dialog():
    from types import SimpleNamespace

    from bve_core.store.database import Database
    from bve_core.ui.run_actions import _confirm_resume

    db = Database()
    journal = db.results.get("a")
    _confirm_resume(SimpleNamespace(db=db), SimpleNamespace(run=journal.run, journal=journal))


def test_the_dialog_keeps_the_budget_that_stopped_the_run_until_it_is_lifted(run, server, monkeypatch):
    said = []
    monkeypatch.setattr("bve_core.ui.text.show", lambda text, kind: said.append(text))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url())
    run("--budget", 0.01, "--name", "a")
    app = AppTest.from_function(dialog, default_timeout=60).run()
    assert app.number_input[0].value == 0.01 and "lifts" not in said[-1]
    app.checkbox[0].check().run()
    assert "lifts the budget of $0.0100" in said[-1]
