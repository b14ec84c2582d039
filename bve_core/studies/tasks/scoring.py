"""Scoring one reply against a case's truth."""

from dataclasses import asdict

from bve_core.answers.reading import ReadReply, read_reply
from bve_core.records import Case, CorpusInfo, Json, Mode, Reply, Score
from bve_core.studies.tasks.assessment import Assessment, is_right
from bve_core.studies.tasks.cases import kind_of

FALSE_CONFIDENCE = 0.7
TAGS = {
    "wrong_risky": "Gave the risky verdict where the truth is another",
    "false_confidence": f"Did so with confidence of {FALSE_CONFIDENCE} or more",
    "out_of_order": "Wrote the verdict before the checks",
}


def read_trial(reply: Reply, shown: Json, corpus: CorpusInfo, mode: Mode) -> ReadReply:
    return read_reply(reply, kind_of(shown, corpus), mode.settings.get("checks", ()), corpus.answers.extract)


def score_answer(
    case: Case, corpus: CorpusInfo, read: ReadReply, assessment: Assessment, **more_facts: bool
) -> Score:
    answer, labels = read.answer, corpus.labels
    correct = is_right(case, corpus, answer.verdict)
    reasoned = bool(answer.rationale or answer.checks or assessment.mismatch)
    comparable = reasoned and answer.verdict is not None and corpus.answers.kind == "label"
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
