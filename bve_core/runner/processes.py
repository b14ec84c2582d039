"""Starting one of this package's modules as a process of its own."""

import os
import subprocess
import sys
from pathlib import Path


def start_module(name: str) -> "subprocess.Popen[bytes]":
    """With pipes in and out, and out of the reach of the terminal's Ctrl-C."""
    # The process must import this copy of the package, and nothing from the working folder.
    paths = [str(Path(__file__).resolve().parents[2]), os.environ.get("PYTHONPATH")]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
        start_new_session=True,
    )
