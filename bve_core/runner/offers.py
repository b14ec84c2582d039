"""The models that the app may call. Addresses come from configuration, never from a visitor or a journal."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from bve_core.config import load_config
from bve_core.providers import RULE, split_model
from bve_core.providers.access import Server, endpoint_server
from bve_core.providers.prices import priced_claude_models
from bve_core.providers.vendors import VENDORS
from bve_core.records import CorpusInfo
from bve_core.registry import procedure_for


@dataclass(frozen=True)
class Offer:
    model: str
    server: Server | None = None
    """None for a rule."""
    endpoint: str | None = None
    """The server's name under [endpoints]."""

    @property
    def label(self) -> str:
        return f"{self.model} ({self.endpoint})" if self.endpoint else self.model

    @property
    def address(self) -> str | None:
        return self.server.address if self.server else None


def has_key(provider: str) -> bool:
    return bool(os.environ.get(VENDORS[provider].key_env, "").strip())


def offers(corpus: CorpusInfo, used_models: Iterable[str], used_directly: Iterable[str] = ()) -> list[Offer]:
    """`used_directly` holds those of `used_models` that were called at their provider's own address."""
    found = [
        Offer(model, endpoint_server(split_model(model)[0], endpoint), name)
        for name, endpoint in load_config().endpoints.items()
        for model in endpoint.models
    ]
    redirected = tuple(f"{provider}/" for provider in VENDORS if Server.default(provider).address)
    keyed = tuple(f"{provider}/" for provider in VENDORS if has_key(provider))
    models = [model for model in used_models if model.startswith(redirected)]
    models += [model for model in used_directly if model.startswith(keyed)]
    models += priced_claude_models() if has_key("anthropic") else []
    found += [Offer(model, Server.default(split_model(model)[0])) for model in models]
    found += [Offer(f"{RULE}/{name}") for name in procedure_for(corpus).baselines(corpus)]
    return list(dict.fromkeys(found))
