"""The cases of a file, paired with those that its corpus already has."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from bve_core.answers.label import find_label, usual_spellings
from bve_core.errors import InputError
from bve_core.importers.base import OwnCases
from bve_core.intake.earlier import EarlierRun
from bve_core.intake.matching import NO_QUESTION, Clues, KnownCases, stored_question, written_question
from bve_core.records import Case, Corpus, CorpusInfo
from bve_core.study import AskedRules, Study, WrittenCase

_LISTED = 50
Warn = Callable[[str], None]


class RowCases(NamedTuple):
    corpus: Corpus
    of_row: Sequence[Case]


class _Pair(NamedTuple):
    case: Case
    agrees: bool
    same_question: bool


def pair_with_stored(
    own: OwnCases,
    study: Study,
    asked: AskedRules,
    earlier: Sequence[EarlierRun],
    warn: Warn,
) -> RowCases:
    """A row adopts the stored case, unless it expects another answer: then it keeps its own."""
    known, with_options = KnownCases(), any(case.options for case in own.cases)
    versions: dict[tuple[str, str | None], Case] = {}
    alike = [run for run in earlier if run.run.corpus.answers.kind == asked.kind]
    for run in earlier:
        for case in run.cases():
            known.add(case.id, stored_question(case, with_options=with_options))
            if run in alike:
                versions.setdefault(_version(case), case)
    ids, same_question = _ids(own, known)
    stored = alike[-1].run.corpus if alike else None
    info, written = _as_cases(own, ids, study, asked, stored)
    del known
    seen_ids = {case_id for case_id, _ in versions}
    for (model, mode, _), rows in own.rounds.items():
        pairs = [
            _Pair(written[row], _version(written[row]) in versions, same_question[row])
            for row in rows
            if ids[row] in seen_ids
        ]
        _check_agreement(pairs, own, rows, f"{model} in the mode {mode}")
        if differing := _differing(pairs):
            warn(
                f"The expected answer of {differing} differs from an earlier one. "
                "Each keeps its own, and they are not paired."
            )
        for row in rows:
            written[row] = versions.setdefault(_version(written[row]), written[row])
            seen_ids.add(ids[row])
    return RowCases(Corpus(info=info, cases=tuple({case.hash: case for case in written}.values())), written)


def find_in_table(own: OwnCases, corpus: Corpus, study: Study, warn: Warn) -> RowCases:
    """With --cases, the table has the last word on every case."""
    known, with_options = KnownCases(), any(case.options for case in own.cases)
    for case in corpus.cases:
        known.add(case.id, stored_question(case, with_options=with_options))
    cases, found = {case.id: case for case in corpus.cases}, {}
    for rows, clues in _rounds(own):
        # A table with ids is sorted by them, so its order is not the file's.
        matched = known.match(
            list(dict.fromkeys(clues)) if clues[0].id else clues,
            by_order=known.is_numbered and len(rows) == len(known),
        )
        for row, case_id in zip(rows, _spread(clues, matched), strict=True):
            if case_id is None:
                which = repr(own.cases[row].id) if own.cases[row].id else "with this row's question"
                problem = f"the corpus {corpus.info.name!r} has no case {which}"
                raise InputError(f"{own.cases[row].where}: {problem}; check --cases, or add --map id=COLUMN")
            found[row] = cases[case_id]
    of_row = [found[row] for row in range(len(own.cases))]
    if all(case.expected for case in own.cases) and "input" in corpus.cases[0].shown:
        _, written = _as_cases(
            own, [case.id for case in of_row], study, AskedRules.of(corpus.info), corpus.info, of_row
        )
        pairs = [
            _Pair(case, case.expected == mine.expected, known.has_question(case.id, written_question(row)))
            for case, mine, row in zip(of_row, written, own.cases, strict=True)
        ]
        _check_agreement(pairs, own, range(len(pairs)), "the file")
        if differing := _differing(pairs):
            warn(f"The expected answer of {differing} differs from that of --cases, which is the one used.")
    return RowCases(corpus, of_row)


def _version(case: Case) -> tuple[str, str | None]:
    accepted = case.truth.get("accepted")
    return case.id, "\n".join(sorted(accepted)) if accepted else case.expected


def _rounds(own: OwnCases) -> Iterator[tuple[Sequence[int], list[Clues]]]:
    for rows in own.rounds.values():
        yield rows, [Clues(own.cases[row].id, written_question(own.cases[row])) for row in rows]


def _spread(clues: Sequence[Clues], matched: Sequence[str | None]) -> Sequence[str | None]:
    """A call that was made again has two rows, which are matched as one."""
    if not clues[0].id:
        return matched
    by_clues = dict(zip(dict.fromkeys(clues), matched, strict=True))
    return [by_clues[row] for row in clues]


def _ids(own: OwnCases, known: KnownCases) -> tuple[list[str], list[bool]]:
    """For each row, its case's id, and whether that case is known to ask the same."""
    ids, same_question = [""] * len(own.cases), [False] * len(own.cases)
    for rows, clues in _rounds(own):
        matched = _spread(clues, known.match(list(dict.fromkeys(clues)) if clues[0].id else clues))
        new: dict[str, str] = {}
        for row, clue, case_id in zip(rows, clues, matched, strict=True):
            same_question[row] = case_id is not None and known.has_question(case_id, clue.question)
            ids[row] = case_id or new.get(clue.id) or known.add_new(clue)
            if clue.id:
                new[clue.id] = ids[row]
    return ids, same_question


