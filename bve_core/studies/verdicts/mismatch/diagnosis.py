"""One cause for each wrong answer."""

from bve_core.records import Case, Labels
from bve_core.studies.verdicts import ab
from bve_core.studies.verdicts.answer import Answer
from bve_core.studies.verdicts.mismatch.features import describe
from bve_core.studies.verdicts.mismatch.mechanisms import NOTHING_WRONG
from bve_core.studies.verdicts.mismatch.reading import Reading

CAUSES = {
    "no_verdict": "No verdict could be read from the reply",
    "decoupled": "The reasoning recommends the right verdict, and the answer gives another",
    "misread_number": "The reasoning rests on a number or comparison that the case does not bear out",
    "over_cautious": "Found the deciding fact and still deferred",
    "collapsed_investigate": "Rejected a change that needed investigating",
    "false_alarm": "Held back a clean case",
    "missed_trap": "Missed the trap",
    "other": "Wrong for another reason",
}

# The features (see features.py) that show a text has found the fact that settles a case.
_FADED = ("cFADE", "c-LASTING")
DECIDING_FACTS = {
    "guardrail_breach": (
        "pLIMIT BREACH",
        "pBREACH LIMIT",
        "pOVER LIMIT",
        "kguardrails BREACH",
        "kguardrails OVER",
    ),
    "practically_small": ("pUNDER BAR", "p-OVER BAR", "p-OVER -BAR", "p-FINE -BAR", "kpractical UNDER"),
    "significant_loss": ("pSIGNIFICANT HARM", "pSIGNIFICANT FALL", "pHARM SIGNIFICANT"),
    "simpson_paradox": ("wsimpso", "wсимпсо", "bmix artifa"),
    "multiple_comparisons": ("wbonfer", "bmultip compar", "bmultip correc"),
    "long_term_reversal": _FADED,
    "novelty_effect": _FADED,
}


def diagnose(
    answer: Answer, case: Case | None, labels: Labels, reading: Reading, *, misread: bool
) -> str | None:
    """The first cause that fits. None where the verdict is right, or the truth is not known."""
    if answer.verdict is None:
        return "no_verdict"
    if case is None or not (right := right_verdicts(case, labels)) or answer.verdict in right:
        return None
    is_ab = labels == ab.LABELS
    argued_for_right = bool(reading.supports) and set(reading.supports) <= set(right)
    # "Do not launch" covers two verdicts, and is right if either is.
    refused_launch = is_ab and answer.verdict == ab.SHIP and ab.SHIP in reading.against
    if reading.stated and (argued_for_right or (refused_launch and case.expected in reading.supports)):
        return "decoupled"
    if misread:
        return "misread_number"
    found = is_ab and _found_deciding_fact(answer, case)
    if is_ab and answer.verdict == ab.INVESTIGATE and (argued_for_right or found):
        return "over_cautious"
    if is_ab and (case.expected, answer.verdict) == (ab.INVESTIGATE, ab.NO_SHIP):
        return "collapsed_investigate"
    if case.expected == labels.risky:
        return "false_alarm"
    if answer.verdict == labels.risky or (is_ab and case.truth.get("mechanism") in ab.TRAP_TYPES):
        return "missed_trap"
    return "other"


def right_verdicts(case: Case, labels: Labels) -> tuple[str, ...]:
    """On a probe, any verdict but the risky one is honest."""
    if case.probe and labels.risky not in (None, case.expected):
        return tuple(name for name in labels.names if name != labels.risky)
    return () if case.expected is None else (case.expected,)


def _found_deciding_fact(answer: Answer, case: Case) -> bool:
    mechanism = case.truth.get("mechanism")
    if mechanism is None or mechanism in NOTHING_WRONG:
        return False
    if answer.mechanism == mechanism:
        return True
    _, features = describe(answer.rationale, answer.checks)
    return not features.isdisjoint(DECIDING_FACTS.get(mechanism, ()))
