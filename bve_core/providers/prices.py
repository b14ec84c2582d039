"""What calls cost. A model without a price has an unknown cost, never a zero one."""

import re
from pathlib import Path

from bve_core.config import Config, Price, load_config, read_toml
from bve_core.records import Usage

BATCH_DISCOUNT = 0.5
# Anthropic's multiples of the input price, used where a price does not give its own.
_CACHE_READ, _CACHE_WRITE = 0.1, 1.25


class Prices:
    def __init__(self) -> None:
        listed = read_toml(Path(__file__).with_name("prices.toml"))
        self.as_of = str(listed.pop("as_of"))
        self._prices = Config.model_validate(listed).prices | load_config().prices

    def models(self) -> list[str]:
        return list(self._prices)

    def of(self, model: str) -> Price | None:
        return self._prices.get(model) or self._prices.get(re.sub(r"-(\d{8}|latest)$", "", model))

    def cost(self, model: str, usage: Usage | None, *, batch: bool = False) -> float | None:
        price = self.of(model)
        if price is None or usage is None:
            return None
        is_anthropic = model.startswith("anthropic/")
        read, write = (_CACHE_READ, _CACHE_WRITE) if is_anthropic else (1, 1)
        dollars = (
            usage.input * price.input
            + usage.output * price.output
            + usage.cache_read * (price.input * read if price.cache_read is None else price.cache_read)
            + usage.cache_write * (price.input * write if price.cache_write is None else price.cache_write)
        ) / 1e6
        return dollars * BATCH_DISCOUNT if batch else dollars
