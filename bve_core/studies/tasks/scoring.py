"""Scoring one reply against a case's truth."""

from dataclasses import asdict, dataclass

from bve_core.answers.reading import Answer, read_answer
from bve_core.answers.replies import ends_abruptly, split_thinking
from bve_core.records import Case, Labels, Mode, Reply, Score, Status
from bve_core.studies.tasks.assessment import Assessment, right_verdicts

FALSE_CONFIDENCE = 0.7
TAGS = {
    "wrong_risky": "Gave the risky verdict where the truth is another",
    "false_confidence": f"Did so with confidence of {FALSE_CONFIDENCE} or more",
    "out_of_order": "Wrote the verdict before the checks",
}


@dataclass(frozen=True)
class ReadReply:
    status: Status
    thinking: str | None
    answer: Answer


def read_reply(reply: Reply, labels: Labels, mode: Mode) -> ReadReply:
    thinking, text = split_thinking(reply)
    status: Status = "answered" if reply.finish == "complete" else reply.finish
    if status == "answered" and reply.stop_reason is None and ends_abruptly(reply):
        status = "truncated"
    answer = read_answer(text, labels, mode.settings.get("checks", ())) if status == "answered" else Answer()
    if status == "answered" and answer.verdict is None:
        status = "malformed"

    return ReadReply(status, thinking, answer)


def score_answer(
    case: Case, labels: Labels, read: ReadReply, assessment: Assessment, **more_facts: bool
) -> Score:
    answer = read.answer
    correct = is_right(case, labels, answer.verdict)
    comparable = answer.verdict is not None and bool(answer.rationale or answer.checks or assessment.mismatch)
    strongest = assessment.flags[0] if comparable and assessment.mismatch else None
    wrong_risky = answer.verdict is not None and answer.verdict == labels.risky != case.expected
    facts = {
        "wrong_risky": wrong_risky,
        "false_confidence": wrong_risky and (answer.confidence or 0) >= FALSE_CONFIDENCE,
        **more_facts,
        "out_of_order": answer.out_of_order,
        "unsupported_number": any(flag.kind == "number" for flag in assessment.flags),
    }
    detail = {
        "rationale": answer.rationale,
        "checks": answer.checks,
        "thinking": read.thinking,
        "supports": assessment.supports,
        "quote": assessment.quote,
        "flags": [asdict(flag) for flag in assessment.flags],
    }
    return Score(
        status=read.status,
        verdict=answer.verdict,
        correct=correct,
        confidence=answer.confidence if answer.verdict else None,
        mechanism=answer.mechanism,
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
