"""`bve mismatch`: the detector on any file of reasonings and verdicts."""

import json
from pathlib import Path
from typing import Annotated

import typer


def mismatch(
    file: Annotated[
        Path, typer.Argument(help="JSON Lines of id, reasoning, checks (may be null) and verdict.")
    ],
) -> None:
    """Say, for each line of a file, whether the reasoning disagrees with the verdict."""
    from bve_core.studies.verdicts.mismatch.lines import assess_file

    for result in assess_file(file):
        print(json.dumps(result))
