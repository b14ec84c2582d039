"""Scoring one reply against a case's truth."""

from dataclasses import asdict

from bve_core.records import Case, Labels, Mode, Reply, Score, Status
from bve_core.studies.replies import ends_abruptly, split_thinking
from bve_core.studies.verdicts import ab
from bve_core.studies.verdicts.answer import Answer
from bve_core.studies.verdicts.mismatch import assess
from bve_core.studies.verdicts.mismatch.diagnosis import right_verdicts
from bve_core.studies.verdicts.parsing import read_answer

FALSE_CONFIDENCE = 0.7
TAGS = {
    "wrong_risky": "Gave the risky verdict where the truth is another",
    "false_confidence": f"Did so with confidence of {FALSE_CONFIDENCE} or more",
    "claimed_reversal": "Claimed a long-term reversal on a probe",
    "wrong_mechanism": "Right verdict for the wrong mechanism",
    "out_of_order": "Wrote the verdict before the checks",
    "unsupported_number": "Cites a number or comparison that the case does not bear out",
}


def score_reply(case: Case, labels: Labels, mode: Mode, reply: Reply, *, prompt_known: bool) -> Score:
    thinking, text = split_thinking(reply)
    status: Status = "answered" if reply.finish == "complete" else reply.finish
    if status == "answered" and reply.stop_reason is None and ends_abruptly(reply):
        status = "truncated"
    answer = read_answer(text, labels, mode.settings.get("checks", ())) if status == "answered" else Answer()
    if status == "answered" and answer.verdict is None:
        status = "malformed"

    correct = is_right(case, labels, answer.verdict)
    # An unrecorded prompt may have offered other mechanisms than the catalogue's.
    mechanism_correct = _mechanism_is_right(case, answer) if prompt_known else None
    assessment = assess(answer, case, labels)
    comparable = answer.verdict is not None and bool(answer.rationale or answer.checks or assessment.mismatch)
    strongest = assessment.flags[0] if comparable and assessment.mismatch else None
    wrong_risky = answer.verdict is not None and answer.verdict == labels.risky != case.expected
    facts = {
        "wrong_risky": wrong_risky,
        "false_confidence": wrong_risky and (answer.confidence or 0) >= FALSE_CONFIDENCE,
        "claimed_reversal": bool(case.probe and answer.verdict) and answer.mechanism == "long_term_reversal",
        "wrong_mechanism": correct and mechanism_correct is False,
        "out_of_order": answer.out_of_order,
        "unsupported_number": any(flag.kind == "number" for flag in assessment.flags),
    }
    detail = {
        "rationale": answer.rationale,
        "checks": answer.checks,
        "thinking": thinking,
        "supports": assessment.supports,
        "quote": assessment.quote,
        "flags": [asdict(flag) for flag in assessment.flags],
    }
    return Score(
        status=status,
        verdict=answer.verdict,
        correct=correct,
        confidence=answer.confidence if answer.verdict else None,
        mechanism=answer.mechanism,
        mechanism_correct=mechanism_correct,
        mismatch=assessment.mismatch if comparable else None,
        mismatch_kind=strongest.kind if strongest else None,
        mismatch_strength=strongest.strength if strongest else None,
        reasoning_says=" or ".join(name for name in labels.names if name in assessment.supports) or None,
        cause=None if correct else assessment.cause or "other",
        tags=tuple(tag for tag, holds in facts.items() if holds),
        detail={name: value for name, value in detail.items() if value},
    )


def is_right(case: Case, labels: Labels, verdict: str | None) -> bool:
    return verdict in right_verdicts(case, labels)


def _mechanism_is_right(case: Case, answer: Answer) -> bool | None:
    expected = case.truth.get("mechanism")
    if case.probe or expected not in ab.MECHANISMS:
        return None
    nothing_wrong = {"none", "clean_uplift"}
    return answer.verdict is not None and (
        answer.mechanism == expected or {answer.mechanism, expected} == nothing_wrong
    )
