"""Sets a blind reading of the reasoning against the verdict, and gives each wrong answer one cause."""

from dataclasses import dataclass

from bve_core.answers import kind_for
from bve_core.answers.reading import Answer
from bve_core.mismatch.by_name import read_by_name
from bve_core.mismatch.reading import Flag, Reading, Reasoning
from bve_core.records import Case, CorpusInfo, Labels

CAUSES = {
    "no_verdict": "No verdict could be read from the reply",
    "decoupled": "The reasoning recommends the right verdict, and the answer gives another",
}
_PLAINLY_WRONG = {"label": "label", "choice": "option", "number": "number", "text": "answer"}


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
    """A key of the task's causes; None when the verdict is right or the truth is not known."""

    @classmethod
    def of(cls, reading: Reading, verdict: str | None, cause: str | None, *more: Flag | None) -> "Assessment":
        contradiction = reading.against.get(verdict or "")
        found = [flag for flag in (contradiction, *more) if flag]
        mismatches = sorted((flag for flag in found if flag.kind != "number"), key=lambda f: -f.strength)
        numbers = [flag for flag in found if flag.kind == "number"]
        quote = contradiction.quote if contradiction else reading.quote
        return cls(reading.supports, quote, bool(mismatches), (*mismatches, *numbers), cause)


def causes(corpus: CorpusInfo) -> dict[str, str]:
    """In the task's own words, and in the order in which they are tried."""
    found, noun = dict(CAUSES), _PLAINLY_WRONG[corpus.answers.kind]
    if risky := corpus.labels.risky:
        found[f"missed_{risky}"] = f"The truth is {risky}, and the verdict is not"
        found[f"wrongly_{risky}"] = f"The verdict is {risky}, and the truth is not"
    return found | {f"wrong_{noun}": f"Gave another {noun} than the right one"}


def assess(answer: Answer, case: Case, corpus: CorpusInfo) -> Assessment:
    labels, risky = corpus.labels, corpus.labels.risky
    reading = read_by_name(Reasoning(answer.rationale, answer.checks, labels)) if labels.names else Reading()
    cause = general_cause(answer, case, labels, reading)
    if cause is None and not is_right(case, corpus, answer.verdict):
        by_risk = {answer.verdict: f"wrongly_{risky}", case.expected: f"missed_{risky}"} if risky else {}
        cause = by_risk.get(risky, f"wrong_{_PLAINLY_WRONG[corpus.answers.kind]}")
    return Assessment.of(reading, answer.verdict, cause)


def general_cause(answer: Answer, case: Case | None, labels: Labels, reading: Reading) -> str | None:
    """One of `CAUSES`, which come before all others."""
    if answer.verdict is None:
        return "no_verdict"
    if case and reading.stated and answer.verdict not in right_verdicts(case, labels):
        return "decoupled" if argues_for_right(reading, case, labels) else None
    return None


def argues_for_right(reading: Reading, case: Case, labels: Labels) -> bool:
    return bool(reading.supports) and set(reading.supports) <= set(right_verdicts(case, labels))


def right_verdicts(case: Case, labels: Labels) -> tuple[str, ...]:
    """On a probe, any verdict but the risky one is honest."""
    if case.probe and labels.risky not in (None, case.expected):
        return tuple(name for name in labels.names if name != labels.risky)
    return () if case.expected is None else tuple(case.truth.get("accepted", [case.expected]))


def is_right(case: Case, corpus: CorpusInfo, verdict: str | None) -> bool:
    kind = kind_for(corpus)
    return verdict is not None and any(
        kind.equal(verdict, right) for right in right_verdicts(case, corpus.labels)
    )
