"""Compares a blind reading of the reasoning with the verdict."""

from dataclasses import dataclass

from bve_core.records import Case, Labels
from bve_core.studies.verdicts import ab
from bve_core.studies.verdicts.answer import Answer
from bve_core.studies.verdicts.mismatch.ab_reader import read_ab
from bve_core.studies.verdicts.mismatch.by_name import read_by_name
from bve_core.studies.verdicts.mismatch.diagnosis import diagnose
from bve_core.studies.verdicts.mismatch.mechanisms import mechanism_flag
from bve_core.studies.verdicts.mismatch.numbers import number_flags
from bve_core.studies.verdicts.mismatch.reading import Flag


@dataclass(frozen=True)
class Assessment:
    supports: tuple[str, ...]
    """The verdicts that the reasoning allows; empty on abstention."""
    quote: str | None
    """What that reading rests on, from the rationale or a check."""
    mismatch: bool
    flags: tuple[Flag, ...]
    """Mismatches, strongest first; then number flags, which are not mismatches."""
    cause: str | None
    """A key of `CAUSES`; None when the verdict is right or the truth is not known."""


def assess(answer: Answer, case: Case | None, labels: Labels) -> Assessment:
    is_ab = labels == ab.LABELS
    if is_ab:
        reading = read_ab(answer.rationale, answer.checks)
    else:
        reading = read_by_name(answer.rationale, answer.checks, labels)

    contradiction = reading.against.get(answer.verdict or "")
    found = (contradiction, mechanism_flag(answer, reading) if is_ab else None)
    mismatches = sorted(filter(None, found), key=lambda flag: -flag.strength)
    numbers: list[Flag] = []
    if is_ab and case is not None and "table" in case.shown:
        numbers = number_flags(answer.checks | {"rationale": answer.rationale}, case.shown)
    return Assessment(
        supports=reading.supports,
        quote=contradiction.quote if contradiction else reading.quote,
        mismatch=bool(mismatches),
        flags=(*mismatches, *numbers),
        cause=diagnose(answer, case, labels, reading, misread=bool(numbers)),
    )
