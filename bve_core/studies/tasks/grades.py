"""Another tool's pass or fail: it decides an imported trial, and our own reading is kept beside it."""

from bve_core.records import READ_OTHERWISE, Case, CorpusInfo, Grade, Json, Score, Unflagged
from bve_core.studies.tasks.assessment import GRADED_WRONG, is_right
from bve_core.studies.tasks.cases import kind_of

_OF_THE_REPLY = ("rationale", "checks", "thinking")
_OF_THE_TRUTH = ("reasoned_right", "reasoned_wrong", "left_open")


def applies(grade: Grade, case: Case) -> bool:
    """Not once the case's table has been corrected to expect another answer."""
    return (grade.expected or "").casefold() == (case.expected or "").casefold()


def as_graded(own: Score, grade: Grade, case: Case, corpus: CorpusInfo) -> Score:
    """A right trial is always `answered`, since every other status counts as wrong in a comparison."""
    is_open_ended = grade.judged or case.expected is None
    unfinished = (grade.erred or own.status in ("truncated", "refused")) and not grade.right
    verdict = None if unfinished else _verdict(own, grade, case, corpus, is_open_ended=is_open_ended)
    # A judge accepts other words than the expected ones, so only its rejections can be doubted.
    differs = own.correct != grade.right and not (is_open_ended and grade.right)
    score = own if verdict == own.verdict else _with_verdict(own, verdict, case, corpus)
    overruled = is_open_ended or (verdict, grade.right) != (own.verdict, own.correct)

    def marks(of: Score | Unflagged) -> Json:
        tags = tuple(tag for tag in of.tags if not (overruled and tag in _OF_THE_TRUTH))
        cause = None if grade.right else GRADED_WRONG if overruled else of.cause
        return {"cause": cause, "tags": tags + (READ_OTHERWISE,) * differs}

    readings = {
        "graded_by": grade.by,
        "tool_answer": grade.answer,
        "own_verdict": own.verdict,
        "own_status": own.status,
    }
    changes = {
        "status": own.status if unfinished else "malformed" if verdict is None else "answered",
        "correct": grade.right,
        "if_dismissed": score.if_dismissed and Unflagged(**marks(score.if_dismissed)),
        "detail": score.detail | readings,
    }
    return score.model_copy(update=changes | marks(score))


def _verdict(own: Score, grade: Grade, case: Case, corpus: CorpusInfo, *, is_open_ended: bool) -> str | None:
    found = kind_of(case.shown, corpus).in_field(grade.answer) if grade.answer else None
    theirs = found.verdict if found else None
    if corpus.answers.kind in ("label", "choice") and case.expected is not None:
        # The diagonal of a confusion matrix must be the right trials.
        fitting = (v for v in (theirs, own.verdict) if v and is_right(case, corpus, v) == grade.right)
        return next(fitting, case.expected if grade.right else None)
    if is_open_ended:
        return own.verdict or theirs or ("(passed)" if grade.right else "(not passed)")
    return own.verdict or theirs or (case.expected if grade.right else None)


def _with_verdict(own: Score, verdict: str | None, case: Case, corpus: CorpusInfo) -> Score:
    """The model is not flagged for a mismatch with a verdict that we did not see it give."""
    wrong_risky = verdict is not None and verdict == corpus.labels.risky != case.expected
    return Score(
        status=own.status,
        verdict=verdict,
        thinking_form=own.thinking_form,
        tags=("wrong_risky",) * wrong_risky,
        detail={name: own.detail[name] for name in _OF_THE_REPLY if name in own.detail},
    )
