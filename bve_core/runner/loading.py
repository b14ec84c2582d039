"""Loading a large corpus on the second core."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from bve_core.providers.vendors import VENDORS
from bve_core.records import Corpus
from bve_core.registry import load_corpus
from bve_core.runner.aside import FAILURES, Aside, has_second_core
from bve_core.study import AskedRules

_MANY_FOLDERS, _LARGE_TABLE = 300, 2_000_000


def loaded_aside(study: str, source: str | None, asked: AskedRules, models: Sequence[str]) -> Corpus | None:
    """An SDK takes seconds to load, and so do many cases."""
    vendors = [VENDORS[name] for name in VENDORS.keys() & {model.partition("/")[0] for model in models}]
    if not (source and vendors and has_second_core() and _is_large(source)):
        return None
    with suppress(*FAILURES), Aside() as aside:
        aside.begin(load_corpus, study, source, asked)
        for vendor in vendors:
            resolve_name(vendor.provider_class)
        return cast("Corpus", aside.result())
    return None


def _is_large(source: str) -> bool:
    """What is wrong with a source is for its loader to say."""
    with suppress(*FAILURES):
        path = Path(source).expanduser()
        return len([*path.iterdir()]) > _MANY_FOLDERS if path.is_dir() else path.stat().st_size > _LARGE_TABLE
    return False
