"""Where things live, and the optional `bve.toml`."""

import os
import re
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveInt, field_validator

from bve_core.inputs.files import read_text, validate
from bve_core.inputs.toml import parse_toml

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
    """A server, and the models to call there."""

    base_url: str
    models: tuple[str, ...] = Field(min_length=1)
    key_env: str | None = Field(default=None, min_length=1)
    concurrency: int | None = Field(default=None, ge=1, le=1024, strict=True)

    @field_validator("base_url")
    @classmethod
    def _is_an_address(cls, url: str) -> str:
        if not re.match(r"https?://[^/\s]", url, re.I):
            raise ValueError("write an address such as http://127.0.0.1:8080/v1")
        return url

    @field_validator("models")
    @classmethod
    def _can_be_served(cls, models: tuple[str, ...]) -> tuple[str, ...]:
        if unfit := [model for model in models if not re.match(r"(openai|anthropic)/.", model)]:
            raise ValueError(f"write {unfit[0]!r} as openai/NAME or anthropic/NAME")
        return models


class Config(_Section):
    rerun_cap: PositiveInt = 60
    timeout: float = Field(default=900, gt=0, allow_inf_nan=False)
    prices: dict[str, Price] = {}
    endpoints: dict[str, Endpoint] = {}


def results_folder() -> Path:
    return Path(os.environ.get("BVE_RESULTS") or "results").expanduser().resolve()


def examples_folder() -> Path | None:
    return None if os.environ.get("BVE_RESULTS") else APP_ROOT / "results" / "examples"


def read_toml(path: Path) -> dict[str, object]:
    return parse_toml(read_text(path, limit_mb=5), path)


def load_config() -> Config:
    named = os.environ.get("BVE_CONFIG")
    path = Path(named or "bve.toml")
    return validate(Config, read_toml(path), path) if named or path.exists() else Config()


def is_read_only() -> bool:
    return bool(os.environ.get(READ_ONLY))
