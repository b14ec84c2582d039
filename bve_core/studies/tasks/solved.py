"""Reading a table of solved examples."""

from collections.abc import Sequence
from pathlib import Path

from bve_core.errors import InputError
from bve_core.inputs.column_names import column_name
from bve_core.records import NAMED, Case, CorpusInfo, Json
from bve_core.studies.tasks.case_table import open_table, options_among, written_cases
from bve_core.studies.tasks.cases import build_corpus
from bve_core.studies.tasks.columns import WORKING, Columns, expected_names
from bve_core.studies.tasks.task_file import ColumnNames, Task
from bve_core.studies.tasks.templates import EXPECTED, EXPLANATION, OPTIONS
from bve_core.study import AskedRules, WrittenCase


def read_examples(
    path: Path, corpus: CorpusInfo, shown: Json, wanted: Sequence[str], names: ColumnNames
) -> list[Json]:
    """With the `wanted` columns only. `shown` is of a case, which has the examples' inputs and options."""
    expected = [*expected_names(names), *expected_names(ColumnNames())]
    table = open_table(
        path, expected, f"the cases' inputs and their answers, in a column such as {expected[0]!r}"
    )
    inputs = [name for name in shown["input"] if name in wanted]
    others = [name for name in table.columns if name not in shown["input"]]
    has_options = OPTIONS in shown and OPTIONS not in inputs
    options = options_among(others, names.options) if has_options else []
    named = [
        name for name in wanted if name not in (*inputs, EXPECTED, EXPLANATION, *[OPTIONS] * has_options)
    ]
    present = [*table.columns, *[OPTIONS] * bool(options_among(table.columns, names.options))]
    if lacking := [name for name in (*inputs, *named, *[OPTIONS] * has_options) if name not in present]:
        raise InputError.at(
            path, None, f"the examples need a column {lacking[0]!r}, but have: {', '.join(table.columns)}"
        )
    choices = {EXPECTED: expected, EXPLANATION: (column_name(names.explanation or ""), *WORKING)}
    roles = {role: next((name for name in usual if name in others), "") for role, usual in choices.items()}
    if not roles[EXPECTED]:
        raise InputError.at(
            path, None, f"the examples need their answers, in a column such as {expected[0]!r}"
        )
    # Every input is read, since one that is not shown may hold the options.
    read = [name for name in shown["input"] if name in table.columns] or named[:1]
    columns = Columns(read, {role: name for role, name in roles.items() if name})
    written = written_cases(path, table, columns, options, named)
    task = Task(labels=dict.fromkeys(corpus.labels.names, ""))
    try:
        cases = build_corpus(corpus.name, written, task, AskedRules.of(corpus)).cases
    except ValueError as error:
        raise InputError.at(path, None, str(error)) from None
    return [_example(case, row, inputs, corpus) for case, row in zip(cases, written, strict=True)]


def _example(case: Case, row: WrittenCase, inputs: Sequence[str], corpus: CorpusInfo) -> Json:
    shown = {key: case.shown[key] for key in (OPTIONS, NAMED) if key in case.shown}
    # A text's stored spelling is for comparing, and has lost its capitals.
    as_written = corpus.answers.kind == "text" and "accepted" not in case.truth
    return {
        "shown": {"input": {name: case.shown["input"][name] for name in inputs}} | shown,
        EXPECTED: row.expected if as_written else case.expected,
        # GSM8K and its like write the working above the answer, in one cell.
        EXPLANATION: row.explanation or row.expected.rpartition("\n")[0].strip() * (not as_written),
    }
