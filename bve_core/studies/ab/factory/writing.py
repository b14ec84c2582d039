"""Saves a corpus as case folders."""

import json
from collections.abc import Iterable
from pathlib import Path

from bve_core.studies.ab.factory.cases import GeneratedCase
from bve_core.studies.tasks.staging import staged


def write_cases(cases: Iterable[GeneratedCase], folder: Path | str) -> None:
    with staged(folder) as staging:
        for case in cases:
            _write_case(case, staging / case.id)


def _write_case(case: GeneratedCase, folder: Path) -> None:
    folder.mkdir()
    (folder / "data.csv").write_bytes(case.data_csv.encode())
    for name, value in (("contract.json", case.contract), ("truth.json", case.truth)):
        (folder / name).write_bytes(f"{json.dumps(value, indent=2, ensure_ascii=False)}\n".encode())
