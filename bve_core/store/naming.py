"""Tables that share a name need not share a corpus."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, count
from pathlib import Path, PureWindowsPath

from bve_core.errors import InputError
from bve_core.records import Case, Corpus, CorpusInfo, Run, question_hash
from bve_core.store.journal import Journal
from bve_core.store.results import Results

_MOVED_FROM = "moved_from"
"""In a corpus's meta. A run may hold too few of its table's cases to show where they were before."""
_CHOSEN = "name_chosen"
"""In a corpus's meta. The run has no table, and was given its corpus with the stored ones in view."""
_SAME_TABLE = 0.5
_Corpora = dict[str, list[Journal]]


def named_journals(results: Results) -> list[Journal]:
    """The user's own, oldest first, each under the name of its corpus."""
    return told_apart(results.own_journals())


def told_apart(journals: Sequence[Journal]) -> list[Journal]:
    """A journal from another folder or an earlier release may state a name that another table had first."""
    ordered = sorted(journals, key=lambda journal: (journal.run.created, journal.run.id))
    families = defaultdict(list)
    for journal in ordered:
        families[journal.run.corpus.study, plain_name(journal.run.corpus.name)].append(journal)
    names = {run_id: name for family in families.values() for run_id, name in _names(family)}
    return [_renamed(journal, names.get(journal.run.id)) for journal in ordered]


def named_apart(corpus: Corpus, source: Path, results: Results) -> Corpus:
    """Under the name that this table has had, or else one that no other table has."""
    info = corpus.info
    stored = namesakes(results, info.study, info.name)
    name, meta = corpus_at(str(source), stored), info.meta
    if not name and (name := _continued(corpus, source, stored)):
        places = list(filter(None, (_place(journal.run) for journal in stored[name])))
        meta = meta | {_MOVED_FROM: places[-1]} if places else meta
    named = {"name": name or free_name(info.name, str(source), stored), "meta": meta}
    return Corpus(info=info.model_copy(update=named), cases=corpus.cases)


def as_chosen(info: CorpusInfo) -> CorpusInfo:
    return info.model_copy(update={"meta": info.meta | {_CHOSEN: True}})


def namesakes(results: Results, study: str, name: str) -> _Corpora:
    """The journals of each corpus that has the name, alone or after its folder."""
    found = defaultdict(list)
    for journal in named_journals(results):
        corpus = journal.run.corpus
        if corpus.study == study and name in (corpus.name, plain_name(corpus.name)):
            found[corpus.name].append(journal)
    return dict(found)


def corpus_at(source: str | None, corpora: _Corpora) -> str | None:
    having = (name for name, runs in corpora.items() if any(j.run.source == source for j in runs))
    return next(having, None) if source else None


def plain_name(name: str) -> str:
    return name.rpartition("/")[2]


def free_name(name: str, source: str, taken: Container[str]) -> str:
    folders = [folder.name for folder in PureWindowsPath(source).parents if folder.name not in (name, "")]
    longer = ("/".join([*reversed(folders[:depth]), name]) for depth in range(len(folders) + 1))
    return next(free for free in chain(longer, (f"{n}/{name}" for n in count(2))) if free not in taken)


def _names(family: Sequence[Journal]) -> Iterator[tuple[str, str]]:
    """Of each run of a table, and each rerun, by id."""
    corpora: _Corpora = {}
    for journals in _tables(family):
        run = journals[0].run
        place = _place(run)
        joinable = _not_beside(Path(place), corpora) if place else corpora
        stated, stating = run.corpus.name, _stating(run.corpus.name, joinable)
        name = (
            corpus_at(run.corpus.meta.get(_MOVED_FROM), joinable)
            or _most_alike(journals, stating)
            or next((its for its, others in stating.items() if _may_be_parts(journals, others)), None)
            or (free_name(plain_name(stated), place or "", corpora) if stated in corpora else stated)
        )
        corpora.setdefault(name, []).extend(journals)
        yield from ((journal.run.id, name) for journal in journals)
    for journal in family:
        if journal.run.rerun and (stating := _stating(journal.run.corpus.name, corpora)):
            chosen = _most_alike([journal], stating) if len(stating) > 1 else None
            yield journal.run.id, chosen or next(iter(stating))


