"""The trap types described for a reader, each with a freshly generated example."""

import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from bve_core.records import Case
from bve_core.studies.ab.factory import generate
from bve_core.studies.ab.folder_corpus import Truth, ab_case
from bve_core.studies.ab.vocabulary import FAMILIES

CREDIT = "The type names come from Alexander Davydov's catalogue (CC BY 4.0); the descriptions are our own."


@dataclass(frozen=True)
class Entry:
    name: str
    family: str
    title: str
    what: str
    looks: str
    catch: str


@cache
def catalogue() -> dict[str, Entry]:
    texts = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Entry(name, family, **texts[name]) for family, names in FAMILIES.items() for name in names}


@lru_cache(maxsize=64)
def example(name: str, seed: int, difficulty: str) -> tuple[Case, Case]:
    """A trap and its twin."""
    made = generate(2, seed, types=[name], difficulty=difficulty)
    cases = {c.truth["role"]: ab_case(c.id, c.contract, c.data_csv, Truth(**c.truth)) for c in made}
    return cases["trap"], cases["twin"]
