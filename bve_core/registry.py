"""The studies by name. Each part of one is imported only when it is used."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from bve_core.errors import InputError

if TYPE_CHECKING:
    from typer import Typer

    from bve_core.records import Corpus, CorpusInfo
    from bve_core.reporting.study_report import StudyReport
    from bve_core.study import AskedRules, Option, Procedure, Study


class Entry(NamedTuple):
    folders: tuple[str, ...]
    """Under `studies/`, the most particular first. Each has `study.STUDY` and `report.REPORT`."""
    page: str = "Trials"
    """The path of the app's page that lists its trials."""
    builds_on: tuple[str, ...] = ()
    """The studies whose cases, modes and options it takes."""


STUDIES = {
    "verdicts": Entry(("ab", "tasks")),
    "hints": Entry(("hints",), "Hints", builds_on=("verdicts",)),
    "code": Entry(("code",), "Code_confidence"),
    "markers": Entry(("markers",), "Markers"),
    "edits": Entry(("edits",), "Edits", builds_on=("verdicts",)),
}
DEFAULT_STUDY = next(iter(STUDIES))
OPINIONS = "second_opinion"
"""What the journals of a judge's runs give as their study."""


def get_study(name: str) -> "Study":
    """The folder that serves any corpus of the study."""
    return _part(_folders(name)[-1], "study")


def get_report(name: str) -> "StudyReport":
    if name == OPINIONS:
        return import_module("bve_core.reporting.study_report").StudyReport()
    return _part(_folders(name)[-1], "report")


def load_corpus(name: str, source: str | None, asked: "AskedRules | None" = None) -> "Corpus":
    studies = (_part(folder, "study") for folder in _folders(name))
    study = next(study for study in studies if study.reads(source))
    return study.load_as(source, asked) if asked else study.load(source)


def study_for(corpus: "CorpusInfo") -> "Study":
    return _part(_owner(corpus), "study").given(corpus)


def procedure_for(corpus: "CorpusInfo") -> "Procedure":
    if corpus.study == OPINIONS:
        return import_module("bve_core.runner.judging").Consultation()
    return study_for(corpus)


def report_for(corpus: "CorpusInfo") -> "StudyReport":
    return get_report(OPINIONS) if corpus.study == OPINIONS else _part(_owner(corpus), "report")


def report_for_all(name: str, corpora: Sequence["CorpusInfo"]) -> "StudyReport":
    """That of the most particular folder among them; with no corpus, that of the built-in one."""
    if name == OPINIONS:
        return get_report(name)
    return _part(min(map(_owner, corpora), key=_folders(name).index, default=_folders(name)[0]), "report")


def study_commands() -> Iterator["Typer"]:
    return _optional_parts(STUDIES, "commands")


def study_options(name: str | None = None) -> dict[str, "Option"]:
    """Those of this study, or else of all."""
    parts = _optional_parts(lineage(name) if name else STUDIES, "options")
    return {option.name: option for part in parts for option in part}


def lineage(name: str) -> tuple[str, ...]:
    """What the study builds on, and last itself."""
    return (*STUDIES[name].builds_on, name) if name in STUDIES else ()


def check_study(name: str) -> None:
    if name not in (*STUDIES, OPINIONS):
        _folders(name)


def _optional_parts(studies: Iterable[str], module: str) -> Iterator[Any]:
    for name in studies:
        for folder in reversed(_folders(name)):
            if find_spec(f"bve_core.studies.{folder}.{module}"):
                yield _part(folder, module)


def _owner(corpus: "CorpusInfo") -> str:
    return next(folder for folder in _folders(corpus.study) if _part(folder, "study").owns(corpus))


def _folders(name: str) -> tuple[str, ...]:
    if name not in STUDIES:
        raise InputError(f"Unknown study {name!r}. Choose from: {', '.join(STUDIES)}.")
    return STUDIES[name].folders


@cache
def _part(folder: str, module: str) -> Any:
    return getattr(import_module(f"bve_core.studies.{folder}.{module}"), module.upper())
