"""Keys and addresses: where they come from, and keeping them out of everything that is stored or shown."""

import os
import re
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from bve_core.errors import InputError

KEY_NAMES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
HIDDEN = "[hidden]"
# A shorter "key" is a local server's placeholder, and hiding it would damage ordinary words.
_SHORTEST_SECRET = 8
_KEY_SHAPE = r"\bsk-[\w*-]{16,}"


def endpoint(provider: str, base_url: str | None) -> str | None:
    """The address that the SDK will use, or None for the provider's own."""
    return base_url or os.environ.get(f"{provider.upper()}_BASE_URL") or None


def is_local(url: str | None) -> bool:
    host = _split(url).hostname or "" if url else ""
    return host in ("localhost", "::1") or bool(re.fullmatch(r"127(\.\d+){3}", host))


def api_key(provider: str, base_url: str | None) -> str:
    name = KEY_NAMES[provider]
    url = endpoint(provider, base_url)
    if url:
        _split(url)
    key = os.environ.get(name, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{name} holds characters that no key has. Copy it again.")
    if not key and not url:
        raise InputError(f"{name} is not set. Export your key, or give --base-url for a local server.")
    return key or "none"


def public_url(url: str) -> str:
    """The address without its credentials and query."""
    parts = _split(url)
    return Redactor(url)(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}")


class Redactor:
    def __init__(self, base_url: str | None) -> None:
        secrets = [os.environ.get(name, "").strip() for name in (*KEY_NAMES.values(), "ANTHROPIC_AUTH_TOKEN")]
        for url in filter(None, (endpoint(provider, base_url) for provider in KEY_NAMES)):
            parts = _split(url)
            credential = parts.password or parts.username or ""
            secrets += [credential, unquote(credential), *(value for _, value in parse_qsl(parts.query))]
            secrets += [pair.partition("=")[2] for pair in parts.query.split("&")]
        long_enough = sorted((s for s in secrets if len(s) >= _SHORTEST_SECRET), key=len, reverse=True)
        self._known = re.compile("|".join(map(re.escape, long_enough)) or r"(?!)")

    def known(self, text: str) -> str:
        """For a model's own text, where something that only looks like a key is left alone."""
        return self._known.sub(HIDDEN, text)

    def __call__(self, text: str) -> str:
        return re.sub(rf"{_KEY_SHAPE}|(?<=://)[^/\s@]+(?=@)", HIDDEN, self.known(text))


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass
    raise InputError("The base URL is not an address such as http://127.0.0.1:8080/v1.")
