import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs everything, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public corpus is not in ../shared")
    return SHARED


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    """Every test has an empty results folder and no real key or endpoint."""
    folder = tmp_path / "results"
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "BVE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("BVE_RESULTS", str(folder))
    return folder
