"""Model providers. An SDK takes seconds to import, so each is imported only when a run needs it."""

from pkgutil import resolve_name

from bve_core.errors import InputError
from bve_core.providers.base import Provider
from bve_core.records import Settings

_PROVIDERS = {
    "anthropic": "bve_core.providers.anthropic:AnthropicProvider",
    "openai": "bve_core.providers.openai_compatible:OpenAIProvider",
}
RULE = "rule"


def split_model(model: str) -> tuple[str, str]:
    provider, _, name = model.partition("/")
    if not name or provider not in (*_PROVIDERS, RULE):
        raise InputError(f"Unknown model {model!r}. Write anthropic/NAME, openai/NAME or rule/NAME.")
    return provider, name


def is_rule(model: str) -> bool:
    return model.startswith(f"{RULE}/")


def connect(model: str, base_url: str | None = None, settings: Settings | None = None) -> Provider:
    provider, name = split_model(model)
    if provider == RULE:
        raise InputError(f"{model} is a rule and cannot answer a prompt. Use anthropic/NAME or openai/NAME.")
    return resolve_name(_PROVIDERS[provider])(name, base_url, settings or Settings())
