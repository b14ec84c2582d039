"""The kinds of experiment. Each is imported only when it is used."""

from functools import cache
from pkgutil import resolve_name

from bve_core.errors import InputError
from bve_core.studies.base import Study

_STUDIES = {
    "verdicts": "bve_core.studies.verdicts.study:VerdictStudy",
    "code": "bve_core.studies.code.study:CodeStudy",
    "markers": "bve_core.studies.markers.study:MarkerStudy",
    "second_opinion": "bve_core.studies.verdicts.second_opinion:SecondOpinionStudy",
}


@cache
def get_study(name: str) -> Study:
    if name not in _STUDIES:
        raise InputError(f"Unknown study {name!r}. Choose verdicts, code or markers.")
    return resolve_name(_STUDIES[name])()
