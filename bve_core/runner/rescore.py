"""Scoring stored replies again with today's scorer. No model is called and no code is run."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator

from bve_core.providers.base import was_broken_off
from bve_core.records import SUBJECT, UNSCORED, AskKey, Call, Exchange, Request, Score
from bve_core.registry import procedure_for
from bve_core.runner.trial import score_trial
from bve_core.store.journal import Journal, Line, Note, Scored
from bve_core.store.jsonl import Appender, encode, now

Step = Callable[[int], None]
"""Is told how many trials have been scored."""


def rescore(
    journal: Journal, appender: Appender, only: Container[int] | None = None, step: Step | None = None
) -> tuple[int, int]:
    """How many trials were scored, and how many scores changed. A newer scorer's are appended regardless."""
    scored = changed = outdated = 0
    for old, new in new_scores(journal, only, step):
        scored += 1
        differs = encode(new.score) != encode(old.score)
        # A score from a newer release is better than ours.
        if old.version < new.version or (old.version == new.version and differs):
            appender.append(Line(scored=new))
            changed, outdated = changed + differs, outdated + (old.version < new.version)
    if outdated:
        text = f"{outdated:,} stored replies were scored again by a newer scorer. No model was called."
        appender.append(Line(note=Note(at=now(), kind="rescored", text=text)))
    return scored, changed


def new_scores(
    journal: Journal, only: Container[int] | None = None, step: Step | None = None
) -> Iterator[tuple[Scored, Scored]]:
    """Each scored trial's last score, and today's."""
    run, study = journal.run, procedure_for(journal.run.corpus)
    last_line = {line.scored.trial: n for n, line in enumerate(journal.lines()) if line.scored}
    trials = {trial.number: trial for trial in journal.trials()}
    cases = {}
    prompts: dict[str | None, Request] = {}
    calls: dict[int, dict[AskKey, Call]] = defaultdict(dict)
    done = 0
    for number, line in enumerate(journal.lines()):
        if line.case:
            cases[line.case.hash] = line.case
        elif line.prompt:
            prompts[line.prompt.hash] = line.prompt.request
        elif line.call and line.call.reply:
            calls[line.call.trial][line.call.key] = line.call
        elif (old := line.scored) and last_line.get(old.trial) == number:
            steps, trial = calls.pop(old.trial, {}), trials.get(old.trial)
            if old.score.status in UNSCORED or (only is not None and old.trial not in only):
                continue
            if steps and trial and trial.case in cases:
                exchanges = [
                    Exchange(role=call.role, request=prompts.get(call.prompt_hash), reply=call.reply)
                    for call in sorted(steps.values(), key=lambda call: call.step)
                    if call.reply
                ]
                score = score_trial(study, run, run.arms[trial.arm], cases[trial.case], exchanges)
                if any(e.role == SUBJECT and was_broken_off(e.reply.stop_reason) for e in exchanges):
                    score = Score(status="failed", detail={"error": "The server broke off the reply."})
            elif old.version < study.scorer_version:
                score = _without_reading(old.score)
            else:
                continue
            yield old, Scored(trial=old.trial, version=study.scorer_version, score=score, waiting=old.waiting)
            if step:
                step(done := done + 1)


def _without_reading(score: Score) -> Score:
    """Where the line with the reply is damaged, the outcome stands and an old detector's word does not."""
    cleared = dict.fromkeys(("mismatch", "mismatch_kind", "mismatch_strength", "reasoning_says"))
    detail = {
        name: value for name, value in score.detail.items() if name not in ("flags", "supports", "quote")
    }
    return score.model_copy(update=cleared | {"detail": detail, "cause": score.cause and "other"})
