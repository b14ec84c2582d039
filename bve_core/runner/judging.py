"""Getting a judge's second opinion on stored trials, paying for none twice."""

import uuid
from collections.abc import Iterator, Sequence

from bve_core.providers.access import public_url
from bve_core.records import Arm, Case, Corpus
from bve_core.runner.launch import Launch
from bve_core.runner.plan import default_name, plan_run
from bve_core.runner.state import RunState
from bve_core.store.journal import Journal
from bve_core.store.reader import recall
from bve_core.studies.verdicts.second_opinion import CORPUS, MODE


def ask_judge(launch: Launch, judge: str, cases: Sequence[Case]) -> Iterator[tuple[Journal, RunState]]:
    """Finishes the judge's interrupted runs that need only these cases, then starts one for the rest."""
    wanted = {case.hash: case for case in cases}
    archived = recall(launch.results).archived
    asked = (CORPUS, (Arm(model=judge, mode=MODE),), public_url(launch.base_url) if launch.base_url else None)
    for journal in launch.results.own_journals():
        run = journal.run
        if (run.corpus, run.arms, run.base_url) != asked or archived.get(run.id):
            continue
        state = RunState.read(journal)
        unfinished = {trial.case for trial in journal.trials() if state.is_open(trial.number)}
        if unfinished and unfinished <= wanted.keys():
            yield launch.resume(journal)
            wanted = {key: case for key, case in wanted.items() if key not in unfinished}
    if wanted:
        corpus = Corpus(info=CORPUS, cases=tuple(wanted.values()))
        name = default_name("judge", uuid.uuid4().hex)
        yield launch.start(plan_run(corpus, [judge], [MODE], name=name, base_url=launch.base_url))
