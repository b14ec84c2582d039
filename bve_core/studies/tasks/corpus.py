"""A table of cases and its TOML file."""

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from bve_core.errors import InputError
from bve_core.inputs.column_names import column_name, option_columns
from bve_core.inputs.tables import ALSO_TABLES, TABLE_SUFFIXES
from bve_core.records import Corpus, Json
from bve_core.studies.tasks.case_table import open_table, options_among, written_cases
from bve_core.studies.tasks.cases import build_corpus, columns_of
from bve_core.studies.tasks.columns import OPTION_NAMES, WORKING, Columns, assign, expected_names
from bve_core.studies.tasks.modes import checked_parts
from bve_core.studies.tasks.task_file import Task, read_task
from bve_core.studies.tasks.templates import EXAMPLES, OPTIONS, names_in
from bve_core.study import AskedRules

TASK_FILE = "task.toml"
FOR_TEMPLATES = "for_templates"
USUAL_STEM = "cases"
_LABEL_COLUMN = re.compile("label|class|verdict|decision")


def read_own(path: Path, asked: AskedRules) -> Corpus:
    """From a table, its TOML file, or their folder."""
    if path.is_dir():
        table_path = _only(_without_examples(tables_in(path), path / TASK_FILE), path)
    elif path.suffix.lower() == ".toml":
        namesakes = [table for table in _tables(path.parent) if table.stem == path.stem]
        tables = namesakes or tables_in(path.parent) or _tables(path.parent)
        table_path = _only(_without_examples(tables, path), path)
        return _read(table_path, path, asked)
    else:
        table_path = path
    own, common = table_path.with_suffix(".toml"), table_path.with_name(TASK_FILE)
    return _read(table_path, common if common.exists() and not own.exists() else own, asked)


def own_files(path: Path) -> list[Path]:
    """Those that `read_own` may read."""
    if path.is_dir() or path.suffix.lower() == ".toml":
        folder = path if path.is_dir() else path.parent
        tables = [table for table in _tables(folder) if table.stem == path.stem] * (path != folder)
        return [*(tables or tables_in(folder) or _tables(folder)), *folder.glob("*.toml")]
    return [path, path.with_suffix(".toml"), path.with_name(TASK_FILE)]


def tables_in(folder: Path) -> list[Path]:
    """The tables that the folder marks as cases; answers and exports may lie beside them."""
    tables = _tables(folder)
    marked = [path for path in tables if _is_marked(path)]
    return marked or (tables if (folder / TASK_FILE).exists() else [])


def _tables(folder: Path) -> list[Path]:
    # An open workbook has a lock file beside it, named ~$NAME.xlsx.
    files = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    tables = [path for path in files if path.suffix.lower() in TABLE_SUFFIXES]
    others = [path for path in files if path.suffix.lower() in ALSO_TABLES and _is_marked(path)]
    return tables if any(map(_is_marked, tables)) else tables + others


def _is_marked(path: Path) -> bool:
    return path.stem == USUAL_STEM or path.with_suffix(".toml").exists()


def _without_examples(tables: list[Path], toml: Path) -> list[Path]:
    modes = read_task(toml).modes.values() if len(tables) > 1 else ()
    solved = {toml.parent / mode.examples for mode in modes if mode.examples}
    return [table for table in tables if table not in solved]


def _only(tables: Sequence[Path], named: Path) -> Path:
    if len(tables) == 1:
        return tables[0]
    found = f"several tables ({', '.join(path.name for path in tables[:5])})" if tables else "no table"
    raise InputError.at(named, None, f"found {found}; give --cases one CSV, xlsx or JSON Lines file")


def _read(path: Path, toml: Path, asked: AskedRules) -> Corpus:
    task = read_task(toml)
    expected = expected_names(task.columns)
    wanted = (
        f"an input column and the column {expected[0]!r} that {toml.name} names"
        if task.columns.expected
        else "an input column and an `expected` or `label` column "
        f'(for another name, write expected = "NAME" under [columns] in {toml.name})'
    )
    table = open_table(path, expected, wanted, task.sheet)
    templates = {name: names_in(m.template, table.columns) for name, m in task.modes.items() if m.template}
    first = next(iter(templates.values()), []) if len(templates) == len(task.modes) else []
    apart = [] if task.columns.inputs else option_columns(table.columns)
    try:
        free = [name for name in table.columns if name not in apart]
        columns = assign(free, task.columns, toml.name, [*first, *OPTION_NAMES * bool(first)])
    except ValueError as error:
        raise InputError.at(path, None, str(error)) from None
    options = column_name(task.columns.options or "") or next(
        (c for c in columns.inputs if c in OPTION_NAMES), ""
    )
    if options and options not in table.columns:
        raise InputError.at(path, None, f"{toml.name} names a column {options!r}, which the table lacks")
    _refuse_leaks(templates, table.columns, columns, toml)
    named = _named_columns(templates, table.columns, columns, has_options=bool(apart or options))
    written = written_cases(path, table, columns, apart or [options] * bool(options), named)
    name = path.resolve().parent.name if path.stem == USUAL_STEM else path.stem
    named_as_label = bool(_LABEL_COLUMN.search(columns.roles["expected"]))
    try:
        corpus = build_corpus(name or path.stem, written, task, asked, named_as_label=named_as_label)
    except ValueError as error:
        raise InputError.at(toml if toml.exists() else path, None, str(error)) from None
    meta = _with_parts(corpus, task, toml) | ({FOR_TEMPLATES: True} if columns.for_templates else {})
    return Corpus(info=corpus.info.model_copy(update={"meta": meta}), cases=corpus.cases)


def _refuse_leaks(
    templates: dict[str, list[str]], present: Sequence[str], columns: Columns, toml: Path
) -> None:
    meant = [] if columns.for_templates else columns.inputs
    hidden = {
        name: "which may give the answer away; to have it judged, list it in `inputs` under [columns]"
        for name in WORKING
        if name in present and name not in meant
    }
    for role in columns.roles.keys() & {"expected", "explanation", "probe"}:
        hidden[columns.roles[role]] = f"the {role} column, which a model never sees"
    for mode, names in templates.items():
        if name := next((name for name in names if name in hidden), None):
            raise InputError.at(toml, None, f"modes.{mode}: the template names {{{name}}}, {hidden[name]}")


def _named_columns(
    templates: dict[str, list[str]], present: Sequence[str], columns: Columns, *, has_options: bool
) -> list[str]:
    """Those that templates show beside the inputs."""
    free = {*present, *[OPTIONS] * bool(options_among(present))} - {*columns.inputs, *[OPTIONS] * has_options}
    return sorted(free.intersection(chain(*templates.values())))


def _with_parts(corpus: Corpus, task: Task, toml: Path) -> Json:
    """The corpus's `meta`, with each mode's parts checked and its examples read."""
    modes = dict(corpus.info.meta["modes"])
    shown = next((case.shown for case in corpus.cases if OPTIONS in case.shown), corpus.cases[0].shown)
    for name, mode in task.modes.items():
        table = {EXAMPLES: toml.parent / Path(mode.examples).expanduser()} if mode.examples else {}
        try:
            parts = checked_parts(mode.parts | table, corpus.info, shown, columns_of(shown), task.columns)
        except ValueError as error:
            raise InputError.at(toml, None, f"modes.{name}: {error}") from None
        modes[name] = modes[name] | parts
    return corpus.info.meta | {"modes": modes}
