"""Keeping keys and passwords out of everything that is stored or shown."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote, unquote_plus, urlsplit

from bve_core.providers.vendors import VENDORS

HIDDEN = "[hidden]"
# A shorter "key" is a local server's placeholder, and hiding it would damage ordinary words.
_SHORTEST_SECRET = 8
_KEY_SHAPE = r"\bsk-[\w*-]{16,}"
# Its value is a date, which a model may give as its answer.
_PUBLIC_PARAMETER = "api-version"


class Redactor:
    def __init__(self, urls: Iterable[str] = (), key_envs: Iterable[str | None] = ()) -> None:
        names = [*(vendor.key_env for vendor in VENDORS.values()), "ANTHROPIC_AUTH_TOKEN", *key_envs]
        secrets = [os.environ.get(name, "").strip() for name in names if name]
        for url in (*urls, *(os.environ.get(vendor.url_env, "") for vendor in VENDORS.values())):
            with suppress(ValueError):
                secrets += _secrets_in(url)
        long_enough = sorted((s for s in secrets if len(s) >= _SHORTEST_SECRET), key=len, reverse=True)
        self._known = re.compile("|".join(map(re.escape, long_enough))) if long_enough else None

    def known(self, text: str) -> str:
        """For a model's own text, where something that only looks like a key is left alone."""
        return self._known.sub(HIDDEN, text) if self._known else text

    def __call__(self, text: str) -> str:
        return re.sub(rf"{_KEY_SHAPE}|(?<=://)[^/\s@]+(?=@)", HIDDEN, self.known(text))


def _secrets_in(url: str) -> list[str]:
    parts = urlsplit(url)
    credential = parts.password or parts.username or ""
    pairs = (pair.partition("=") for pair in parts.query.split("&"))
    values = [value for name, _, value in pairs if name != _PUBLIC_PARAMETER]
    return [credential, unquote(credential), *values, *map(unquote_plus, values)]
