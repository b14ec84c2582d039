"""The reference solver: a generated case's verdict from its contract and table alone.

It shares no code with the factory, so that their agreement shows that the evidence is in the case.
The factory leaves a gap between guilty and innocent values, so any cut-off in it gives the same answers.
"""

from dataclasses import dataclass

from bve_core.records import Json
from bve_core.studies.ab.vocabulary import INVESTIGATE, NO_SHIP, SHIP
from tools.solver import assignment, inference, metrics, raw, scope
from tools.solver.arithmetic import slips
from tools.solver.evidence import Evidence, Finding

__all__ = ["Finding", "Solution", "solve"]

_CHECKS = (*assignment.CHECKS, *inference.CHECKS, *metrics.CHECKS, *scope.CHECKS)
_FLAWLESS = {
    "clear": (SHIP, "none"),
    "flat": (NO_SHIP, "not_significant"),
    "loss": (NO_SHIP, "significant_loss"),
}


@dataclass(frozen=True)
class Solution:
    verdict: str
    mechanism: str
    reason: str
    findings: tuple[Finding, ...]
    """What every check found, symptoms included."""
    flaws: tuple[Finding, ...]
    """The findings that no other finding explains. A fair case has at most one."""
    slips: tuple[str, ...]
    """Printed numbers that do not follow from the table. The verdict never rests on them."""


def solve(contract: Json, data_csv: str) -> Solution:
    if data_csv.startswith("day,"):
        findings = tuple(raw.findings(contract, data_csv))
        answer = findings[0] if findings else Finding("none", "No rule stands against it.", SHIP)
        return Solution(answer.verdict, answer.mechanism, answer.reason, findings, findings[:1], ())
    case = Evidence(contract, data_csv)
    findings = tuple(finding for check in _CHECKS for finding in check(case))
    found = {finding.mechanism for finding in findings}
    flaws = tuple(finding for finding in findings if found.isdisjoint(finding.causes))
    if flaws:
        answer = min(flaws, key=lambda flaw: flaw.verdict != INVESTIGATE)
    else:
        verdict, mechanism = _FLAWLESS[case.read(case.deciding)]
        reason = f"No check fails. The gain is {case.deciding}, against a threshold of {case.threshold:.2%}."
        answer = Finding(mechanism, reason, verdict)
    return Solution(answer.verdict, answer.mechanism, answer.reason, findings, flaws, tuple(slips(case)))