def _tables(family: Sequence[Journal]) -> list[list[Journal]]:
    """The runs of each table, the earliest table first. Early imports do not say where theirs was."""
    tables: _Corpora = {}
    for journal in family:
        if place := _place(journal.run):
            tables.setdefault(place, []).append(journal)
    placed = {place: list(journals) for place, journals in tables.items()}
    for journal in family:
        run = journal.run
        if run.delivery == "import" and not (run.source or run.corpus.meta.get(_CHOSEN)):
            key = _most_alike([journal], _stating(run.corpus.name, placed)) or run.id
            tables.setdefault(key, []).append(journal)
    return sorted(tables.values(), key=lambda journals: min(journal.run.created for journal in journals))


def _may_be_parts(some: Sequence[Journal], others: Sequence[Journal]) -> bool:
    """Of one table. Where either has no place, only one id for two cases shows that they are not."""
    if all(any(_place(journal.run) for journal in journals) for journals in (some, others)):
        return False
    mine, theirs = (
        {case_id: shown for j in journals for case_id, shown in _planned(j.path, j.run.id).items()}
        for journals in (some, others)
    )
    common = mine.keys() & theirs.keys()
    return sum(mine[case_id] == theirs[case_id] for case_id in common) >= _SAME_TABLE * len(common)


def _place(run: Run) -> str | None:
    """Its table's path, on any system. A built-in corpus has none."""
    return run.source if run.source and PureWindowsPath(run.source).anchor else None


def _stating(name: str, corpora: _Corpora) -> _Corpora:
    return {
        its: journals
        for its, journals in corpora.items()
        if name == its or any(journal.run.corpus.name == name for journal in journals)
    }


def _most_alike(journals: Sequence[Journal], corpora: _Corpora) -> str | None:
    def likeness(name: str) -> float:
        shares = (_share(a.path, b.path, (a.run.id, b.run.id)) for a in journals for b in corpora[name][::-1])
        return next((share for share in shares if share >= _SAME_TABLE), 0)

    best = max(corpora, key=likeness, default=None)
    return best if best and likeness(best) else None


@lru_cache(maxsize=4096)
def _share(one: Path, other: Path, ids: tuple[str, str]) -> float:
    """Of the smaller plan's cases, those that the other has too."""
    first, second = set(_planned(one, ids[0]).values()), set(_planned(other, ids[1]).values())
    return len(first & second) / max(1, min(len(first), len(second)))


@lru_cache(maxsize=32)
def _planned(path: Path, run_id: str) -> Mapping[str, str]:
    """What each case shows, by id. A plan never changes, so it is remembered by its run's id."""
    with suppress(InputError):
        return {case.id: question_hash(case.shown) for case in planned_cases(Journal.open(path))}
    return {}


def _continued(corpus: Corpus, source: Path, stored: _Corpora) -> str | None:
    """A table that has moved holds half of its cases or more."""
    stored = _not_beside(source, stored)
    shown = {question_hash(case.shown) for case in corpus.cases} if stored else set()
    current = {name: set(chain.from_iterable(map(_current, journals))) for name, journals in stored.items()}
    for name in sorted(stored, key=lambda name: -len(shown & current[name])):
        if len(shown & current[name]) >= max(1, len(current[name]) * _SAME_TABLE):
            return name
    return None


def _current(journal: Journal) -> Iterator[str]:
    revisions = journal.revisions()
    return (question_hash(case.shown) for case in planned_cases(journal) if revisions.get(case.hash, case))


def _not_beside(source: Path, corpora: _Corpora) -> _Corpora:
    """Two files that are both in place are two tables, however alike: each is corrected by itself."""
    return {
        name: journals
        for name, journals in corpora.items()
        if not any(_are_two_files(source, Path(at)) for at in {_place(j.run) for j in journals} if at)
    }


def _are_two_files(*both: Path) -> bool:
    """A table can also be named by its folder or its TOML file."""
    with suppress(OSError, ValueError):
        if both[0].samefile(both[1]):
            return False
        one_folder = len({path if path.is_dir() else path.parent for path in both}) == 1
        return not (one_folder and any(path.is_dir() or path.suffix.lower() == ".toml" for path in both))
    return False


def planned_cases(journal: Journal) -> Iterator[Case]:
    """As they were when the run began."""
    for line in journal.lines_as_written():
        if line.trial:
            return
        if line.case:
            yield line.case


def _renamed(journal: Journal, name: str | None) -> Journal:
    run = journal.run
    if name in (None, run.corpus.name):
        return journal
    corpus = run.corpus.model_copy(update={"name": name})
    return Journal(journal.path, run.model_copy(update={"corpus": corpus}))
