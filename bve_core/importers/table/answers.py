"""The importer for a table with one answer to a row."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from bve_core.errors import InputError
from bve_core.importers.base import (
    ANSWER_FIELDS,
    NO_REPLY,
    ImportedAnswer,
    Importer,
    OwnCases,
    Told,
    reply_from_fields,
)
from bve_core.importers.table import harness
from bve_core.importers.table.cases import TableCases
from bve_core.importers.table.cells import (
    fields_of,
    finish_of,
    has_thinking_block,
    prompt_of,
    replies_in,
    stated,
)
from bve_core.importers.table.rows import UNNAMED, AnswerRows, Row
from bve_core.inputs.tables import cell_text, table_name
from bve_core.providers.thinking import form_of
from bve_core.records import Corpus, Json, Reply
from bve_core.store.arms import TABLE

_HASH = "prompt_hash"


class AnswerTable(Importer):
    def __init__(self, path: Path, told: Told) -> None:
        super().__init__(path, told)
        self._rows = rows = AnswerRows(path, told)
        columns, of = rows.table.columns, rows.roles.of
        # Other tools have a `prompt_hash` of their own.
        self._hashed = _HASH in columns and of.get("id") == "case_id"
        if "verdict" in of and any(harness.is_harness(row) for _, row in rows.table.rows):
            self.origin = harness.ORIGIN
        self._own = "expected" in of and not (told.cases_named or self._hashed or self.origin)
        self._cases = TableCases(rows, prompt_will_do=self._own or "id" not in of)
        self._by_row = self._own or (told.cases_named and (self._cases.has_questions or "id" not in of))
        self._prompt = of.get("prompt")
        if not self._prompt and (self._cases.has_examples or (self._own and rows.roles.inputs == ["input"])):
            self._prompt = rows.roles.inputs[0]
        self.has_prompts = self._prompt is not None
        used = (
            rows.roles.used | set([_HASH, "ask"] * self._hashed) | set(harness.COLUMNS if self.origin else ())
        )
        self._unused = [name for name in columns if name not in used]
        self.unnamed = rows.unnamed()
        self.remarks = list(self._remarks())

    @staticmethod
    def recognises(path: Path) -> bool:
        return True

    def cases(self) -> OwnCases | None:
        if not self.told.cases_named:
            self._check_it_stands_alone()
        return self._cases.read(table_name(self.path)) if self._by_row else None

    def answers(self, corpus: Corpus | None = None) -> Iterator[ImportedAnswer]:
        rows = self._rows
        for number, row in enumerate(rows):
            line, written = row.line, row.written
            answer = ImportedAnswer(
                rows.where(row),
                rows.text(line, written, "id"),
                row.model,
                row.mode,
                row.repeat,
                cell_text(written.get(_HASH)).strip().lower() or None if self._hashed else None,
                None,
                asked={TABLE: True} if self._own else None,
                prompt=prompt_of(rows.table.value(line, written, self._prompt)) if self._prompt else None,
                row=number if self._by_row else None,
            )
            try:
                if self.origin and harness.is_harness(written):
                    yield harness.harness_answer(answer, written, rows.table.path, line)
                else:
                    yield from self._with_replies(answer, row)
            except (ValueError, RecursionError) as error:
                raise answer.error(str(error)) from None

    def _with_replies(self, answer: ImportedAnswer, row: Row) -> Iterator[ImportedAnswer]:
        cells = {
            role: self._rows.table.value(row.line, row.written, name)
            for role, name in self._rows.roles.of.items()
        }
        replies = replies_in(cells.get("reply"))
        for number, (text, thinking) in enumerate(replies):
            word, error, thought = (
                stated(_nth(cells.get(role), number, len(replies)))
                for role in ("finish", "error", "thinking")
            )
            finish = finish_of(word) if word else "complete"
            known: Json = {"finish": finish, "stop_reason": word or None, "thinking": thought or thinking}
            if known["thinking"] or has_thinking_block(cells.get("reply")):
                known["thinking_form"] = form_of(known["thinking"], row.model, withheld=True)
            reply = self._reply(row, text, cells, known, error) if finish else None
            repeat = (row.repeat or 0) * len(replies) + number if replies[1:] else row.repeat
            failure = error or (NO_REPLY if finish else f"The call ended with {word}.")
            yield answer._replace(reply=reply, repeat=repeat, failure=failure)

    def _reply(self, row: Row, text: str | None, cells: Json, known: Json, error: str) -> Reply | None:
        """None where the call failed."""
        of, verdict = self._rows.roles.of, cells.get("verdict")
        if text and (text.strip() or not error):
            return Reply(text=text, **known)
        if error and verdict in (None, "") and known["finish"] == "complete":
            return None
        if verdict not in (None, "") or (text is None and of.get("verdict") in row.written):
            return reply_from_fields(fields_of({name: cells.get(name) for name in ANSWER_FIELDS}), **known)
        if text is not None or known["stop_reason"]:
            return Reply(**known)
        if of.get("reply") not in row.written:
            raise ValueError(f"needs `{of.get('reply', 'reply')}` (the raw text), `verdict` or `error`")
        return None

    def _check_it_stands_alone(self) -> None:
        table = self._rows.table
        # Ids such as case_001 are in many corpora, so the default one could fit by chance.
        if self.origin:
            raise InputError.at(self.path, None, "name the corpus that the harness ran on with --cases")
        if not self._own and (self._rows.roles.of.get("id") != "case_id" or self._rows.roles.inputs):
            advice = "add --map expected=COLUMN, or name the cases with --cases"
            problem = f"no column holds the expected answers; {advice}. It has: {', '.join(table.columns)}"
            raise InputError.at(table.path, None, problem)
        if self._own and not self._cases.has_questions and "input" not in self.told.columns:
            top = [row for _, row in islice(table.rows, 20)]
            for name in self._unused:
                if any(isinstance(text := row.get(name), str) and " " in text.strip() for row in top):
                    advice = f"add --map input={name}, or --map input= if the file has none"
                    raise InputError.at(
                        table.path, None, f"cannot tell which column is the question; {advice}"
                    )

    def _remarks(self) -> Iterator[str]:
        yield f"Columns: {self._rows.roles}."
        if self._unused:
            yield f"Not used: {', '.join(self._unused)}."
        if strays := self._rows.strays:
            yield f"{len(strays):,} items of the list are bare texts, not rows (first on line {strays[0]})."
        if self._own and not self._cases.has_questions:
            yield "No column holds the questions. If one does, add --map input=COLUMN."
        if self._cases.has_examples:
            yield "The prompts open with solved examples, so each case is the question that follows them."
        for role in self.unnamed:
            yield f"No {role} is named, so it is called {UNNAMED[role]!r}. Name it with --{role}."


def _nth(value: Any, number: int, count: int) -> Any:
    """A list may have an item for each reply."""
    return value[number] if isinstance(value, list) and len(value) == count else value
