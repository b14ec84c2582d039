"""The cases of a file, paired with those that its corpus already has."""

import json
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from bve_core.answers.label import find_label, usual_spellings
from bve_core.errors import InputError
from bve_core.importers.base import OwnCases
from bve_core.intake.agreement import Pair, check_agreement, differing_ids
from bve_core.intake.matching import NO_QUESTION, Clues, KnownCases, stored_clues, written_clues
from bve_core.intake.shuffles import align, is_shuffled
from bve_core.records import Case, Corpus, CorpusInfo
from bve_core.store.earlier import EarlierRun
from bve_core.study import AskedRules, Study, WrittenCase

Warn = Callable[[str], None]
_Version = tuple[str, str | None]
_ADVICE = (
    "Name another --corpus, or the column of ids with --map id=COLUMN. "
    "If this corrects an import of the same model and mode, add --replace."
)


class RowCases(NamedTuple):
    corpus: Corpus
    of_row: Sequence[Case]
    reworded: Mapping[int, str] = {}
    """By row, the file's own words for a question that its case words otherwise."""
    corrected: Container[tuple[str, int]] = ()
    """The runs and arms that --replace found these cases in, whatever ids they had there."""
    letters: Mapping[int, dict[str, str]] = {}
    """By row, where it has its case's options in another order."""


def overlapped(own: OwnCases, earlier: Sequence[EarlierRun]) -> set[tuple[str, int]]:
    """The imported runs and arms that hold a trial of the file."""
    ids, _ = _ids(own, earlier, may_be_reworded=True)
    slots = {(*subject, ids[row]) for subject, rows in own.rounds.items() for row in rows}
    found = set()
    for run in (run for run in earlier if run.run.delivery == "import"):
        id_of = {case.hash: case.id for case in run.cases()}
        for trial in run.journal.trials():
            arm = run.arms.get(trial.arm)
            if arm and (arm.model, arm.mode.name, trial.repeat, id_of.get(trial.case)) in slots:
                found.add((run.run.id, trial.arm))
    return found


def pair_with_stored(
    own: OwnCases, study: Study, asked: AskedRules, earlier: Sequence[EarlierRun], warn: Warn
) -> RowCases:
    """A row adopts the stored case, unless it expects another answer: then it keeps its own."""
    ids, same_question = _ids(own, earlier)
    if renamed := next(
        (case for case, new in zip(own.cases, ids, strict=True) if new == f"{case.id} (2)"), None
    ):
        warn(
            f"Ids such as {renamed.id!r} already stand for other questions, so their rows are other cases. "
            "To pair a translation by id, archive this run and import it with --map input=."
        )
    alike = [run for run in earlier if run.run.corpus.answers.kind == asked.kind]
    stored = alike[-1].run.corpus if alike else None
    own = _expecting_as_stored(own, ids, same_question, alike)
    try:
        info, of_row = _as_cases(own, ids, study, asked, stored)
    except InputError as error:
        is_about_a_row = str(error).startswith(f"{own.file}, ")
        if stored is None or not is_about_a_row:
            raise
        hint = f"The corpus {own.corpus!r} is already stored, with {asked.kind} answers."
        raise InputError(f"{error}. {hint} If this is another, name it with --corpus.") from None
    has_options = info.answers.kind == "choice" or any(case.options for case in own.cases)
    letters = align(of_row, (case for run in alike for case in run.cases())) if has_options else {}
    as_written = list(of_row) if info.answers.kind == "choice" else of_row
    versions, seen_ids = _adopt(of_row, alike)
    shuffled = []
    differing: list[Pair] = []
    reworded = {}
    for rows in own.rounds.values():
        met = (row for row in rows if ids[row] in seen_ids)
        pairs = [Pair(of_row[row], _version(of_row[row]) in versions, same_question[row]) for row in met]
        check_agreement(pairs, own.file, _ADVICE)
        differing += (pair for pair in pairs if not pair.agrees)
        for row in rows:
            if ids[row] in seen_ids and (row in letters or not same_question[row]):
                reworded[row] = "\n\n".join([*own.cases[row].inputs.values(), own.cases[row].options]).strip()
            of_row[row] = versions.setdefault(_version(of_row[row]), of_row[row])
            if is_shuffled(as_written[row], of_row[row]):
                of_row[row] = as_written[row]
                shuffled.append(Pair(of_row[row], agrees=False, same_question=True))
            seen_ids.add(ids[row])
    if differing:
        warn(
            "These cases had another expected answer before. Each side keeps its own, and they are not "
            f"paired: {differing_ids(differing)}."
        )
    if shuffled:
        warn(
            "These cases had their options in another order before, and differ besides, so they are not "
            f"paired: {differing_ids(shuffled)}."
        )
    cases = (*versions.values(), *(pair.case for pair in shuffled))
    return RowCases(Corpus(info=info, cases=cases), of_row, reworded, letters=letters)


