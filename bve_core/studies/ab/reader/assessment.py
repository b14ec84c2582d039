"""All that is checked of an A/B answer: its advice, its mechanism and its numbers."""

from bve_core.answers.reading import Answer
from bve_core.mismatch.reading import Reasoning
from bve_core.records import Case
from bve_core.studies.ab.reader.advice import read_ab
from bve_core.studies.ab.reader.diagnosis import diagnose_ab
from bve_core.studies.ab.reader.mechanisms import mechanism_flag
from bve_core.studies.ab.reader.numbers import number_flags
from bve_core.studies.ab.vocabulary import LABELS
from bve_core.studies.tasks.assessment import Assessment


def assess_ab(answer: Answer, case: Case | None = None) -> Assessment:
    reading = read_ab(Reasoning(answer.rationale, answer.checks, LABELS))
    numbers = number_flags(answer.checks | {"rationale": answer.rationale}, case.shown) if case else []
    cause = diagnose_ab(answer, case, reading, misread=bool(numbers))
    return Assessment.of(reading, answer.verdict, cause, mechanism_flag(answer, reading), *numbers)
