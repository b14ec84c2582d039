"""Reads a recommendation that names one of the labels."""

import re

from bve_core.records import Labels
from bve_core.studies.verdicts.mismatch.reading import Reading


def read_by_name(rationale: str, checks: dict[str, str], labels: Labels) -> Reading:
    for name in labels.names:
        if found := re.search(rf"(?:recommend|verdict:) {re.escape(name)}\b", rationale, re.IGNORECASE):
            return Reading((name,), {other: 0.9 for other in labels.names if other != name}, True, found[0])
    return Reading()
