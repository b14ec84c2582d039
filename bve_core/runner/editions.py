"""A table of cases changes between runs. What earlier runs say of its cases follows it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from bve_core.errors import InputError
from bve_core.records import NAMED, Case, Corpus, CorpusInfo, Run, question_hash
from bve_core.registry import load_corpus, procedure_for
from bve_core.runner.rereading import read_again, with_labels_of
from bve_core.runner.rescore import rescore
from bve_core.store.earlier import earlier_runs
from bve_core.store.journal import Journal, Line, Revision
from bve_core.store.naming import corpus_at, namesakes, plain_name, planned_cases
from bve_core.store.results import Results
from bve_core.study import AskedRules

_Changes = tuple[Journal, list[Revision]]


def table_of(run: Run) -> Corpus | None:
    """As it is today, if it is still there."""
    if not (run.source and Path(run.source).exists()):
        return None
    table = load_corpus(run.corpus.study, run.source, AskedRules.of(run.corpus))
    check_new_labels(table, run)
    return table


def check_new_labels(table: Corpus, run: Run) -> None:
    """A run's kind of answer vouches for the labels that it had. Others get the checks of a first reading."""
    if set(table.info.labels.names) - set(run.corpus.labels.names):
        load_corpus(run.corpus.study, run.source, AskedRules.of(run.corpus)._replace(kind=None))


def follow_table(table: Corpus, source: str | None, results: Results, tell: Callable[[str], None]) -> None:
    """Stored runs take over what was corrected in the table at `source`, and withdraw what has left it."""
    apply_changes(table, list(changes_to(table, source, results)), results, tell)


def changes_to(table: Corpus, source: str | None, results: Results) -> Iterator[_Changes]:
    info = table.info
    corpora = namesakes(results, info.study, plain_name(info.name))
    name = corpus_at(source, corpora) or info.name
    journals = [journal for journal in corpora.get(name, ()) if journal.run.source or journal.run.rerun]
    if not (journals and source and Path(source).exists()):
        return
    shown = _shown(table.cases)
    # Runs at this place come first: they show what the table held before it was edited.
    for journal in sorted(journals, key=lambda journal: journal.run.source != source):
        planned, known = list(planned_cases(journal)), journal.revisions()
        theirs = _shown(planned)
        if journal.run.source == source:
            shown |= theirs
        elif journal.run.source and 2 * len(theirs & shown) < len(theirs):
            continue  # This is only a small part of that run's table.
        now = _successors(planned, known, table, journal.run.corpus)
        changes = [
            Revision(planned=old.hash, case=new)
            for old, new in zip(planned, now, strict=True)
            if new != known.get(old.hash, old)
        ]
        if changes:
            yield journal, changes


def apply_changes(
    table: Corpus, changes: Sequence[_Changes], results: Results, tell: Callable[[str], None]
) -> None:
    for journal, revisions in changes:
        tell(_revise(journal, revisions))
    revised = {journal.run.id for journal, _ in changes}
    for run in earlier_runs(results, table.info.study, changes[0][0].run.corpus.name) if changes else ():
        if run.run.id in revised and (wider := with_labels_of(table.info, run.run.corpus)):
            read_again(run, wider, results, tell)


def is_cut_short(table: Corpus, latest: Journal, changes: Sequence[_Changes]) -> bool:
    """As a file is that is half written. One that has been run as it is was meant."""
    withdrawn = {change.planned for _, revisions in changes for change in revisions if change.case is None}
    now = _shown(table.cases)
    then = _shown(case for journal, _ in changes for case in planned_cases(journal))
    lost = _shown(c for journal, _ in changes for c in planned_cases(journal) if c.hash in withdrawn)
    return len(lost) >= max(3, len(then & now)) and _shown(planned_cases(latest)) != now


def _shown(cases: Iterable[Case]) -> set[str]:
    return {question_hash(case.shown) for case in cases}


def _successors(
    planned: Sequence[Case], known: Mapping[str, Case | None], table: Corpus, then: CorpusInfo
) -> list[Case | None]:
    """Each case as it is now. A stored reply still answers a case whose id or truth alone has changed."""
    kept = {case.hash for case in planned} & {case.hash for case in table.cases}
    unclaimed: dict[str, dict[str, Case]] = defaultdict(dict)
    if (
        len(kept) < len(planned)
        and procedure_for(then).scores_from_replies
        and then.answers.kind == table.info.answers.kind
    ):
        for case in table.cases:
            if case.hash not in kept:
                unclaimed[question_hash(case.shown)][case.id] = case
    retired = set(then.labels.names) - set(table.info.labels.names)

    def successor(old: Case) -> Case | None:
        alike, last = unclaimed[question_hash(old.shown)], known.get(old.hash) or old
        new = alike.pop(old.id if old.id in alike else next(iter(alike), ""), None)
        if new and any(
            new.shown.get(NAMED, {}).get(c, was) != was for c, was in old.shown.get(NAMED, {}).items()
        ):
            return None
        # A label that was renamed, split or merged makes no reply wrong that gave it.
        is_renamed = new and last.expected in retired and new.expected not in (None, *then.labels.names)
        return last if is_renamed else new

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
