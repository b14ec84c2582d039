"""Where things live, and the optional `bve.toml`."""

import os
import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveInt

from bve_core.errors import InputError
from bve_core.inputs.files import read_text, validate

_PACKAGE = Path(__file__).resolve().parent
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
READ_ONLY = "BVE_READ_ONLY"


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Price(_Section):
    """Dollars for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cache_read: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None


class Endpoint(_Section):
    """A server that the app may rerun on."""

    base_url: str
    models: tuple[str, ...] = Field(min_length=1)


class Config(_Section):
    rerun_cap: PositiveInt = 60
    prices: dict[str, Price] = {}
    endpoints: dict[str, Endpoint] = {}


def results_folder() -> Path:
    return Path(os.environ.get("BVE_RESULTS") or "results").expanduser().resolve()


def examples_folder() -> Path | None:
    return None if os.environ.get("BVE_RESULTS") else APP_ROOT / "results" / "examples"


def read_toml(path: Path) -> dict[str, object]:
    try:
        return tomllib.loads(read_text(path, limit_mb=5))
    except tomllib.TOMLDecodeError as error:
        raise InputError.at(path, None, f"not valid TOML: {error}") from None


def load_config() -> Config:
    named = os.environ.get("BVE_CONFIG")
    path = Path(named or "bve.toml")
    return validate(Config, read_toml(path), path) if named or path.exists() else Config()


def is_read_only() -> bool:
    return bool(os.environ.get(READ_ONLY))