def find_in_table(own: OwnCases, corpus: Corpus, study: Study, warn: Warn) -> RowCases:
    """With --cases, the table has the last word on every case."""
    known, with_options = KnownCases(), any(case.options for case in own.cases)
    for case in corpus.cases:
        known.add(stored_clues(case, with_options=with_options))
    cases, found = {case.id: case for case in corpus.cases}, {}
    for rows, clues in _rounds(own):
        # A table with ids is sorted by them, so its order is not the file's.
        by_order = known.is_numbered and len(rows) == len(known)
        for row, clue, case_id in zip(rows, clues, known.match(clues, by_order=by_order), strict=True):
            if case_id is None:
                if known.with_id(clue.id):
                    raise InputError(
                        f"{own.cases[row].where}: the case {clue.id!r} asks another question in --cases. "
                        "To match by id alone, as for a translation, add --map input=."
                    )
                which = f"{clue.id!r}; check --cases" if clue.id else "for this row; add --map id=COLUMN"
                raise InputError(
                    f"{own.cases[row].where}: the corpus {corpus.info.name!r} has no case {which}"
                )
            found[row] = cases[case_id]
    of_row, letters = [found[row] for row in range(len(own.cases))], {}
    if all(case.expected for case in own.cases) and "input" in corpus.cases[0].shown:
        asking = own._replace(cases=list(map(_with_question_of, of_row, own.cases)))
        _, written = _as_cases(asking, [c.id for c in of_row], study, AskedRules.of(corpus.info), corpus.info)
        if corpus.info.answers.kind == "choice":
            letters = align(written, corpus.cases)
        pairs = [
            Pair(
                case, case.expected == mine.expected, known.has_question(case.id, written_clues(row).question)
            )
            for case, mine, row in zip(of_row, written, own.cases, strict=True)
        ]
        if moved := next(
            (mine for mine, case in zip(written, of_row, strict=True) if is_shuffled(mine, case)), None
        ):
            raise InputError.at(
                own.file, None, f"the options of {moved.id} are in another order than in --cases"
            )
        for pair, mine in zip(pairs, own.cases, strict=True):
            if mine.graded and not pair.agrees and pair.case.expected is not None:
                problem = (
                    f"its target is {mine.expected!r}, but {pair.case.id} expects {pair.case.expected!r}"
                )
                raise InputError(f"{mine.where}: {problem}")
        check_agreement(pairs, own.file, "Check --cases, or leave the column out with --map expected=.")
        if ids := differing_ids(pairs):
            warn(f"The file expects other answers than --cases, whose own are used: {ids}.")
    return RowCases(corpus, of_row, letters=letters)


def _expecting_as_stored(
    own: OwnCases, ids: Sequence[str], same_question: Sequence[bool], earlier: Sequence[EarlierRun]
) -> OwnCases:
    """A tool may check one question against an answer in one file, and by a pattern or a judge in another."""
    if any(case.options or not case.graded for case in own.cases):
        return own
    stored = {
        case.id: json.dumps(accepted) if (accepted := case.truth.get("accepted")) else case.expected or ""
        for run in earlier
        for case in run.cases()
    }
    cases = [
        case._replace(expected=stored[case_id])
        if is_same and case_id in stored and bool(case.expected) != bool(stored[case_id])
        else case
        for case, case_id, is_same in zip(own.cases, ids, same_question, strict=True)
    ]
    return own._replace(cases=cases)


def _version(case: Case) -> _Version:
    accepted = case.truth.get("accepted")
    return case.id, "\n".join(sorted(accepted)) if accepted else case.expected


