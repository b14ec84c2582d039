"""Files that share a name need not share a corpus."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping
from itertools import chain, count
from pathlib import Path

from bve_core.records import Corpus, Run, content_hash
from bve_core.store.database import Database
from bve_core.store.results import Results


def named_apart(corpus: Corpus, source: Path, results: Results) -> Corpus:
    """Under the name that this table has had, or else one that no other table has."""
    info = corpus.info
    stored = namesakes(results, info.study, info.name)
    here = (name for name, runs in stored.items() if any(run.source == str(source) for run in runs))
    name = next(here, None) or _most_alike(corpus, stored, results) or free_name(info.name, source, stored)
    return Corpus(info=info.model_copy(update={"name": name}), cases=corpus.cases)


def namesakes(results: Results, study: str, name: str) -> dict[str, list[Run]]:
    """The runs of each corpus that has the name, alone or after its folder."""
    found = defaultdict(list)
    for run in (journal.run for journal in results.own_journals()):
        if run.corpus.study == study and name in (run.corpus.name, run.corpus.name.rpartition("/")[2]):
            found[run.corpus.name].append(run)
    return found


def free_name(name: str, source: Path, taken: Container[str]) -> str:
    folders = [folder.name for folder in source.parents if folder.name not in (name, "")]
    longer = ("/".join([*reversed(folders[:depth]), name]) for depth in range(len(folders) + 1))
    return next(free for free in chain(longer, (f"{n}/{name}" for n in count(2))) if free not in taken)


def _most_alike(corpus: Corpus, stored: Mapping[str, list[Run]], results: Results) -> str | None:
    """A table that has moved holds half of its cases or more. A copy beside its original holds all."""
    sql = """SELECT DISTINCT corpus, shown_hash FROM trials JOIN cases USING (case_hash)
             WHERE list_contains(?, corpus) AND NOT withdrawn
             AND run_id IN (SELECT run_id FROM runs WHERE NOT example)"""
    rows = Database(results).rows(sql, [list(stored)]) if stored else []
    shown = {content_hash(case.shown) for case in corpus.cases} if rows else set()
    sizes = Counter(row["corpus"] for row in rows)
    for name, shared in Counter(row["corpus"] for row in rows if row["shown_hash"] in shown).most_common():
        is_copy = any(run.source and Path(run.source).exists() for run in stored[name])
        if shared >= sizes[name] * (1 if is_copy else 0.5):
            return name
    return None
