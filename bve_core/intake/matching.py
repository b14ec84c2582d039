"""Telling which known case a row is: by its id, its question or its row number."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from bve_core.answers.options import lettered
from bve_core.importers.base import DESCRIPTION
from bve_core.importers.table.cells import whole
from bve_core.importers.table.few_shot import last_question
from bve_core.inputs.ids import numbered_id
from bve_core.intake.likeness import Guess, are_reworded
from bve_core.intake.wrapping import bare_questions
from bve_core.records import Case
from bve_core.study import WrittenCase

_OPTIONS = ("options", "choices")
NO_QUESTION = "no_question"
"""The input of a case whose file has none."""


class Clues(NamedTuple):
    id: str
    """Empty where the file has none."""
    question: int | None = None
    """A hash."""
    stem: str = ""
    """Without solved examples, among which a question's own words would not stand out."""
    options: str = ""
    checks: str = ""
    """What tells apart the tests that ask one question."""

    @property
    def text(self) -> str:
        return f"{self.stem}\n{self.options}" if self.options else self.stem


def written_clues(case: WrittenCase) -> Clues:
    return _clues(case.id, case.inputs, case.options, case.explanation)


def stored_clues(case: Case, *, with_options: bool) -> Clues:
    inputs = case.shown.get("input")
    if not isinstance(inputs, dict):
        return Clues(case.id)
    options = case.shown.get("options") or inputs.get("options") or inputs.get("choices", "")
    return _clues(case.id, inputs, options if with_options else "", case.truth.get("explanation", ""))


def _clues(case_id: str, inputs: Mapping[str, str], options: str | Mapping[str, str], checks: str) -> Clues:
    texts = sorted(text for name, text in inputs.items() if name not in (DESCRIPTION, NO_QUESTION, *_OPTIONS))
    if not texts:
        return Clues(case_id)
    if options and isinstance(options, str):
        with suppress(ValueError):
            options = lettered(options)
    offered = sorted(options.values()) if isinstance(options, Mapping) else [options] * bool(options)
    stem = "\n".join(map(last_question, texts)).strip()
    return Clues(case_id, hash((*texts, *offered)), stem, "\n".join(offered), checks.strip())


