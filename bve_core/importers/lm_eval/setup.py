"""The results file beside the samples: the model, the tasks' settings and the tool's own figures."""

import re
from glob import escape
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from bve_core.errors import InputError
from bve_core.importers.base import LIMIT_MB
from bve_core.inputs.files import read_json, validate
from bve_core.inputs.marked_json import has_key
from bve_core.inputs.tables import table_name
from bve_core.records import Json

_TIME = r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?"
_SAMPLES_NAME = re.compile(rf"samples_(?P<task>.+?)(?:_(?P<time>{_TIME}).*)?")
_EARLY_RESULTS = "results.json"
_NAMES_THE_MODEL = ("peft", "delta", "pretrained", "model", "path", "engine")
_LISTED = 3


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class _Filter(_Part):
    name: str


class TaskConfig(_Part):
    """As far as it says how the model was asked and graded."""

    output_type: str | None = None
    description: Any = None
    doc_to_text: Any = None
    doc_to_choice: Any = None
    gen_prefix: Any = None
    target_delimiter: str = " "
    num_fewshot: int | None = None
    generation_kwargs: Any = None
    repeats: Any = None
    filter_list: list[_Filter] | None = None

    @property
    def filters(self) -> list[str]:
        return [each.name for each in self.filter_list or ()] or ["none"]


class _Invocation(_Part):
    model_args: str | Json | None = None
    fewshot_seed: Any = None


class Setup(_Part):
    results: dict[str, Json] = {}
    configs: dict[str, TaskConfig] = {}
    group_subtasks: dict[str, list[str]] = {}
    higher_is_better: dict[str, Json] = {}
    config: _Invocation = Field(default_factory=_Invocation)
    system_instruction: str | None = None
    chat_template: str | None = None
    fewshot_as_multiturn: bool | None = None

    @property
    def model(self) -> str | None:
        arguments = self.config.model_args or {}
        if isinstance(arguments, str):
            arguments = dict(re.findall(r"(\w+)=([^,]*)", arguments))
        name = next((str(arguments[key]) for key in _NAMES_THE_MODEL if arguments.get(key)), None)
        revision = arguments.get("revision") or "main"
        return f"{name}@{revision}" if name and revision != "main" else name


class Output(NamedTuple):
    """What one import takes: a task, or the tasks of a group."""

    name: str
    files: dict[str, Path]
    """By task."""
    setup: Setup | None
    model: str | None


def is_lm_eval(path: Path) -> bool:
    if path.is_dir():
        return bool(_results_in(path) or any(path.glob("samples_*.jsonl")))
    return has_key(path, "filtered_resps") or has_key(path, "n-shot")


def find_output(path: Path) -> Output:
    """From a samples file, a results file, or the folder of one run."""
    if path.is_dir():
        found = _results_in(path) or sorted(path.glob("samples_*.jsonl"))
        if len(found) != 1:
            raise InputError.at(path, None, f"holds several runs; import one at a time: {_some(found)}")
        path = found[0]
    return _of_samples(path) if has_key(path, "filtered_resps") else _of_results(path)


def _of_samples(path: Path) -> Output:
    named = _SAMPLES_NAME.fullmatch(table_name(path))
    task = named["task"] if named else table_name(path)
    beside = path.parent.glob(
        f"*_{escape(named['time'])}.json" if named and named["time"] else _EARLY_RESULTS
    )
    for results in filter(lambda file: has_key(file, "n-shot"), beside):
        setup = _read(results)
        tasks = [its for its, file in _samples_of(results, setup).items() if file.name == path.name]
        if tasks:
            return Output(tasks[0], {tasks[0]: path}, setup, setup.model)
    # Any folder can hold the file, and only one such as org__model was surely named by the tool.
    folder = path.resolve().parent.name
    return Output(task, {task: path}, None, folder.replace("__", "/") if named and "__" in folder else None)


def _of_results(path: Path) -> Output:
    setup = _read(path)
    files = _samples_of(path, setup)
    if not files:
        problem = "holds only totals; import a samples_*.jsonl file, which lm_eval writes with --log_samples"
        raise InputError.at(path, None, problem)
    if len(files) == 1:
        return Output(next(iter(files)), files, setup, setup.model)
    members = {task for tasks in setup.group_subtasks.values() for task in tasks}
    tops = {*setup.group_subtasks, *setup.configs} - members
    if len(tops) > 1 or len({setup.configs[task].output_type for task in files}) > 1:
        problem = (
            f"its tasks have no accuracy in common; import each by itself: {_some(list(files.values()))}"
        )
        raise InputError.at(path, None, problem)
    if lacking := sorted(setup.configs.keys() - files.keys()):
        raise InputError.at(path, None, f"the samples of the task {lacking[0]} are not beside it")
    return Output(min(tops, default=path.stem), files, setup, setup.model)


def _samples_of(results: Path, setup: Setup) -> dict[str, Path]:
    """Before 0.4.3 a file's name was the model's arguments and then the task."""
    time, found = re.search(_TIME, results.name), dict[str, Path]()
    files = sorted(results.parent.glob("*.jsonl"))
    for task in sorted(setup.configs, key=len, reverse=True):
        ending = f"samples_{task}_{time[0]}.jsonl" if time else f"_{task}.jsonl"
        fitting = [file for file in files if file.name.endswith(ending) and file not in found.values()]
        # Runs into one folder overwrote its results.json, which then cannot say whose each file is.
        if len(fitting) == 1:
            found[task] = fitting[0]
    return dict(sorted(found.items()))


def _results_in(folder: Path) -> list[Path]:
    """The tool writes into a folder for the model, inside the one that it is given."""
    return [
        path for path in sorted([*folder.glob("*.json"), *folder.glob("*/*.json")]) if has_key(path, "n-shot")
    ]


def _read(path: Path) -> Setup:
    return validate(Setup, read_json(path, LIMIT_MB), path)


def _some(paths: list[Path]) -> str:
    return ", ".join(map(str, paths[:_LISTED])) + f" and {len(paths) - _LISTED} more" * (len(paths) > _LISTED)
