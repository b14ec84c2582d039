"""The providers that a model's name can start with, and what their SDKs read from the environment."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from bve_core.errors import InputError

RULE = "rule"


@dataclass(frozen=True)
class Vendor:
    provider_class: str
    url: str
    env_prefix: str
    id_headers: tuple[str, ...] = ()

    @property
    def key_env(self) -> str:
        return f"{self.env_prefix}_API_KEY"

    @property
    def url_env(self) -> str:
        return f"{self.env_prefix}_BASE_URL"

    def owns(self, url: str) -> bool:
        """Its regional hosts count, and plain HTTP does not."""
        parts, host = urlsplit(url), urlsplit(self.url).hostname
        return parts.scheme == "https" and f".{parts.hostname}".endswith(f".{host}")

    def account_headers(self) -> list[str]:
        """The headers that the SDK fills from the environment."""
        lines = os.environ.get(f"{self.env_prefix}_CUSTOM_HEADERS", "").split("\n")
        return [*self.id_headers, *(line.partition(":")[0].strip() for line in lines if ":" in line)]


VENDORS = {
    "anthropic": Vendor(
        "bve_core.providers.anthropic:AnthropicProvider", "https://api.anthropic.com", "ANTHROPIC"
    ),
    "openai": Vendor(
        "bve_core.providers.openai_compatible:OpenAIProvider",
        "https://api.openai.com/v1",
        "OPENAI",
        ("OpenAI-Organization", "OpenAI-Project"),
    ),
}


def split_model(model: str) -> tuple[str, str]:
    provider, _, name = model.partition("/")
    if not name or provider not in (*VENDORS, RULE):
        raise InputError(f"Unknown model {model!r}. Write anthropic/NAME, openai/NAME or rule/NAME.")
    return provider, name


def is_rule(model: str) -> bool:
    return model.startswith(f"{RULE}/")
