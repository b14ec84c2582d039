"""A table of cases changes between runs. What earlier runs say of its cases follows it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bve_core.errors import InputError
from bve_core.records import Case, Corpus, CorpusInfo, content_hash
from bve_core.registry import load_corpus, procedure_for
from bve_core.runner.rescore import rescore
from bve_core.store.journal import Journal, Line, Revision
from bve_core.store.results import Results
from bve_core.study import AskedRules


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
    shown = {content_hash(case.shown) for case in corpus.cases}
    for journal in journals:
        planned, known = list(_planned(journal)), journal.revisions()
        # Early journals gave every table of one name the same corpus.
        is_elsewhere = journal.run.source not in (None, source)
        if is_elsewhere and 2 * sum(content_hash(case.shown) in shown for case in planned) < len(planned):
            continue
        changes = [
            Revision(planned=old.hash, case=new)
            for old, new in zip(planned, _successors(planned, corpus, journal.run.corpus), strict=True)
            if new != known.get(old.hash, old)
        ]
        if changes:
            tell(_revise(journal, changes))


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
