"""Telling which known case a row is: by its id, its question or its row number."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from bve_core.answers.options import lettered
from bve_core.importers.base import DESCRIPTION
from bve_core.importers.table.cells import whole
from bve_core.importers.table.few_shot import last_question
from bve_core.inputs.ids import numbered_id
from bve_core.intake.likeness import Guess, are_reworded
from bve_core.records import Case
from bve_core.study import WrittenCase

_OPTIONS = ("options", "choices")
NO_QUESTION = "no_question"
"""The input of a case whose file has none."""


class Clues(NamedTuple):
    id: str
    """Empty where the file has none."""
    question: int | None
    """A hash."""
    text: str
    """Without solved examples, among which a question's own words would not stand out."""


def written_clues(case: WrittenCase) -> Clues:
    return _clues(case.id, case.inputs, case.options)


def stored_clues(case: Case, *, with_options: bool) -> Clues:
    inputs = case.shown.get("input")
    if not isinstance(inputs, dict):
        return Clues(case.id, None, "")
    options = case.shown.get("options") or inputs.get("options") or inputs.get("choices", "")
    return _clues(case.id, inputs, options if with_options else "")


def _clues(case_id: str, inputs: Mapping[str, str], options: str | Mapping[str, str]) -> Clues:
    texts = sorted(text for name, text in inputs.items() if name not in (DESCRIPTION, NO_QUESTION, *_OPTIONS))
    if not texts:
        return Clues(case_id, None, "")
    if options and isinstance(options, str):
        with suppress(ValueError):
            options = lettered(options)
    texts += sorted(options.values()) if isinstance(options, Mapping) else filter(None, [options])
    return Clues(case_id, hash(tuple(texts)), "\n".join(map(last_question, texts)))


class KnownCases:
    def __init__(self) -> None:
        self._order: list[str] = []
        self._texts: list[str] = []
        self._place: dict[str, int] = {}
        self._question_of: dict[str, int | None] = {}
        self._with_question: dict[int, list[str]] = defaultdict(list)
        self._spellings: dict[str, str] = {}
        self._numbers = count(1)

    def __len__(self) -> int:
        return len(self._order)

    def add(self, case_id: str, question: int | None = None, text: str = "") -> None:
        if case_id not in self._question_of:
            self._place[case_id] = len(self._order)
            self._texts.append(text)
            self._order.append(case_id)
            self._question_of[case_id] = question
            if (usual := _usual(case_id)) != case_id:
                self._spellings[usual] = case_id
        if question is not None and case_id not in self._with_question[question][-20:]:
            self._with_question[question].append(case_id)

    def add_new(self, clues: Clues) -> str:
        case_id, turns = clues.id, count(2)
        while not case_id or case_id in self._question_of:
            case_id = f"{clues.id} ({next(turns)})" if clues.id else numbered_id(next(self._numbers))
        self.add(case_id, clues.question, clues.text)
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
        return self._order[:1] == [numbered_id(1)]

    def match(self, rows: Sequence[Clues], *, by_order: bool = True) -> list[str | None]:
        """For the rows of one model, mode and repeat. Only those with one id get the same case."""
        if not rows[0].id:
            return self._match(rows, by_order)
        distinct = {row.id: row for row in rows}
        found = dict(zip(distinct, self._match(list(distinct.values()), by_order), strict=True))
        return [found[row.id] for row in rows]

    def _match(self, rows: Sequence[Clues], by_order: bool) -> list[str | None]:
        by_id = [self.with_id(row.id) if row.id else None for row in rows]
        by_question = self._by_question(rows)
        if rows[0].id and (any(by_id) or not self.is_numbered):
            # Ids that are only places in a shuffled file give way to the questions.
            confirmed = sum(
                self.has_question(i, row.question) for i, row in zip(by_id, rows, strict=True) if i
            )
            same = sum(map(bool, by_question))
            if same > max(2 * confirmed, min(len(rows), len(self)) / 2):
                return by_question
            return self._checked(rows, by_id, by_question)
        places = [self._order[n] if n < len(self) else None for n in range(len(rows))]
        in_order = all(found in (None, place) for found, place in zip(by_question, places, strict=True))
        return self._checked(rows, places, by_question) if in_order and by_order else by_question

    def _checked(
        self, rows: Sequence[Clues], guessed: list[str | None], by_question: list[str | None]
    ) -> list[str | None]:
        """Ids and row numbers start again in every file, so they do not pair unrelated questions."""
        texts = [row.text for row in rows]
        doubtful = {
            n: Guess.of(texts, n, self._texts, self._place[case_id])
            for n, (row, case_id) in enumerate(zip(rows, guessed, strict=True))
            if case_id
            and None not in (row.question, self._question_of[case_id])
            and not self.has_question(case_id, row.question)
        }
        is_reworded = are_reworded(list(doubtful.values()))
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


def _usual(case_id: str) -> str:
    return whole(case_id).casefold()