class KnownCases:
    def __init__(self) -> None:
        self._cases: list[Clues] = []
        self._texts: list[str] = []
        self._place: dict[str, int] = {}
        self._question_of: dict[str, int | None] = {}
        self._with_question: dict[int, list[str]] = defaultdict(list)
        self._spellings: dict[str, str] = {}
        self._numbers = count(1)

    def __len__(self) -> int:
        return len(self._cases)

    def add(self, clues: Clues) -> None:
        case_id, question = clues.id, clues.question
        if case_id not in self._question_of:
            self._place[case_id] = len(self._cases)
            self._texts.append(clues.text)
            self._cases.append(clues)
            self._question_of[case_id] = question
            if (usual := _usual(case_id)) != case_id:
                self._spellings[usual] = case_id
        if question is not None and case_id not in self._with_question[question][-20:]:
            self._with_question[question].append(case_id)

    def add_new(self, clues: Clues) -> str:
        case_id, turns = clues.id, count(2)
        while not case_id or case_id in self._question_of:
            case_id = f"{clues.id} ({next(turns)})" if clues.id else numbered_id(next(self._numbers))
        self.add(clues._replace(id=case_id))
        return case_id

    def with_id(self, written: str) -> str | None:
        for case_id in (written, _usual(written)):
            if case_id in self._question_of:
                return case_id
        return self._spellings.get(_usual(written))

    def has_question(self, case_id: str, question: int | None) -> bool:
        return question is not None and (
            self._question_of[case_id] == question or case_id in self._with_question.get(question, ())
        )

    def are_all_new(self, rows: Sequence[Clues]) -> bool:
        """By their questions, where both sides have any."""
        asked = {row.question for row in rows}
        return bool(self._with_question) and None not in asked and asked.isdisjoint(self._with_question)

    @property
    def is_numbered(self) -> bool:
        return bool(self._cases) and self._cases[0].id == numbered_id(1)

    def match(self, rows: Sequence[Clues], *, by_order: bool = True) -> list[str | None]:
        """For the rows of one model, mode and repeat. Only those with one id get the same case."""
        if not rows[0].id:
            return self._match(rows, by_order)
        distinct = {row.id: row for row in rows}
        found = dict(zip(distinct, self._match(list(distinct.values()), by_order), strict=True))
        # Tests of one question are numbered by their order, which another file need not keep.
        tests = _by_checks(self._cases)
        same = {row: tests[key] for key, row in _by_checks(distinct.values()).items() if key in tests}
        taken = set(same.values())
        return [same.get(row.id) or (None if found[row.id] in taken else found[row.id]) for row in rows]

    def _match(self, rows: Sequence[Clues], by_order: bool) -> list[str | None]:
        by_id = [self.with_id(row.id) if row.id else None for row in rows]
        by_question = self._with_wrapped(rows, self._by_question(rows))
        if rows[0].id and (any(by_id) or not self.is_numbered):
            return self._by_id(rows, by_id, by_question)
        places = [self._cases[n].id if n < len(self) else None for n in range(len(rows))]
        in_order = all(found in (None, place) for found, place in zip(by_question, places, strict=True))
        return self._checked(rows, places, by_question) if in_order and by_order else by_question

    def _by_id(
        self, rows: Sequence[Clues], by_id: list[str | None], by_question: list[str | None]
    ) -> list[str | None]:
        """A question that is known under another id shows that the ids are only places in a file."""
        confirmed = [
            case_id if case_id and (case_id == found or self.has_question(case_id, row.question)) else None
            for row, case_id, found in zip(rows, by_id, by_question, strict=True)
        ]
        taken = set(confirmed) - {None}
        asked = [
            sure or (None if found in taken else found)
            for sure, found in zip(confirmed, by_question, strict=True)
        ]
        moved = sum(map(bool, asked)) - sum(map(bool, confirmed))
        # Where no id is in dispute, a few such questions are ones that the data set has twice.
        if moved > (0 if by_id != confirmed else min(len(rows), len(self)) / 2):
            return asked
        return self._checked(rows, by_id, by_question)

    def _checked(
        self, rows: Sequence[Clues], guessed: list[str | None], by_question: list[str | None]
    ) -> list[str | None]:
        """Ids and row numbers start again in every file, so they do not pair unrelated questions."""
        texts = [row.text for row in rows]
        doubtful = {
            n: Guess.of(texts, n, self._texts, self._place[case_id])
            for n, (row, case_id) in enumerate(zip(rows, guessed, strict=True))
            if case_id
            and case_id != by_question[n]
            and None not in (row.question, self._question_of[case_id])
            and not self.has_question(case_id, row.question)
        }
        is_reworded = are_reworded(list(doubtful.values()), self._texts)
        wrong = {n for n, guess in doubtful.items() if not is_reworded or guess.is_unrelated()}
        taken = {case_id for n, case_id in enumerate(guessed) if n not in wrong}
        for n in wrong:
            guessed[n] = None if by_question[n] in taken else by_question[n]
        return guessed

    def _by_question(self, rows: Sequence[Clues]) -> list[str | None]:
        """A question that is known twice is matched in order."""
        taken: set[str] = set()
        seen: Counter[int] = Counter()
        found: list[str | None] = []
        for row in rows:
            found.append(None)
            if row.question is not None and (ids := self._with_question.get(row.question)):
                turn = seen[row.question]
                seen[row.question] += 1
                if turn < len(ids) and ids[turn] not in taken:
                    found[-1] = ids[turn]
                    taken.add(ids[turn])
        return found

    def _with_wrapped(self, rows: Sequence[Clues], found: list[str | None]) -> list[str | None]:
        """Adds the rows that ask a known question with more text around it, or with less."""
        for rows_are_longer in (True, False):
            taken = set(found)
            if None not in taken or len(taken) > len(self):
                break
            mine, theirs = ([clues.stem for clues in side] for side in (rows, self._cases))
            bare = bare_questions(mine, theirs) if rows_are_longer else bare_questions(theirs, mine)
            if not bare:
                continue
            known = _by_stem(self._cases, {} if rows_are_longer else bare)
            for key, numbers in _by_stem(rows, bare if rows_are_longer else {}).items():
                free = (self._cases[n].id for n in known.get(key, ()) if self._cases[n].id not in taken)
                for number in numbers:
                    found[number] = found[number] or next(free, None)
        return found


def _by_stem(cases: Sequence[Clues], bare: Mapping[str, str]) -> dict[tuple[str, str], list[int]]:
    """Their places. Where different questions end in the same words, those words are not the question."""
    places = defaultdict(list)
    for place, case in enumerate(cases):
        places[bare.get(case.stem, case.stem), case.options].append(place)
    return {
        key: some for key, some in places.items() if key[0] and len({cases[n].question for n in some}) == 1
    }


def _by_checks(cases: Iterable[Clues]) -> dict[tuple[int | None, str], str]:
    """The ids of those that their question and checks single out."""
    ids = defaultdict(list)
    for case in cases:
        if case.checks and case.question is not None:
            ids[case.question, case.checks].append(case.id)
    return {key: some[0] for key, some in ids.items() if len(some) == 1}


def _usual(case_id: str) -> str:
    return whole(case_id).casefold()
