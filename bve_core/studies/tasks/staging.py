"""Saves a corpus in a folder, all of it or none."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bve_core.errors import InputError


@contextmanager
def staged(folder: Path | str) -> Iterator[Path]:
    """A place beside `folder` that is renamed at the end, so that no reader ever finds half a corpus."""
    try:
        target = Path(folder).resolve()
        if target.exists() and not target.is_dir():
            raise InputError.at(folder, None, "this is a file; name a new or empty folder")
        if target.exists() and any(target.iterdir()):
            raise InputError.at(folder, None, "the folder is not empty; name a new or empty one")
        staging = target.with_name(f".partial-corpus-{secrets.token_hex(4)}")
        staging.mkdir(parents=True)
        try:
            yield staging
            _publish(staging, target)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise InputError.at(folder, None, f"cannot be written ({error.strerror})") from None


def _publish(staging: Path, target: Path) -> None:
    if not target.exists():
        staging.rename(target)
        return
    # An existing folder is kept, because it may be a shell's working directory or a mount point.
    names = [entry.name for entry in staging.iterdir()]
    try:
        for name in names:
            shutil.move(staging / name, target / name)
    except BaseException:
        for name in names:
            shutil.rmtree(target / name, ignore_errors=True)
            with suppress(OSError):
                (target / name).unlink()
        raise
