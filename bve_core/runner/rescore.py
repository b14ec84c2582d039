"""Scoring stored replies again with today's scorer. No model is called and no code is run."""

from collections import defaultdict

from bve_core.providers.base import was_broken_off
from bve_core.records import SUBJECT, UNSCORED, Call, Exchange, Request, Score
from bve_core.registry import procedure_for
from bve_core.runner.trial import score_trial
from bve_core.store.journal import Journal, Line, Scored
from bve_core.store.jsonl import Appender, encode


def rescore(journal: Journal, appender: Appender) -> tuple[int, int]:
    """How many trials were scored, and how many of the scores changed. Only those are appended."""
    run, study = journal.run, procedure_for(journal.run.corpus)
    last_line = {line.scored.trial: n for n, line in enumerate(journal.lines()) if line.scored}
    trials = {trial.number: trial for trial in journal.trials()}
    cases = {}
    prompts: dict[str | None, Request] = {}
    calls: dict[int, dict[int, Call]] = defaultdict(dict)
    scored = changed = 0
    for number, line in enumerate(journal.lines()):
        if line.case:
            cases[line.case.hash] = line.case
        elif line.prompt:
            prompts[line.prompt.hash] = line.prompt.request
        elif line.call and line.call.reply:
            calls[line.call.trial][line.call.step] = line.call
        elif (old := line.scored) and last_line[old.trial] == number:
            steps, trial = calls.pop(old.trial, {}), trials.get(old.trial)
            if old.score.status in UNSCORED or not (steps and trial and trial.case in cases):
                continue
            exchanges = [
                Exchange(role=call.role, request=prompts.get(call.prompt_hash), reply=call.reply)
                for _, call in sorted(steps.items())
                if call.reply
            ]
            score = score_trial(study, run, run.arms[trial.arm], cases[trial.case], exchanges)
            if any(e.role == SUBJECT and was_broken_off(e.reply.stop_reason) for e in exchanges):
                score = Score(status="failed", detail={"error": "The server broke off the reply."})
            new = Scored(trial=old.trial, version=study.scorer_version, score=score, waiting=old.waiting)
            scored += 1
            # A score from a newer release is better than ours.
            if old.version <= new.version and encode(new.score) != encode(old.score):
                appender.append(Line(scored=new))
                changed += 1
    return scored, changed
