import shutil

import pytest

BWRAP = shutil.which("bwrap")


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """An empty PATH, so that no test reaches a real container engine."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def bubblewrap(programs):
    if BWRAP is None:
        pytest.skip("bubblewrap is not installed")
    (programs / "bwrap").symlink_to(BWRAP)
