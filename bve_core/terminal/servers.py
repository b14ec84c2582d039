"""Pairing `--base-url`, `--key-env` and `--concurrency` with the models."""

from collections.abc import Sequence

from bve_core.errors import InputError
from bve_core.providers import is_rule
from bve_core.providers.access import USUAL, Access, Value


def build_access(
    models: Sequence[str],
    base_urls: list[str] | None,
    key_envs: list[str] | None,
    concurrencies: list[int] | None = None,
) -> Access:
    """A flag given once is for all models. Given more often, it is for each in turn."""
    called = [model for model in models if not is_rule(model)]
    return Access(
        base_url=_paired("--base-url", base_urls or [], called),
        key_env=_paired("--key-env", key_envs or [], called),
        concurrency=_paired("--concurrency", concurrencies or [], called),
    )


def _paired(flag: str, values: list[Value], models: list[str]) -> Value | dict[str, Value] | None:
    if len(values) <= 1:
        return next((value for value in values if value != USUAL), None)
    if len(values) != len(models):
        raise InputError(
            f"{flag} is given {len(values)} times. Give it once for all, or once for each model that is "
            f"called, in this order: {', '.join(models) or 'none is'}."
        )
    paired = dict(zip(models, values, strict=True))
    for model, value in zip(models, values, strict=True):
        if value != paired[model]:
            raise InputError(
                f"{model} has two values of {flag}, and a run calls a model at one server. "
                "Make one run for each server: they are reported as separate rows."
            )
    return {model: value for model, value in paired.items() if value != USUAL}