def _as_cases(
    own: OwnCases,
    ids: Sequence[str],
    study: Study,
    asked: AskedRules,
    stored: CorpusInfo | None,
    like: Sequence[Case] = (),
) -> tuple[CorpusInfo, list[Case]]:
    """Each row's case as the file has it. `like` lends each row the question of a table's case."""
    drafts: dict[tuple[int, str], WrittenCase] = {}
    taken: Counter[str] = Counter()
    for row, (case, case_id) in enumerate(zip(own.cases, ids, strict=True)):
        if (id(case), case_id) not in drafts:
            # A corpus has each id once, and a file may hold several versions of a case.
            unique = f"{case_id}\0{taken[case_id]}" if taken[case_id] else case_id
            taken[case_id] += 1
            draft = case._replace(id=unique, inputs=case.inputs or {NO_QUESTION: f"({case_id})"})
            drafts[id(case), case_id] = _with_question_of(like[row], draft) if like else draft
    try:
        corpus = study.corpus_of(own.corpus, list(drafts.values()), asked, _labels(own, stored))
    except InputError as error:
        if stored is None or like:
            raise
        hint = f"The corpus {own.corpus!r} is already stored, with {asked.kind} answers."
        raise InputError(f"{error}. {hint} If this is another, name it with --corpus.") from None
    made = {case.id: _named(case, case.id.partition("\0")[0]) for case in corpus.cases}
    info = corpus.info
    if stored:
        labels = stored.labels.model_copy(update={"names": info.labels.names})
        same = labels == stored.labels
        info = (
            stored.model_copy(update={"answers": info.answers})
            if same
            else info.model_copy(update={"labels": labels})
        )
    return info, [made[drafts[id(case), case_id].id] for case, case_id in zip(own.cases, ids, strict=True)]


def _with_question_of(case: Case, draft: WrittenCase) -> WrittenCase:
    options = json.dumps(case.shown["options"]) if "options" in case.shown else ""
    return draft._replace(inputs=case.shown["input"], options=draft.options or options)


def _named(case: Case, case_id: str) -> Case:
    if case.id == case_id:
        return case
    fields = case.model_dump(exclude={"id", "hash", "cluster"})
    return Case.of(case_id, cluster=None if case.cluster == case.id else case.cluster, **fields)


def _labels(own: OwnCases, stored: CorpusInfo | None) -> Sequence[str]:
    """A file may hold only some of its corpus's labels, or bring a new one."""
    if stored is None or not (names := stored.labels.names):
        return own.labels
    brought = own.labels or usual_spellings(case.expected for case in own.cases).values()
    return [*names, *(name for name in dict.fromkeys(brought) if not find_label(name, names))]


def _check_agreement(pairs: Sequence[_Pair], own: OwnCases, rows: Sequence[int], whose: str) -> None:
    """Unrelated cases agree by chance, the more often the more one answer prevails."""
    guessed = [pair for pair in pairs if not pair.same_question]
    answers = Counter(pair.case.expected for pair in guessed)
    by_chance = 1 - sum((times / len(guessed)) ** 2 for times in answers.values())
    for among, tolerated in ((guessed, min(0.25, by_chance / 2)), (pairs, 0.5)):
        differ = sum(not pair.agrees for pair in among)
        if differ > max(2, tolerated * len(among)) or differ == len(among) == len(pairs) == 2:
            raise InputError(
                f"{own.cases[rows[0]].where.rpartition(', ')[0]}: these are not the corpus's cases. "
                f"For {whose}, {differ:,} of {len(among):,} expect another answer: {_differing(among, 5)}. "
                "Name another --corpus, or the column of ids with --map id=COLUMN. "
                "If the earlier import was wrong, add --replace."
            )


def _differing(pairs: Iterable[_Pair], most: int = _LISTED) -> str:
    ids = list(dict.fromkeys(pair.case.id for pair in pairs if not pair.agrees))
    return ", ".join(ids[:most]) + f" and {len(ids) - most:,} more" * (len(ids) > most)
