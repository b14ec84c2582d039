"""The models that the app may call. Addresses come from configuration, never from a visitor or a journal."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from bve_core.config import load_config
from bve_core.errors import InputError
from bve_core.providers import RULE, split_model
from bve_core.providers.access import KEY_NAMES, endpoint, public_url
from bve_core.providers.prices import Prices
from bve_core.records import CorpusInfo, Run
from bve_core.registry import procedure_for
from bve_core.runner.plan import remote_models


@dataclass(frozen=True)
class Offer:
    model: str
    server: str | None = None
    """Its name under [endpoints]."""
    base_url: str | None = field(default=None, repr=False)
    """None leaves the address to the app's environment. It may hold a password, so it is never shown."""

    @property
    def label(self) -> str:
        return f"{self.model} ({self.server})" if self.server else self.model


def has_key(provider: str) -> bool:
    return bool(os.environ.get(KEY_NAMES[provider], "").strip())


def offers(corpus: CorpusInfo, used_models: Iterable[str], used_directly: Iterable[str] = ()) -> list[Offer]:
    """`used_directly` holds those of `used_models` that were called at their provider's own address."""
    found = [
        Offer(_servable(model, name), name, server.base_url)
        for name, server in load_config().endpoints.items()
        for model in server.models
    ]
    redirected = tuple(f"{provider}/" for provider in KEY_NAMES if endpoint(provider, None))
    found += [Offer(model) for model in used_models if model.startswith(redirected)]
    keyed = tuple(f"{provider}/" for provider in KEY_NAMES if has_key(provider))
    found += [Offer(model) for model in used_directly if model.startswith(keyed)]
    if has_key("anthropic"):
        found += [Offer(model) for model in Prices().models() if model.startswith("anthropic/")]
    found += [Offer(f"{RULE}/{name}") for name in procedure_for(corpus).baselines(corpus)]
    return list(dict.fromkeys(found))


def configured_address(run: Run) -> str | None:
    """Where to resume a run: configuration's own spelling of the address that its journal names."""
    if run.base_url is None:
        return None
    providers = {model.partition("/")[0] for model in remote_models(run)} & set(KEY_NAMES)
    known = [server.base_url for server in load_config().endpoints.values()]
    known += filter(None, (endpoint(provider, None) for provider in providers))
    for address in known:
        if public_url(address).rstrip("/") == run.base_url.rstrip("/"):
            return address
    raise InputError(
        f"It ran against {run.base_url}, which is not under [endpoints] in bve.toml. "
        "Add it there, or resume in a terminal with --base-url."
    )


def _servable(model: str, server: str) -> str:
    try:
        if split_model(model)[0] != RULE:
            return model
    except InputError:
        pass
    raise InputError(f"bve.toml, [endpoints.{server}]: write {model!r} as openai/NAME or anthropic/NAME.")
