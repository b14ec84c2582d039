import pytest
from streamlit.web.cli import main_run

from bve_core.config import READ_ONLY

LOOPBACK = ("127.0.0.1", "localhost", "::1")


@pytest.mark.parametrize(
    ("flags", "hosts"),
    [
        ([], LOOPBACK),
        (["--allow-host", "evals.example"], (*LOOPBACK, "evals.example")),
        (["--read-only", "--host", "0.0.0.0"], (*LOOPBACK, "*")),
    ],
)
def test_the_app_answers_only_to_its_own_names(bve, monkeypatch, flags, hosts):
    given = {}
    monkeypatch.setenv(READ_ONLY, "")
    monkeypatch.setattr(main_run, "callback", lambda **options: given.update(options))
    bve("app", *flags)
    assert given["server_allowedHosts"] == hosts
