"""Where a model's calls go, and which key goes with them."""

import os
import re
from collections.abc import Sequence
from typing import TypeVar
from urllib.parse import SplitResult, parse_qsl, urlsplit

from pydantic import Field

from bve_core.config import Endpoint, load_config
from bve_core.errors import InputError
from bve_core.providers.redaction import Redactor
from bve_core.providers.vendors import VENDORS, Vendor, split_model
from bve_core.records import Json, Record, Run

USUAL = "-"
"""On a command line, leaves one model as it would be without the flag."""
_EACH = f"Give one for each model, in order ({USUAL} for its usual one), or use [endpoints] in bve.toml."
Value = TypeVar("Value", str, int)


class Server(Record):
    provider: str
    url: str = Field(repr=False)
    """It may hold a password. `address` is the form to store and show."""
    key_env: str | None = None
    """The variable that the user named for this server's key."""

    @classmethod
    def default(cls, provider: str) -> "Server":
        """The address in the SDK's own variable, or else the vendor's."""
        vendor = VENDORS[provider]
        return cls(provider=provider, url=os.environ.get(vendor.url_env, "").strip() or vendor.url)

    @property
    def vendor(self) -> Vendor:
        return VENDORS[self.provider]

    @property
    def address(self) -> str | None:
        """None for the vendor's own."""
        return None if (address := public_url(self.url)) == self.vendor.url else address

    @property
    def gets_vendor_account(self) -> bool:
        url, default = public_url(self.url), Server.default(self.provider).url
        return self.vendor.owns(url) or url == public_url(default)

    @property
    def key_name(self) -> str | None:
        return self.key_env or (self.vendor.key_env if self.gets_vendor_account else None)

    def key(self) -> str:
        """The SDKs need some key, so a server without one gets a placeholder."""
        name = self.key_name
        key = os.environ.get(name, "").strip() if name else ""
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{name} holds characters that no key has. Copy it again.")
        if not key and self.key_env:
            # What is not spelled like a variable may be the key itself.
            shown = name if re.fullmatch(r"[A-Z]+(_[A-Z\d]+)*", self.key_env) else "The variable named"
            raise InputError(f"{shown} is not set. --key-env and key_env take the name of a variable.")
        if not key and self.vendor.owns(public_url(self.url)):
            raise InputError(f"{name} is not set. Export your key, or give --base-url for a local server.")
        return key or "none"

    def client_options(self, omit: object) -> Json:
        """For either SDK's client; `omit` is that SDK's marker for a header to leave out."""
        parts = _split(self.url)
        withheld = () if self.gets_vendor_account else self.vendor.account_headers()
        key = self.key()
        return {
            "api_key": key,
            # The SDKs would append their paths to the query.
            "base_url": parts._replace(query="", fragment="").geturl(),
            "default_query": dict(parse_qsl(parts.query, keep_blank_values=True)),
            "default_headers": {
                name: f"Bearer {key}" if name.lower() == "authorization" else omit for name in withheld
            },
        }


