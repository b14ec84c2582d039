"""The cases that a table of answers holds."""

from collections import defaultdict
from collections.abc import Hashable
from sys import intern

from bve_core.errors import InputError
from bve_core.importers.base import DESCRIPTION, OwnCases
from bve_core.importers.table.cells import prompt_of, whole
from bve_core.importers.table.few_shot import Frame, SharedText
from bve_core.importers.table.rows import AnswerRows, Row
from bve_core.inputs.column_names import options_cell
from bve_core.inputs.tables import cell_text
from bve_core.study import WrittenCase

_MOST_MODES = 20


class TableCases:
    def __init__(self, rows: AnswerRows, *, prompt_will_do: bool) -> None:
        self._rows, roles = rows, rows.roles
        self._from_prompt = prompt_will_do and not roles.inputs and "prompt" in roles.of
        self._others = [roles.of[role] for role in ("id", "expected", "model", "mode") if role in roles.of]
        self.has_questions = bool(roles.inputs) or self._from_prompt
        self._frames = self._find_frames() if len(roles.inputs) == 1 or self._from_prompt else {}

    @property
    def has_examples(self) -> bool:
        return bool(self._frames)

    def read(self, corpus: str) -> OwnCases:
        rows, cases = self._rows, []
        distinct: dict[Hashable, WrittenCase] = {}
        rounds: dict[tuple[str, str, int], list[int]] = defaultdict(list)
        for number, row in enumerate(rows):
            case = self._case(row)
            # Without ids, a question that comes twice in a round is two cases.
            this_round = rounds[row.model, row.mode, row.repeat or 0]
            key = (case.id or len(this_round), *case.inputs.values(), *case[3:])
            cases.append(distinct.setdefault(key, case))
            this_round.append(number)
        # The line of a failed call may hold no more than an id that another line has too.
        if lacking := {case.id for case in cases if case.id and not case.expected}:
            whole_cases = {case.id: case for case in cases if case.id in lacking and case.expected}
            cases = [case if case.expected else whole_cases.get(case.id, case) for case in cases]
        own = OwnCases(str(rows.table.path), corpus, (), cases, rounds)
        if "id" not in rows.roles.of and self.has_questions:
            self._refuse_pooling(own)
        return own

    def _case(self, row: Row) -> WrittenCase:
        rows, line, written = self._rows, row.line, row.written
        case_id, inputs = whole(rows.text(line, written, "id")), self._inputs(row)
        if not case_id and "id" in rows.roles.of:
            raise InputError.at(rows.table.path, line, "the id is empty")
        if self._frames and (frame := next(filter(None, map(self._frames.get, self._groups(row))), None)):
            [(name, prompt)] = inputs.items()
            inputs = {DESCRIPTION: frame.description} if frame.description else {}
            inputs[name] = frame.question(prompt)
        expected = rows.value(line, written, "expected")
        if isinstance(expected, list) and expected:
            expected = list(map(cell_text, expected)) if expected[1:] else expected[0]
        category = intern(rows.text(line, written, "category"))
        return WrittenCase(
            rows.where(row), case_id, inputs, cell_text(expected).strip(), self._options(row), category
        )

    def _inputs(self, row: Row) -> dict[str, str]:
        rows, names = self._rows, self._rows.roles.inputs
        if self._from_prompt:
            prompt = prompt_of(rows.value(row.line, row.written, "prompt"))
            return {"input": prompt.messages[-1].text.strip("\n").rstrip() if prompt else ""}
        cells = rows.table.cells(row.line, row.written, self._others, names)
        return {name: cells[name] for name in names}

    def _options(self, row: Row) -> str:
        if names := self._rows.roles.option_columns:
            return options_cell(self._rows.table.cells(row.line, row.written, names).values())
        return self._rows.text(row.line, row.written, "options")

    def _groups(self, row: Row) -> tuple[tuple[str, ...], ...]:
        """Examples may be the same for a whole mode, or only within a category."""
        return (row.model, row.mode, self._rows.text(row.line, row.written, "category")), (
            row.model,
            row.mode,
        )

    def _find_frames(self) -> dict[tuple[str, ...], Frame]:
        shared: dict[tuple[str, ...], SharedText] = {}
        for row in self._rows:
            [prompt] = self._inputs(row).values()
            for group in self._groups(row):
                if group not in shared:
                    shared[group] = SharedText(prompt)
                shared[group].add(prompt)
        return {group: frame for group, text in shared.items() if (frame := text.frame())}

    def _refuse_pooling(self, own: OwnCases) -> None:
        """Where each question comes several times, a column that was not understood may say why."""
        table, questions = self._rows.table, [hash((*c.inputs.values(), c.options)) for c in own.cases]
        distinct = sum(len({questions[row] for row in rows}) for rows in own.rounds.values())
        if len(questions) < 1.8 * distinct:
            return
        understood = self._rows.roles.used - {self._rows.roles.of.get("prompt")}
        for name in (name for name in table.columns if name not in understood):
            values = [hash(cell_text(row.get(name))) for _, row in table.rows]
            apart = sum(len({(questions[row], values[row]) for row in rows}) for rows in own.rounds.values())
            if len(set(values)) <= _MOST_MODES and apart >= 1.8 * distinct:
                advice = f"add --map mode={name}, --map model={name} or --map repeat={name}"
                raise InputError.at(table.path, None, f"each question comes once for each {name!r}; {advice}")
