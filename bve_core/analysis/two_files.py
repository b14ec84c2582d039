"""One file of answers against another, in a results folder that lasts no longer than the comparison."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.compare import Comparison, compare_arms, with_holm
from bve_core.analysis.filters import Filters, unmatched
from bve_core.analysis.pairing import Pair
from bve_core.analysis.tallies import tally_arms
from bve_core.errors import InputError
from bve_core.importers.lm_eval.setup import is_lm_eval
from bve_core.intake.files import ImportOptions
from bve_core.intake.overlap import Subject
from bve_core.intake.side_by_side import StoredFile, import_side_by_side, namesake_files, no_case_in_common
from bve_core.runner.execute import Observer
from bve_core.store.database import Database
from bve_core.store.results import Results

_Arms = list[tuple[Subject, ArmInfo]]
"""Each with its file's own names for it."""


class Compared(NamedTuple):
    db: Database
    filters: Filters
    comparisons: list[Comparison]
    """After Holm. Those that share no case are among them."""
    gaps: list[str]
    """What was left out."""


@contextmanager
def compare_files(
    paths: Sequence[Path],
    options: ImportOptions,
    observer: Observer,
    filters: Filters,
    a: str | None = None,
    b: str | None = None,
) -> Iterator[Compared]:
    """The first file is side A. `a`, `b` and the filters' models and modes choose within the files."""
    if len(paths) != 2:
        raise InputError(
            f"It takes two files to compare, not {len(paths)}. To compare what one file holds, or more than "
            "two, open them with bve app FILE…, or import them and then name no file."
        )
    tasks, strays = _tasks(paths, options)
    with TemporaryDirectory(prefix="bve-") as folder:
        results = Results(Path(folder))
        stored = [
            import_side_by_side(
                two, results, replace(options, corpus=task or None), observer, one_corpus=True
            )
            for task, two in tasks.items()
        ]
        db, of_cases = Database(results), filters.but(models=(), modes=())
        if problem := unmatched(db, of_cases):
            raise InputError(problem)
        arms, pairs = list_arms(db, of_cases), list[Pair]()
        gaps = [f"{path} has no namesake in the other folder, and is left out." for path in strays]
        for files in stored:
            own = [arm for arm in arms if arm.corpus in (file.corpus for file in files)]
            if not own:
                continue
            sides = [_chosen(file, own, filters, name) for file, name in zip(files, (a, b), strict=True)]
            pairs += (met := _pairs(*sides))
            paired = {arm.id for pair in met for arm in pair}
            alone = [arm for side in sides for _, arm in side if arm.id not in paired]
            gaps += [f"{arm.label} has no counterpart in the other file, and is left out." for arm in alone]
        comparisons = compare_arms(db, of_cases, pairs, tally_arms(db, of_cases))
        if not any(comparison.paired for comparison in comparisons):
            raise InputError(
                _why_none(next(f for f in stored if f[0].corpus == pairs[0][0].corpus), pairs[0])
            )
        yield Compared(db, of_cases, with_holm(comparisons, keep_untested=True), gaps)


def _tasks(paths: Sequence[Path], options: ImportOptions) -> tuple[Mapping[str, Sequence[Path]], list[Path]]:
    """By corpus, the two files. Then those that are left out. A folder of lm-eval's is one file's worth."""
    folders = [path for path in paths if path.is_dir() and not is_lm_eval(path)]
    if not folders:
        return {options.corpus or "": paths}, []
    if len(folders) == 1:
        raise InputError.at(
            folders[0], None, "is a folder. Name two files, or two folders of namesake files."
        )
    return namesake_files(*folders)


def _why_none(files: Sequence[StoredFile], pair: Pair) -> str:
    for file, arm in zip(files, pair, strict=True):
        if arm.counts["failed"] == sum(arm.counts.values()):
            return f"{file.path}: every trial of {arm.label} failed or has no reply, so none is paired."
    return no_case_in_common(*files)


def _chosen(file: StoredFile, arms: Sequence[ArmInfo], filters: Filters, name: str | None) -> _Arms:
    def is_wanted(model: str, mode: str) -> bool:
        passes = model in (filters.models or [model]) and mode in (filters.modes or [mode])
        return passes and name in (None, model, mode, f"{model}:{mode}")

    # A corpus's own mode is stored in the corpus's spelling.
    found = [
        (own, arm)
        for own, (model, mode) in file.subjects.items()
        for arm in arms
        if arm.model == model and mode.casefold() == arm.mode.casefold() and is_wanted(*own)
        if arm.mode == mode or all((other.model, other.mode) != (model, mode) for other in arms)
    ]
    if not found:
        raise InputError.at(file.path, None, f"has no such side. It holds {_listed(file.subjects)}.")
    return found


def _pairs(firsts: _Arms, seconds: _Arms) -> list[Pair]:
    """A lone arm meets each of the others. Several meet their namesakes: by both names, model, or mode."""
    every = list(product(firsts, seconds))
    if 1 in (len(firsts), len(seconds)):
        return [(x, y) for (_, x), (_, y) in every]
    for part in (slice(2), slice(1), slice(1, 2)):
        pairs = [(x, y) for (one, x), (other, y) in every if one[part] == other[part]]
        if pairs and len({arm.id for pair in pairs for arm in pair}) == 2 * len(pairs):
            return pairs
    raise InputError(
        f"Each file holds several sides. Choose one of {_listed(dict(firsts))} with --a, "
        f"or one of {_listed(dict(seconds))} with --b."
    )


def _listed(subjects: Iterable[Subject]) -> str:
    return ", ".join(map(":".join, subjects))
