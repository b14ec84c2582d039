import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, ROOT],
        check=True,
        capture_output=True,
    )
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    return folder / "site"


def test_the_wheel_runs_outside_the_checkout_and_shows_its_examples(installed, tmp_path):
    env = {name: value for name, value in os.environ.items() if name != "BVE_RESULTS"} | {
        "PYTHONPATH": str(installed)
    }

    def python(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments], env=env, cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    python("-m", "bve_core.cli", "run", "--model", "rule/threshold", "--mode", "free")
    report = python("-m", "bve_core.cli", "report")
    assert "100 planned = 100 answered" in report
    assert "offline/claude" in python("-m", "bve_core.cli", "report", "--examples")
    assert not [path for path in installed.rglob("*") if path.name.startswith(("solver", "writer-"))]
    script = """
from streamlit.testing.v1 import AppTest
from bve_core.config import APP_ROOT
app = AppTest.from_file(APP_ROOT / "app.py", default_timeout=120).run()
print(APP_ROOT, len(app.exception), app.title[0].value)
"""
    assert python("-c", script).split() == [str(installed / "bve_core" / "_app"), "0", "Overview"]
