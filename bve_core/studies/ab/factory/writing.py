"""Saves a corpus as case folders, all of it or none."""

import json
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from bve_core.errors import InputError
from bve_core.studies.ab.factory.cases import GeneratedCase


def write_cases(cases: Iterable[GeneratedCase], folder: Path | str) -> None:
    """Writes beside `folder` and renames at the end, so that no reader ever finds half a corpus."""
    try:
        target = Path(folder).resolve()
        if target.exists() and not target.is_dir():
            raise InputError.at(folder, None, "this is a file; name a new or empty folder")
        if target.exists() and any(target.iterdir()):
            raise InputError.at(folder, None, "the folder is not empty; name a new or empty one")
        staging = target.with_name(f".partial-corpus-{secrets.token_hex(4)}")
        staging.mkdir(parents=True)
        try:
            for case in cases:
                _write_case(case, staging / case.id)
            _publish(staging, target)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise InputError.at(folder, None, f"cannot be written ({error.strerror})") from None


def _write_case(case: GeneratedCase, folder: Path) -> None:
    folder.mkdir()
    (folder / "data.csv").write_bytes(case.data_csv.encode())
    for name, value in (("contract.json", case.contract), ("truth.json", case.truth)):
        (folder / name).write_bytes(f"{json.dumps(value, indent=2, ensure_ascii=False)}\n".encode())


def _publish(staging: Path, target: Path) -> None:
    if not target.exists():
        staging.rename(target)
        return
    # An existing folder is kept, because it may be a shell's working directory or a mount point.
    names = [case.name for case in staging.iterdir()]
    try:
        for name in names:
            shutil.move(staging / name, target / name)
    except BaseException:
        for name in names:
            shutil.rmtree(target / name, ignore_errors=True)
        raise
