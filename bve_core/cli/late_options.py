"""Options that the studies declare. They are made when a command is called, to keep the start quick."""

from collections.abc import Mapping
from functools import cache
from inspect import Parameter, Signature
from typing import Any

import typer
from typer.core import TyperCommand

from bve_core.registry import study_options

_GIVEN = "bve.late_options"
Declared = Mapping[str, tuple[str, Any]]
"""By name, an option's help and type."""


class LateCommand(TyperCommand):
    """With each study's own options."""

    @staticmethod
    def declared() -> Declared:
        return {
            name: (option.help, list[str] | None if option.stored else bool)
            for name, option in study_options().items()
        }

    def get_params(self, ctx: Any) -> list[Any]:
        own = super().get_params(ctx)
        return [*own[:-1], *_options(type(self)), own[-1]]


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def given_late(context: typer.Context) -> dict[str, Any]:
    return context.meta.get(_GIVEN, {})


@cache
def _options(command: type[LateCommand]) -> list[Any]:
    def note(context: typer.Context, option: typer.CallbackParam, value: Any) -> None:
        if value:
            context.meta.setdefault(_GIVEN, {})[option.name] = value

    def parameter(name: str, about: str, kind: Any) -> Parameter:
        option = typer.Option(None, flag_of(name), help=about, callback=note, expose_value=False)
        return Parameter(name, Parameter.KEYWORD_ONLY, default=option, annotation=kind)

    def holder() -> None: ...

    vars(holder)["__signature__"] = Signature([parameter(n, *said) for n, said in command.declared().items()])
    app = typer.Typer(add_completion=False)
    app.command()(holder)
    return list(typer.main.get_command(app).params)
