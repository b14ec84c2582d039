"""Cases from the rows of a table."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from bve_core.answers.label import find_label, label_key, usual_spellings
from bve_core.errors import InputError
from bve_core.inputs.ids import natural_order, numbered_id
from bve_core.inputs.tables import TABLE_SUFFIXES, Table, read_any_table
from bve_core.records import Case, Corpus, CorpusInfo, Labels
from bve_core.studies.tasks.columns import Columns, assign, expected_names
from bve_core.studies.tasks.task_file import read_task

TASK_FILE = "task.toml"
USUAL_STEM = "cases"
LIMIT_MB = 100
_PROBE_FLAGS: dict[str, str | None] = {
    **dict.fromkeys(("", "-", "0", "false", "f", "no", "n", "observable", "нет", "ложь")),
    **dict.fromkeys(("1", "true", "t", "yes", "y", "x", "✓", "probe", "да", "истина"), "unspecified"),
    "soft": "soft",
    "tempting": "tempting",
}


def read_own(path: Path) -> Corpus:
    """From a table, its TOML file, or their folder."""
    if path.is_dir():
        table_path = _only(tables_in(path), path)
    elif path.suffix.lower() == ".toml":
        namesakes = [table for table in _tables(path.parent) if table.stem == path.stem]
        table_path = _only(namesakes or tables_in(path.parent) or _tables(path.parent), path)
        return _read(table_path, path)
    else:
        table_path = path
    own, common = table_path.with_suffix(".toml"), table_path.with_name(TASK_FILE)
    return _read(table_path, common if common.exists() and not own.exists() else own)


def tables_in(folder: Path) -> list[Path]:
    """The tables that the folder marks as cases; answers and exports may lie beside them."""
    tables = _tables(folder)
    marked = [path for path in tables if path.stem == USUAL_STEM or path.with_suffix(".toml").exists()]
    return marked or (tables if (folder / TASK_FILE).exists() else [])


def own_corpus(info: CorpusInfo, cases: Iterable[Case]) -> Corpus:
    return Corpus(info=info, cases=tuple(sorted(cases, key=lambda case: natural_order(case.id))))


def _tables(folder: Path) -> list[Path]:
    # An open workbook has a lock file beside it, named ~$NAME.xlsx.
    files = (path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    return sorted(path for path in files if path.suffix.lower() in TABLE_SUFFIXES)


def _only(tables: Sequence[Path], named: Path) -> Path:
    if len(tables) == 1:
        return tables[0]
    found = f"several tables ({', '.join(path.name for path in tables[:5])})" if tables else "no table"
    raise InputError.at(named, None, f"found {found}; give --cases one CSV, xlsx or JSON Lines file")


def _read(path: Path, toml: Path) -> Corpus:
    task = read_task(toml)
    expected = expected_names(task.columns)
    wanted = (
        f"an input column and the column {expected[0]!r} that {toml.name} names"
        if task.columns.expected
        else "an input column and an `expected` or `label` column "
        f'(for another name, write expected = "NAME" under [columns] in {toml.name})'
    )

    def is_header(names: Sequence[str]) -> bool:
        return sum(map(bool, names)) > 1 and any(name in expected for name in names)

    table = read_any_table(path, is_header, wanted, LIMIT_MB, task.sheet)
    if not table.rows:
        raise InputError.at(path, None, "the table has no rows")
    try:
        columns = assign(table.columns, task.columns, toml.name)
    except ValueError as error:
        raise InputError.at(path, None, str(error)) from None
    written = usual_spellings(row[columns.roles["expected"]] for _, row in table.rows)
    name = path.resolve().parent.name if path.stem == USUAL_STEM else path.stem
    try:
        info = task.corpus_info(
            name or path.stem, task.labels or sorted(set(written.values()), key=natural_order)
        )
    except ValueError as error:
        raise InputError.at(toml if task.labels or task.risky else path, None, str(error)) from None
    return own_corpus(info, _cases(table, columns, info.labels, path))


def _cases(table: Table, columns: Columns, labels: Labels, path: Path) -> Iterable[Case]:
    def column(role: str) -> list[str]:
        return [row.get(columns.roles.get(role, ""), "") for _, row in table.rows]

    categories = usual_spellings(column("category"))
    verdicts = {text: find_label(text, labels.names) for text in set(column("expected"))}
    lines: dict[str, int] = {}
    for number, (line, row) in enumerate(table.rows, start=1):
        cells = {role: row[name] for role, name in columns.roles.items()}
        case_id, flag = cells.get("id", numbered_id(number)), cells.get("probe", "")
        shown, expected = {name: row[name] for name in columns.inputs}, verdicts[cells["expected"]]
        probe = _PROBE_FLAGS.get(label_key(flag))
        problem = None
        if label_key(flag) not in _PROBE_FLAGS:
            problem = f"the probe flag is {flag!r}; write yes or no"
        elif not cells["expected"] and not (probe and labels.risky):
            problem = "the expected label is empty"
        elif cells["expected"] and expected is None:
            problem = f"the expected label {cells['expected'][:80]!r} is not one of {', '.join(labels.names)}"
        elif not any(shown.values()):
            problem = f"there is nothing for the model to read in {', '.join(shown)}"
        elif not case_id:
            problem = "the id is empty"
        elif case_id in lines:
            problem = f"the id {case_id!r} is also on line {lines[case_id]}"
        if problem:
            raise InputError.at(path, line, problem)
        lines[case_id] = line
        yield Case.of(
            case_id,
            {"input": shown},
            truth={"explanation": cells["explanation"]} if cells.get("explanation") else {},
            expected=expected,
            category=categories.get(cells.get("category", "")),
            probe=probe,
        )
