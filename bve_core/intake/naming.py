"""The corpus and mode of a file that names none: those of its names, unless they stand for other ones."""

from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

from bve_core.importers.base import OwnCases, Way
from bve_core.intake.matching import KnownCases, stored_clues, written_clues
from bve_core.store.arms import foreign_marks
from bve_core.store.earlier import EarlierRun, earlier_runs
from bve_core.store.naming import free_name, namesakes
from bve_core.store.results import Results


def corpus_name(own: OwnCases, results: Results, study: str) -> str:
    stored = {
        name: runs
        for name in namesakes(results, study, own.corpus)
        if (runs := earlier_runs(results, study, name))
    }
    alike = (name for name, runs in stored.items() if _has_the_cases(own, runs))
    return next(alike, None) or free_name(own.corpus, str(Path(own.file).resolve()), stored)


def name_mode(way: Way, results: Results, study: str) -> str:
    """Two ways in which one model was asked need two names, or neither could be named in a comparison."""
    arms = [
        arm
        for name in namesakes(results, study, way.corpus)
        for run in earlier_runs(results, study, name)
        for arm in run.arms.values()
    ]
    taken = {a.mode.name for a in arms if a.model == way.model and foreign_marks(a.mode) != way.asked}
    alike = [a.mode.name for a in arms if foreign_marks(a.mode) == way.asked]
    known = [name for name in alike if name == way.mode or name.startswith(f"{way.mode}-")]
    described = [f"{way.mode}-{way.particulars}"] * bool(way.particulars)
    names = chain(known, [way.mode], described, (f"{way.mode}-{n}" for n in count(2)))
    return next(name for name in names if name not in taken)


def _has_the_cases(own: OwnCases, runs: Sequence[EarlierRun]) -> bool:
    cases = [own.cases[row] for row in next(iter(own.rounds.values()))]
    rows, with_options = list(map(written_clues, cases)), any(case.options for case in cases)
    stored = [stored_clues(case, with_options=with_options) for run in runs for case in run.cases()]
    mine, theirs = ({clues.question for clues in side} - {None} for side in (rows, stored))
    if not (mine and theirs) or 2 * len(mine & theirs) >= min(len(mine), len(theirs)):
        return True
    # One model in one mode words a question one way.
    if {subject[:2] for subject in own.rounds} & {(a.model, a.mode.name) for a in runs[0].arms.values()}:
        return False
    known = KnownCases()
    for clues in stored:
        known.add(clues)
    return 2 * sum(map(bool, known.match(rows))) > min(len(rows), len(known))