def _adopt(of_row: list[Case], earlier: Sequence[EarlierRun]) -> tuple[dict[_Version, Case], set[str]]:
    """Swaps each row's case for the stored one, as that is read. Returns those, and every stored id."""
    waiting: dict[_Version, list[int]] = {}
    for row, case in enumerate(of_row if earlier else ()):
        waiting.setdefault(_version(case), []).append(row)
    adopted, ids = {}, set()
    for case in (case for run in earlier for case in run.cases()):
        ids.add(case.id)
        for row in waiting.pop(_version(case), ()):
            of_row[row] = adopted[_version(case)] = case
    return adopted, ids


def _rounds(own: OwnCases) -> Iterator[tuple[Sequence[int], list[Clues]]]:
    for rows in own.rounds.values():
        yield rows, [written_clues(own.cases[row]) for row in rows]


def _ids(
    own: OwnCases, earlier: Sequence[EarlierRun], *, may_be_reworded: bool = False
) -> tuple[list[str], list[bool]]:
    """For each row, its case's id, and whether that case is known to ask the same."""
    known, with_options = KnownCases(), any(case.options for case in own.cases)
    for case in (case for run in earlier for case in run.cases()):
        known.add(stored_clues(case, with_options=with_options))
    ids, same_question = [""] * len(own.cases), [False] * len(own.cases)
    # One model in one mode words a question one way, so its other questions are other cases.
    first = {(run.run.arms[0].model, run.run.arms[0].mode.name) for run in earlier if run.is_first}
    for subject, (rows, clues) in zip(own.rounds, _rounds(own), strict=True):
        new: dict[str, str] = {}
        by_order = may_be_reworded or subject[:2] not in first or not known.are_all_new(clues)
        for row, clue, case_id in zip(rows, clues, known.match(clues, by_order=by_order), strict=True):
            same_question[row] = case_id is not None and known.has_question(case_id, clue.question)
            ids[row] = case_id or new.get(clue.id) or known.add_new(clue)
            if clue.id:
                new[clue.id] = ids[row]
    return ids, same_question


def _as_cases(
    own: OwnCases, ids: Sequence[str], study: Study, asked: AskedRules, stored: CorpusInfo | None
) -> tuple[CorpusInfo, list[Case]]:
    """Each row's case as the file has it."""
    drafts: dict[str, WrittenCase] = {}
    keys = []
    for case, case_id in zip(own.cases, ids, strict=True):
        if case.id != case_id or not case.inputs:
            case = case._replace(id=case_id, inputs=case.inputs or {NO_QUESTION: f"({case_id})"})
        # A corpus has each id once, and a file may expect several answers of a case.
        first = drafts.setdefault(case_id, case)
        key = case_id
        if (first.expected, first.options) != (case.expected, case.options):
            key = f"{case_id}\0{case.expected}\0{case.options}"
            drafts.setdefault(key, case._replace(id=key))
        keys.append(key)
    corpus = study.corpus_of(own.corpus, list(drafts.values()), asked, _labels(own, stored))
    made = {case.id: _named(case, case.id.partition("\0")[0]) for case in corpus.cases}
    return _continuing(stored, corpus.info) if stored else corpus.info, [made[key] for key in keys]


def _continuing(stored: CorpusInfo, info: CorpusInfo) -> CorpusInfo:
    if info.labels.names == stored.labels.names:
        return stored.model_copy(update={"answers": info.answers})
    return info.model_copy(update={"labels": stored.labels.model_copy(update={"names": info.labels.names})})


def _with_question_of(case: Case, written: WrittenCase) -> WrittenCase:
    options = json.dumps(case.shown["options"]) if "options" in case.shown else ""
    return written._replace(inputs=case.shown["input"], options=written.options or options)


def _named(case: Case, case_id: str) -> Case:
    if case.id == case_id:
        return case
    return Case.of(case_id, **case.model_dump(exclude={"id", "hash", "cluster"}))


def _labels(own: OwnCases, stored: CorpusInfo | None) -> Sequence[str]:
    """A file may hold only some of its corpus's labels, or bring a new one."""
    if stored is None or not (names := stored.labels.names):
        return own.labels
    brought = own.labels or usual_spellings(case.expected for case in own.cases if case.expected).values()
    return [*names, *(name for name in dict.fromkeys(brought) if not find_label(name, names))]
