"""The importer for promptfoo."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from pathlib import Path

from bve_core.errors import InputError
from bve_core.importers.base import ImportedAnswer, Importer, OwnCases, Told, Way
from bve_core.importers.promptfoo.cases import Tests, is_judged
from bve_core.importers.promptfoo.columns import Column, column_key, name_columns
from bve_core.importers.promptfoo.output import Output, Response, Result, TokenUsage, is_promptfoo
from bve_core.importers.table.cells import finish_of, prompt_of
from bve_core.inputs.tables import cell_text
from bve_core.providers.redaction import Redactor
from bve_core.providers.thinking import form_of
from bve_core.records import Corpus, Finish, Grade, Json, Reply, Request, Usage, content_hash
from bve_core.store.arms import TOOL
from bve_core.study import WrittenCase

# Only a signed thought has an end that can be told from the start of the answer.
_SIGNED_THINKING = re.compile(r"Thinking: (.*?)\nSignature: \S*\n\n", re.DOTALL)
_LONGEST_ERROR = 500
_CORPUS = "promptfoo"


class PromptfooOutput(Importer):
    recognises = staticmethod(is_promptfoo)
    origin = "From promptfoo's output, with its own pass or fail."
    has_prompts = True

    def __init__(self, path: Path, told: Told) -> None:
        super().__init__(path, told)
        if told.scorer:
            raise InputError.at(path, None, "promptfoo gives each test one pass or fail; leave out --scorer")
        self._output = output = Output(path)
        self._columns = name_columns(self._results(), output.templates, told, path)
        self._cases: list[WrittenCase] = []
        self._rounds: dict[tuple[Column, int], list[int]] = defaultdict(list)
        self._slots: dict[int, tuple[int, int]] = {}
        """By a result's place in the file: its row and its repeat."""
        self._place_results()
        first, *others = self._columns.values()
        if all(column.mode == first.mode for column in others):
            self.way = Way(_CORPUS, first.model, first.mode, self._asked(first), "")
        self.remarks = list(self._remarks())

    def cases(self) -> OwnCases:
        rounds = {(c.model, self._mode(c), repeat): rows for (c, repeat), rows in self._rounds.items()}
        return OwnCases(str(self.path), _CORPUS, (), self._cases, rounds)

    def answers(self, corpus: Corpus) -> Iterator[ImportedAnswer]:
        redact = Redactor()
        for place, (line, result) in enumerate(self._output.results):
            if place not in self._slots:
                continue
            (row, repeat), column = self._slots[place], self._columns[column_key(result)]
            was_called = not (result.response and result.response.cached)
            yield ImportedAnswer(
                f"{self.path}, line {line}",
                self._cases[row].id,
                column.model,
                self._mode(column),
                repeat,
                None,
                _reply(result, redact),
                latency=result.latency_ms / 1000 if result.latency_ms and was_called else None,
                asked=self._asked(column),
                prompt=_request(result.prompt.raw),
                row=row,
                # It writes 0 for a model whose price it does not know.
                cost=result.cost or None,
            )

    def _mode(self, column: Column) -> str:
        return self.way.mode if self.way else column.mode

    def _asked(self, column: Column) -> Json:
        return {TOOL: content_hash([column.template, self._output.default_vars])}

    def _results(self) -> Iterator[Result]:
        return (result for _, result in self._output.results)

    def _place_results(self) -> None:
        """Results are written as they end, and each repeat has a test number of its own."""
        tests = Tests(self._results(), self._output.default_vars)
        latest: dict[tuple[int, Hashable], tuple[int, WrittenCase]] = {}
        for place, (line, result) in enumerate(self._output.results):
            number = place if result.test_idx is None else result.test_idx
            latest[number, column_key(result)] = place, tests.case(result, f"{self.path}, line {line}")
        asked: Counter[Hashable] = Counter()
        for (_, key), (place, case) in sorted(latest.items()):
            column, repeat = self._columns[key], asked[key, case.id]
            asked[key, case.id] += 1
            self._slots[place] = len(self._cases), repeat
            self._rounds[column, repeat].append(len(self._cases))
            self._cases.append(case)
        fullest = {case.id: case for case in self._cases if case.explanation}
        self._cases = [fullest.get(case.id, case) for case in self._cases]

    def _remarks(self) -> Iterator[str]:
        counted = [
            (r.is_error, r.success and not r.assertions)
            for n, r in enumerate(self._results())
            if n in self._slots
        ]
        errors, unchecked = map(sum, zip(*counted, strict=True))
        yield "From promptfoo: each provider is a model, each prompt a mode, and its pass or fail counts."
        if errors:
            yield (
                f"{errors:,} of {len(counted):,} results are errors. As in promptfoo's pass rate they "
                "count as not passed, and they are listed as malformed."
            )
        if unchecked:
            yield f"{unchecked:,} results passed because their tests assert nothing."


def _reply(result: Result, redact: Redactor) -> Reply:
    response = result.response or Response()
    usage = None if response.cached else _usage(response.token_usage)
    if result.is_error:
        # The rest of an error is its stack.
        error = redact(result.error or "").partition("\n    at ")[0][:_LONGEST_ERROR]
        grade = Grade(by="promptfoo, which met an error", right=False, erred=True)
        return Reply(stop_reason="error", stop_details=error or None, usage=usage, grade=grade)
    text, thinking = cell_text(response.output), None
    if signed := _SIGNED_THINKING.match(text):
        text, thinking = text[signed.end() :], signed[1]
    checks = ", ".join(dict.fromkeys(assertion.type for assertion in result.assertions))
    return Reply(
        text=text,
        finish="refused" if response.is_refusal else _finish(response.finish_reason),
        stop_reason=response.finish_reason,
        thinking=thinking,
        thinking_form=form_of(thinking, result.provider.id) if thinking else None,
        usage=usage,
        grade=Grade(
            by=f"promptfoo's {checks}" if checks else "promptfoo",
            right=result.success,
            judged=is_judged(result),
        ),
    )


def _finish(reason: str | None) -> Finish:
    with suppress(ValueError):
        return finish_of(reason or "") or "complete"
    return "complete"


def _usage(tokens: TokenUsage | None) -> Usage | None:
    if tokens is None or not (tokens.prompt or tokens.completion):
        return None
    details = tokens.completion_details
    read = (details and details.cache_read_input_tokens) or 0
    written = (details and details.cache_creation_input_tokens) or 0
    fresh = max(0, (tokens.prompt or 0) - read - written)
    return Usage(input=fresh, output=tokens.completion or 0, cache_read=read, cache_write=written)


def _request(prompt: str) -> Request | None:
    with suppress(ValueError, RecursionError):
        if prompt.lstrip().startswith("[") and all(isinstance(turn, dict) for turn in json.loads(prompt)):
            return prompt_of(json.loads(prompt))
    return Request.of(cell_text(prompt)) if prompt else None
