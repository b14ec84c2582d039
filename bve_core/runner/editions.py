"""A table of cases changes between runs. Its name, and what earlier runs say of its cases, follow it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bve_core.errors import InputError
from bve_core.records import Case, Corpus, CorpusInfo, content_hash
from bve_core.registry import load_corpus, procedure_for
from bve_core.runner.rescore import rescore
from bve_core.store.database import Database
from bve_core.store.journal import Journal, Line, Revision
from bve_core.store.results import Results
from bve_core.study import AskedRules


def named_apart(corpus: Corpus, source: Path, results: Results) -> Corpus:
    """Under the name that this table has had, or else one that no other table has."""
    info = corpus.info
    namesakes = defaultdict(list)
    for journal in results.own_journals():
        stored = journal.run.corpus
        if stored.study == info.study and info.name in (stored.name, stored.name.rpartition("/")[2]):
            namesakes[stored.name].append(journal)
    here = [
        name for name, journals in namesakes.items() if any(j.run.source == str(source) for j in journals)
    ]
    name = next(iter(here), None) or _most_alike(corpus, list(namesakes), results)
    if name is None:
        folders = [folder.name for folder in source.parents if folder.name != info.name]
        longer = ("/".join([*reversed(folders[:depth]), info.name]) for depth in range(len(folders) + 1))
        name = next(
            (free for free in longer if free not in namesakes), f"{content_hash(str(source))[:6]}/{info.name}"
        )
    return Corpus(info=info.model_copy(update={"name": name}), cases=corpus.cases)


def follow_table(info: CorpusInfo, source: str | None, results: Results, tell: Callable[[str], None]) -> None:
    """Stored runs take over what was corrected in the table at `source`, and withdraw what has left it."""
    journals = [
        journal
        for journal in results.own_journals()
        if (journal.run.corpus.study, journal.run.corpus.name) == (info.study, info.name)
        and (journal.run.source or journal.run.rerun)
    ]
    if not (journals and source and Path(source).exists()):
        return
    corpus = load_corpus(info.study, source, AskedRules.of(info))
    for journal in journals:
        planned, known = list(_planned(journal)), journal.revisions()
        changes = [
            Revision(planned=old.hash, case=new)
            for old, new in zip(planned, _successors(planned, corpus, journal.run.corpus), strict=True)
            if new != known.get(old.hash, old)
        ]
        if changes:
            tell(_revise(journal, changes))


def _most_alike(corpus: Corpus, names: Sequence[str], results: Results) -> str | None:
    """The stored corpus of which the table still holds half or more: it has moved, or been copied."""
    sql = """SELECT DISTINCT corpus, shown_hash FROM trials JOIN cases USING (case_hash)
             WHERE list_contains(?, corpus) AND NOT withdrawn
             AND run_id IN (SELECT run_id FROM runs WHERE NOT example)"""
    rows = Database(results).rows(sql, [names]) if names else []
    shown = {content_hash(case.shown) for case in corpus.cases} if rows else set()
    sizes = Counter(row["corpus"] for row in rows)
    shared = Counter(row["corpus"] for row in rows if row["shown_hash"] in shown)
    return next((name for name, count in shared.most_common() if 2 * count >= sizes[name]), None)


def _planned(journal: Journal) -> Iterator[Case]:
    for line in journal.lines_as_written():
        if line.trial:
            return
        if line.case:
            yield line.case


def _successors(planned: Sequence[Case], corpus: Corpus, then: CorpusInfo) -> list[Case | None]:
    """Each case as it is now. A stored reply still answers a case whose id or truth alone has changed."""
    kept = {case.hash for case in planned} & {case.hash for case in corpus.cases}
    unclaimed: dict[str, dict[str, Case]] = defaultdict(dict)
    if (
        len(kept) < len(planned)
        and procedure_for(then).scores_from_replies
        and then.answers.kind == corpus.info.answers.kind
    ):
        for case in corpus.cases:
            if case.hash not in kept and (
                not then.labels.names or case.expected in (None, *then.labels.names)
            ):
                unclaimed[content_hash(case.shown)][case.id] = case

    def successor(old: Case) -> Case | None:
        alike = unclaimed[content_hash(old.shown)]
        return alike.pop(old.id if old.id in alike else next(iter(alike), ""), None)

    return [old if old.hash in kept else successor(old) for old in planned]


def _revise(journal: Journal, changes: Sequence[Revision]) -> str:
    name, withdrawn = journal.run.name, sum(change.case is None for change in changes)
    try:
        with journal.appending() as appender:
            for change in changes:
                appender.append(Line(revised=change))
            _, rescored = rescore(journal, appender)
    except InputError as error:
        raise InputError(
            f"The table has changed since {name!r} began, which cannot follow it yet. {error}"
        ) from None
    return (
        f"The table has changed since {name}: {len(changes) - withdrawn:,} of its cases were updated, which "
        f"changed {rescored:,} scores, and {withdrawn:,} were withdrawn."
    )