class Access(Record):
    """What the user said about servers: each thing for all models, or by model."""

    base_url: str | dict[str, str] | None = Field(default=None, repr=False)
    """An address, or a name under [endpoints]."""
    key_env: str | dict[str, str] | None = None
    concurrency: int | dict[str, int] | None = None
    chosen: dict[str, Server] = Field(default_factory=dict)
    """The models whose server is settled."""

    def server_for(self, model: str) -> Server:
        if model in self.chosen:
            return self.chosen[model]
        provider, endpoints = split_model(model)[0], load_config().endpoints
        base_url = for_model(self.base_url, model)
        if base_url in endpoints:
            return self._keyed(model, endpoint_server(provider, endpoints[base_url]))
        if base_url is not None:
            known = _configured(model, public_url(base_url))
            return self._keyed(model, Server(provider=provider, url=base_url), known)
        listing = {name: endpoint for name, endpoint in endpoints.items() if model in endpoint.models}
        if len(listing) > 1:
            names = " and ".join(listing)
            raise InputError(
                f"{model} is on {names} in bve.toml. Choose one with --base-url NAME. "
                "Runs on different servers are separate rows."
            )
        servers = [endpoint_server(provider, endpoint) for endpoint in listing.values()]
        return self._keyed(model, servers[0] if servers else Server.default(provider))

    def settled(self, models: list[str]) -> "Access":
        """With each model's server fixed, so that an edit of bve.toml cannot move a run."""
        for given in (self.base_url, self.key_env, self.concurrency):
            if isinstance(given, dict) and (strays := sorted(given.keys() - set(models))):
                raise InputError(f"A server's setting is given for {strays[0]}, which the run does not call.")
        chosen = {model: self.server_for(model) for model in models}
        if isinstance(self.base_url, str) and len({server.provider for server in chosen.values()}) > 1:
            raise InputError(f"One --base-url cannot serve both anthropic/ and openai/ models. {_EACH}")
        if isinstance(self.key_env, str) and len({server.url for server in chosen.values()}) > 1:
            raise InputError(f"One --key-env cannot serve several servers. {_EACH}")
        return self.model_copy(update={"chosen": chosen})

    def resuming(self, run: Run) -> "Access":
        """A journal can come from anyone, so its address is called only if the user's settings name it."""
        if isinstance(self.base_url, str) and run.servers:
            raise InputError(f"{run.name!r} called several servers. {_in_order(run)}")
        chosen = {model: self._resuming(run, model) for model in run.called_models}
        for model, server in chosen.items():
            self._check_same_key(run, model, server)
        return self.model_copy(update={"chosen": chosen}).settled(run.called_models)

    def flags(self, models: Sequence[str] = ()) -> list[str]:
        """What says the same on a command line that has these models."""
        words = []
        flags = {"--base-url": self.base_url, "--key-env": self.key_env, "--concurrency": self.concurrency}
        for flag, given in flags.items():
            values = [given.get(model, USUAL) for model in models] if isinstance(given, dict) else [given]
            for value in map(str, filter(None, values)):
                words += [flag, _printable(value) if flag == "--base-url" else value]
        return words

    def redactor(self) -> Redactor:
        servers = self.chosen.values()
        return Redactor([server.url for server in servers], [server.key_env for server in servers])

    def _resuming(self, run: Run, model: str) -> Server:
        provider = split_model(model)[0]
        vendor = VENDORS[provider]
        began_at = public_url(run.server_of(model) or vendor.url)
        if for_model(self.base_url, model) is not None:
            server = self.server_for(model)
            if isinstance(self.base_url, dict) and public_url(server.url) != began_at:
                raise InputError(f"{run.name!r} called {model} at {began_at}. {_in_order(run)}")
            if vendor.owns(server.url) and not vendor.owns(began_at):
                raise InputError(f"{run.name!r} ran against {began_at}, so it cannot go on at the vendor.")
            return server
        known = _configured(model, began_at)
        default, key_name = Server.default(provider), run.key_envs.get(model)
        defaults = [default] if public_url(default.url) == began_at else []
        with_its_key = [server for server in (*known, *defaults) if key_name and server.key_name == key_name]
        known = [server for server in known if server in with_its_key] or with_its_key or known or defaults
        if not known and began_at == vendor.url:
            raise InputError(f"{run.name!r} ran at the vendor. Unset {vendor.url_env} to resume it.")
        if len(known) == 1:
            return self._keyed(model, known[0])
        problem = "which several endpoints share" if known else "which is not under [endpoints] in bve.toml"
        again = f", or set {vendor.url_env} to it again" if key_name == vendor.key_env and not known else ""
        how = _in_order(run) if run.servers else f"Resume it with --base-url{again}."
        raise InputError(f"{run.name!r} ran against {began_at}, {problem}. {how}")

    def _check_same_key(self, run: Run, model: str, server: Server) -> None:
        """Another key may be another account. The journal never picks the variable: the user names it."""
        before = run.key_envs.get(model)
        # The key of the run's other server means that the flags are out of order.
        is_named_anew = for_model(self.key_env, model) and server.key_name not in run.key_envs.values()
        if before in (None, server.key_name) or is_named_anew or server.address != run.server_of(model):
            return
        how = "with --key-env" + " in its turn, or as key_env in bve.toml" * bool(run.servers)
        raise InputError(
            f"{run.name!r} called {model} with the key in {before!r}. To resume it, name that variable {how}."
        )

    def _keyed(self, model: str, server: Server, same_address: list[Server] | None = None) -> Server:
        named = for_model(self.key_env, model)
        if named == "":
            raise InputError("--key-env is empty. Name a variable, or leave the flag out.")
        configured = {other.key_env for other in same_address or ()}
        key_env = named or server.key_env or (configured.pop() if len(configured) == 1 else None)
        return server.model_copy(update={"key_env": key_env})


def for_model(given: Value | dict[str, Value] | None, model: str) -> Value | None:
    return given.get(model) if isinstance(given, dict) else given


def endpoint_server(provider: str, endpoint: Endpoint) -> Server:
    return Server(provider=provider, url=endpoint.base_url, key_env=endpoint.key_env)


def is_local(url: str | None) -> bool:
    host = _split(url).hostname or "" if url else ""
    return host in ("localhost", "::1") or bool(re.fullmatch(r"127(\.\d+){3}", host))


def public_url(url: str) -> str:
    """The address without its credentials and query, in one spelling."""
    parts = _split(url)
    host = parts.netloc.rpartition("@")[2].lower()
    return Redactor([url])(f"{parts.scheme}://{host}{parts.path.rstrip('/')}")


def site(url: str) -> str:
    """The same for the addresses at which one server speaks either protocol."""
    return public_url(url).removesuffix("/v1").replace("//localhost", "//127.0.0.1", 1)


def _printable(base_url: str) -> str:
    """An address that may hold a secret is left to fill in."""
    if base_url == USUAL or base_url in load_config().endpoints:
        return base_url
    address = public_url(base_url)
    return address if address.lower() == base_url.rstrip("/").lower() else "URL"


def _in_order(run: Run) -> str:
    return f"Resume it with a --base-url for each of {', '.join(run.called_models)}, in that order."


def _configured(model: str, address: str) -> list[Server]:
    """The endpoints at an address; of several, those that list the model."""
    there = [each for each in load_config().endpoints.values() if public_url(each.base_url) == address]
    listing = [each for each in there if model in each.models]
    return list(dict.fromkeys(endpoint_server(split_model(model)[0], each) for each in listing or there))


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass
    raise InputError("The base URL is not an address such as http://127.0.0.1:8080/v1.")
