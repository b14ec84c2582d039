"""An option for each way in which the app narrows a list of trials, made from the studies' queries."""

from typing import TYPE_CHECKING

import typer

from bve_core.cli.late_options import Declared, LateCommand, flag_of, given_late
from bve_core.errors import InputError
from bve_core.registry import STUDIES, get_report

if TYPE_CHECKING:
    from bve_core.analysis.trials import TrialQuery


class NarrowingCommand(LateCommand):
    @staticmethod
    def declared() -> Declared:
        return {
            name: (f"Narrows the trials: {label.lower()}.", list[str] | None)
            for study in STUDIES
            for name, label in get_report(study).query.labels().items()
        }


def narrowings(context: typer.Context) -> dict[str, str]:
    given = given_late(context)
    if unfit := [name for name, values in given.items() if len(values) > 1 or not values[0]]:
        raise typer.BadParameter("it takes one value.", param_hint=repr(flag_of(unfit[0])))
    return {name: value for name, [value] in given.items()}


def trial_query(study: str, given: dict[str, str]) -> "TrialQuery":
    query = get_report(study).query
    if foreign := [name for name in given if name not in query.labels()]:
        raise InputError(f"{flag_of(foreign[0])} is not a filter of the {study} study. Add --study.")
    return query.of(given)
