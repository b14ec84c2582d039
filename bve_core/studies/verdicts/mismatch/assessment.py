"""Compares a blind reading of the reasoning with the verdict."""

from dataclasses import dataclass

from bve_core.records import Case, Labels
from bve_core.studies.verdicts.answer import Answer
from bve_core.studies.verdicts.mismatch.by_name import read_by_name
from bve_core.studies.verdicts.mismatch.reading import Flag


@dataclass(frozen=True)
class Assessment:
    supports: tuple[str, ...]
    quote: str | None
    mismatch: bool
    flags: tuple[Flag, ...]
    cause: str | None


def assess(answer: Answer, case: Case | None, labels: Labels) -> Assessment:
    reading = read_by_name(answer.rationale, answer.checks, labels)
    flags: tuple[Flag, ...] = ()
    if answer.verdict in reading.against and reading.quote:
        note = f"The reasoning recommends {reading.supports[0]}."
        flags = (Flag("recommendation", reading.against[answer.verdict], reading.quote, "rationale", note),)
    wrong = case is not None and case.expected not in (None, answer.verdict)
    cause = "no_verdict" if answer.verdict is None else "other" if wrong else None
    return Assessment(reading.supports, reading.quote, bool(flags), flags, cause)
