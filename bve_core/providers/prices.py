"""What calls cost. A model without a price has an unknown cost, never a zero one."""

import re
from typing import Any

from bve_core.config import Price, load_config
from bve_core.providers.access import is_local
from bve_core.providers.vendors import VENDORS, split_model
from bve_core.records import Run, Usage

BATCH_DISCOUNT = 0.5
# Anthropic's multiples of the input price, used where a price in bve.toml does not give its own.
_CACHE_READ, _CACHE_WRITE = 0.1, 1.25
_CURRENT_CLAUDE = re.compile(r"claude-[a-z]+-(4-[5-9]|[5-9])")

# Anthropic's price list gives these the same prices, and genai-prices has only the second of each pair.
_PRICED_AS = {"claude-mythos-5": "claude-fable-5", "claude-mythos-5-1": "claude-fable-5-1"}


class Prices:
    """For one run's calls: those in bve.toml, or else the list prices that genai-prices keeps."""

    def __init__(self, run: Run) -> None:
        self._run, self._own = run, load_config().prices
        self._unlisted: set[str] = set()
        self._flat: dict[str, Price] = {}
        """List prices that are the same for every token. The library takes long over each sum."""

    def knows(self, model: str) -> bool:
        return self.cost(model, Usage()) is not None

    def cost(self, model: str, usage: Usage | None) -> float | None:
        if usage is None:
            return None
        own = self._own.get(model) or self._own.get(re.sub(r"-(\d{8}|latest)$", "", model))
        own = own or self._flat.get(model)
        dollars = _own_cost(model, own, usage) if own else self._list_cost(model, usage)
        return dollars * BATCH_DISCOUNT if dollars and self._run.delivery == "batch" else dollars

    def _list_cost(self, model: str, usage: Usage) -> float | None:
        (provider, name), address = split_model(model), self._run.server_of(model)
        # `openai/` names a protocol, so there the address says whose prices hold.
        is_vendors = provider == "anthropic" or address is None or VENDORS[provider].owns(address)
        if model in self._unlisted or (not is_vendors and is_local(address)):
            return None
        import genai_prices

        where: dict[str, Any] = {"provider_id": provider} if is_vendors else {"provider_api_url": address}

        def listed(usage: Usage) -> genai_prices.types.PriceCalculation:
            counted = genai_prices.Usage(
                input_tokens=usage.input + usage.cache_read + usage.cache_write,
                cache_read_tokens=usage.cache_read,
                cache_write_tokens=usage.cache_write,
                output_tokens=usage.output,
            )
            return genai_prices.calc_price(
                counted, _PRICED_AS.get(name, name) if is_vendors else name, **where
            )

        try:
            priced = listed(usage)
        except LookupError:
            self._unlisted.add(model)
            return None
        # An entry without token prices adds up to nothing.
        if not priced.model_price.output_mtok:
            return None
        has_tiers = any(
            isinstance(rate, genai_prices.types.TieredPrices) for rate in vars(priced.model_price).values()
        )
        if priced.model.prices is priced.model_price and not has_tiers and not listed(Usage()).total_price:
            rates = {kind: listed(Usage(**{kind: 1_000_000})).total_price for kind in Usage.model_fields}
            self._flat[model] = Price.model_validate(rates)
        return float(priced.total_price)


def priced_claude_models() -> list[str]:
    from genai_prices.data import providers

    listed = next(provider.models for provider in providers if provider.id == "anthropic")
    current = [f"anthropic/{model.id}" for model in listed if _CURRENT_CLAUDE.match(model.id)]
    return current + [model for model in load_config().prices if model.startswith("anthropic/")]


def _own_cost(model: str, price: Price, usage: Usage) -> float:
    read, write = (_CACHE_READ, _CACHE_WRITE) if model.startswith("anthropic/") else (1, 1)
    return (
        usage.input * price.input
        + usage.output * price.output
        + usage.cache_read * (price.input * read if price.cache_read is None else price.cache_read)
        + usage.cache_write * (price.input * write if price.cache_write is None else price.cache_write)
    ) / 1e6
