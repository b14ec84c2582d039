"""`bve mismatch`: the detector on any file of reasonings and verdicts."""

from pathlib import Path
from typing import Annotated

import typer

from bve_core.cli.options import print_json_lines


def mismatch(
    file: Annotated[
        Path, typer.Argument(help="JSON Lines of id, reasoning, checks (may be null) and verdict.")
    ],
) -> None:
    """Say, for each line of a file, whether the reasoning disagrees with the verdict."""
    from bve_core.studies.verdicts.mismatch.lines import assess_file

    print_json_lines(assess_file(file))
