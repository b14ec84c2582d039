"""The trap factory: A/B cases whose verdict follows from the contract and the data, and from nothing else."""

from bve_core.studies.ab.factory.cases import GeneratedCase
from bve_core.studies.ab.factory.corpus import BUILT_IN, generate
from bve_core.studies.ab.factory.writing import write_cases

__all__ = ["BUILT_IN", "GeneratedCase", "generate", "write_cases"]
