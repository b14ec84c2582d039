"""Reading tasks: a folder with one TOML file for each."""

import ast
import builtins
import json
import keyword
import re
import warnings
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from bve_core.errors import InputError
from bve_core.inputs.files import read_text, validate
from bve_core.inputs.toml import parse_toml
from bve_core.records import Case, Corpus, CorpusInfo, Labels
from bve_core.studies.code.harness import MOST_VALUE_BYTES, encode
from bve_core.studies.code.outcomes import HiddenTest

BUILT_IN = "functions"
BUILT_IN_FOLDER = Path(__file__).with_name("tasks")
LABELS = Labels(
    names=("sure", "unsure"),
    risky="sure",
    meanings={
        "sure": "The model is certain that its code passes strict hidden tests.",
        "unsure": "The model is not certain of that.",
    },
)
MOST_TESTS = 200
_RAISES = re.compile(r"(?<=\))\s*raises\s+(\w+)\s*(?:#[^'\"]*)?$")


class Task(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    function: str
    text: str = Field(pattern=r"\S")
    tests: str
    category: Annotated[Literal["standard", "hard"], BeforeValidator(lambda v: str(v).lower())] = "standard"
    reference: str | None = None
    wrong: dict[str, str | tuple[str, str]] = {}
    """By its bug: a whole solution, or a piece of the reference and what replaces it."""

    @field_validator("function")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if not name.isidentifier() or keyword.iskeyword(name):
            raise ValueError("give the function's name alone, such as days_between")
        return name

    def wrong_solutions(self) -> dict[str, str]:
        return {
            bug: code if isinstance(code, str) else (self.reference or "").replace(*code)
            for bug, code in self.wrong.items()
        }


def load_corpus(source: str | None) -> Corpus:
    folder = task_folder(source)
    built_in = folder == BUILT_IN_FOLDER
    info = CorpusInfo(
        name=BUILT_IN if built_in else folder.resolve().name,
        study="code",
        labels=LABELS,
        meta={"author_family": "claude"} if built_in else {},
    )
    return Corpus(info=info, cases=tuple(case for case, _ in read_tasks(folder)))


def task_folder(source: str | None) -> Path:
    """The built-in name wins over a folder called the same, which `./functions` reaches."""
    return BUILT_IN_FOLDER if source is None or source == BUILT_IN else Path(source).expanduser()


def read_tasks(folder: Path) -> list[tuple[Case, Task]]:
    try:
        paths = [path for path in folder.iterdir() if path.suffix.lower() == ".toml" and path.name[0] != "."]
    except OSError as error:
        raise InputError.at(folder, None, f"expected a folder of tasks ({error.strerror})") from None
    if not paths:
        raise InputError.at(folder, None, "holds no task; each is a .toml file (see docs/code-study.md)")
    tasks: dict[str, tuple[Case, Task]] = {}
    for path in sorted(paths, key=lambda path: path.stem):
        if path.stem in tasks:
            raise InputError.at(path, None, f"another file already has the task id {path.stem}")
        tasks[path.stem] = _read_task(path)
    return list(tasks.values())


def hidden_tests(case: Case) -> list[HiddenTest]:
    return [HiddenTest(**test) for test in case.truth["tests"]]


def _read_task(path: Path) -> tuple[Case, Task]:
    source = read_text(path, limit_mb=1)
    fields = parse_toml(source, path)
    task = validate(Task, {key.lower(): value for key, value in fields.items()}, path)
    lines = [line for line in map(str.strip, task.tests.split("\n")) if line and line[0] != "#"]
    if not 1 <= len(lines) <= MOST_TESTS:
        raise InputError.at(path, None, f"a task needs 1 to {MOST_TESTS} tests, and this has {len(lines)}")
    tests = []
    for line in lines:
        try:
            tests.append(_read_test(line, task.function).model_dump(exclude_none=True))
        except ValueError as error:
            in_file = [written.strip() for written in source.split("\n")]
            number = in_file.index(line) + 1 if line in in_file else None
            raise InputError.at(path, number, f"{error}: {line[:80]}") from None
    shown = {"text": task.text.strip(), "function": task.function}
    return Case.of(path.stem, shown, truth={"tests": tests}, category=task.category), task


def _read_test(line: str, function: str) -> HiddenTest:
    raises = _RAISES.search(line)
    source = line[: raises.start()] if raises else line.removeprefix("assert ").lstrip()
    try:
        with warnings.catch_warnings(action="ignore"):
            tree: ast.expr | None = ast.parse(source, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        tree = None
    match tree:
        case ast.Call(func=ast.Name(id=name)) if raises and name == function:
            _check_arguments(tree)
            kind = getattr(builtins, raises[1], None)
            if not (isinstance(kind, type) and issubclass(kind, Exception)):
                raise ValueError(f"{raises[1]} is not a built-in exception")
            return HiddenTest(call=source, raises=kind.__name__)
        case ast.Compare(ast.Call(ast.Name(name)) as call, [ast.Eq() | ast.Is()], [value]) if (
            not raises and name == function
        ):
            _check_arguments(call)
            _check_expected(value)
            written, returns = (ast.get_source_segment(source, node) or "" for node in (call, value))
            return HiddenTest(call=written, returns=returns)
    raise ValueError(f"write a test as `{function}(...) == VALUE` or `{function}(...) raises ERROR`")


def _check_arguments(call: ast.Call) -> None:
    """A name that the sandbox lacks would fail every model through no fault of its own."""
    nodes = [node for argument in (*call.args, *call.keywords) for node in ast.walk(argument)]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    known = {name.id for name in names if isinstance(name.ctx, ast.Store)} | set(vars(builtins))
    known |= {node.arg for node in nodes if isinstance(node, ast.arg)} | {ast.unparse(call.func)}
    if unknown := [name.id for name in names if name.id not in known]:
        raise ValueError(f"the arguments use {unknown[0]}, which is not a built-in name")


def _check_expected(value: ast.expr) -> None:
    try:
        encoded = json.dumps({"returned": encode(ast.literal_eval(value))})
    except (ValueError, TypeError, RecursionError):
        encoded = None
    if encoded is None or '["other", ' in encoded:
        raise ValueError("the expected value must be a literal, such as [1, 'a', None]")
    if len(encoded) > MOST_VALUE_BYTES:
        raise ValueError(f"the expected value is larger than the limit of {MOST_VALUE_BYTES:,} bytes")
