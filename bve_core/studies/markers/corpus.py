"""Reading an experiment's folder: versions of the instructions, their maps, and the cases."""

from pathlib import Path
from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from bve_core.errors import InputError
from bve_core.inputs.files import read_json, read_json_lines, validate
from bve_core.records import Case, Corpus, CorpusInfo, Record
from bve_core.studies.markers import fixtures
from bve_core.studies.markers.arms import DEFAULT_CONTROL, Version
from bve_core.studies.markers.checks import Checks, Phrase
from bve_core.studies.markers.robustness import PARTS, SPLIT_FILE, Member, Split, read_split

BUILT_IN = Path(__file__).parent / "corpora"
SAMPLE = "terse-style"
CASES_FILE = "cases.jsonl"
CASES_LIMIT_MB = 20


class _Strict(Record):
    """A misspelt key would silently drop a check, so none is ignored."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _Files(_Strict):
    source: Phrase
    map: Phrase


class _Experiment(_Strict):
    control: Phrase = Field(default=DEFAULT_CONTROL, pattern=r"^[^\r\n]+$")
    versions: dict[Annotated[str, StringConstraints(pattern=r"^[\w.-]+$")], _Files] = Field(min_length=1)


class CaseLine(_Strict):
    id: Phrase
    task: Phrase
    family: Phrase | None = None
    category: Phrase | None = None
    checks: Checks = Checks()


def load_corpus(source: str | None) -> Corpus:
    """A folder or a built-in name, with `:development` or `:held-out` for one part of a split."""
    name, _, part = (source or SAMPLE).rpartition(":")
    if part not in PARTS:
        name, part = source or SAMPLE, ""
    folder = find_folder(name)
    experiment = validate(_Experiment, read_json(folder / "experiment.json"), folder / "experiment.json")
    versions = [_version(name, folder, files) for name, files in experiment.versions.items()]
    lines = read_cases(folder)
    split = None
    if part or any(line.family for line in lines) or (folder / SPLIT_FILE).exists():
        split = read_split(folder, members(lines, folder))
    cases = [_case(line, split) for line in lines]
    meta = {
        "control": experiment.control,
        "versions": [version.model_dump(mode="json") for version in versions],
        "split": split.summary() if split else None,
    }
    return Corpus(
        info=CorpusInfo(name=folder.resolve().name, study="markers", meta=meta),
        cases=tuple(case for case in cases if not part or case.category == part),
    )


def find_folder(name: str) -> Path:
    built_in = sorted(folder.name for folder in BUILT_IN.iterdir() if folder.is_dir())
    if (Path(name) / "experiment.json").is_file():
        return Path(name)
    if name in built_in:
        return BUILT_IN / name
    raise InputError.at(name, None, f"expected a folder with experiment.json, or {' or '.join(built_in)}")


def read_cases(folder: Path) -> list[CaseLine]:
    path, lines = folder / CASES_FILE, dict[str, CaseLine]()
    for number, value in read_json_lines(path, CASES_LIMIT_MB):
        line = validate(CaseLine, value, path, number)
        if line.id in lines:
            raise InputError.at(path, number, f"the id {line.id!r} is used twice")
        lines[line.id] = line
    if not lines:
        raise InputError.at(path, None, "there are no cases")
    return [lines[case_id] for case_id in sorted(lines)]


def members(lines: list[CaseLine], folder: Path) -> dict[str, Member]:
    """The cases as a split pins them. Each needs a family and an answer that can be decided."""
    found, family_of_task = {}, dict[str, str]()
    for line in lines:
        problem = None
        if line.family is None:
            problem = "has no family, which every case of a split needs"
        elif not (line.checks.required or line.checks.polarity):
            problem = "has no decidable answer; give it `required` or `polarity`"
        elif family_of_task.setdefault(" ".join(line.task.casefold().split()), line.family) != line.family:
            problem = "repeats the task of another family"
        else:
            found[line.id] = Member(family=line.family, hash=_case(line, None).hash)
        if problem:
            raise InputError.at(folder / CASES_FILE, None, f"case {line.id!r} {problem}")
    return found


def _case(line: CaseLine, split: Split | None) -> Case:
    truth = {"checks": line.checks.model_dump(mode="json", exclude_defaults=True)}
    if split is None or line.family is None:
        return Case.of(line.id, {"task": line.task}, truth=truth, cluster=line.family, category=line.category)
    # The split's hash is part of each case, so results under another split never pair with these.
    pinned = {**truth, "split": split.hash}
    return Case.of(
        line.id, {"task": line.task}, truth=pinned, cluster=line.family, category=split.families[line.family]
    )


def _version(name: str, folder: Path, files: _Files) -> Version:
    path = folder / files.source
    return Version.of(name, fixtures.read_source(path), fixtures.read_map(folder / files.map), path)
