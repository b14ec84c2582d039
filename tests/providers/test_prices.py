import pytest
from pytest import approx

from bve_core.providers.prices import Prices, priced_claude_models
from bve_core.records import CorpusInfo, Run, Usage


def prices(base_url=None):
    corpus = CorpusInfo(name="c", study="verdicts")
    return Prices(
        Run(id="", name="", created="", corpus=corpus, arms=(), planned=0, obtained="", base_url=base_url)
    )


@pytest.mark.parametrize(
    ("model", "usage", "dollars"),
    [
        ("claude-opus-5-6", Usage(input=1000, output=1000), 0.004 + 0.020),
        ("claude-fable-5-2", Usage(input=1000, output=1000), 0.008 + 0.040),
        ("claude-mythos-5-2", Usage(input=1000, output=1000), 0.008 + 0.040),
        ("claude-mythos-5-1", Usage(input=1000, cache_read=1000, output=1000), 0.01 + 0.00025 + 0.05),
        ("claude-mythos-5", Usage(input=1000, cache_read=1000, output=1000), 0.01 + 0.001 + 0.05),
        ("claude-opus-5-5", Usage(cache_read=1000, cache_write=1000), 0.0002 + 0.005),
        ("claude-haiku-5-5", Usage(input=100_000, output=1000), 0.01 + 0.0005),
        ("claude-haiku-5-5", Usage(input=100_000, cache_read=100_000, output=1000), 0.05 + 0.005 + 0.0025),
        ("claude-haiku-4-5-20251001", Usage(output=1000), 0.005),
    ],
)
def test_list_prices(model, usage, dollars):
    assert prices().cost(f"anthropic/{model}", usage) == approx(dollars)


@pytest.mark.parametrize(
    ("address", "is_known"),
    [(None, True), ("http://127.0.0.1:1/v1", False), ("https://lab.example/v1", False)],
)
def test_openais_prices_hold_only_at_openai(address, is_known):
    assert prices(address).knows("openai/gpt-4o") == is_known


def test_a_listed_model_without_token_prices_is_not_free():
    google = prices("https://generativelanguage.googleapis.com/v1beta/openai")
    assert (google.knows("openai/gemini-2.5-flash"), google.knows("openai/gemma-3")) == (True, False)


def test_a_configured_price_comes_first(configure):
    configure('[prices]\n"anthropic/claude-opus-5-6" = { input = 1, output = 2 }')
    assert prices().cost("anthropic/claude-opus-5-6", Usage(input=10**6, output=10**6)) == 3


def test_retired_models_are_not_offered():
    offered = priced_claude_models()
    assert "anthropic/claude-fable-5-2" in offered and "anthropic/claude-2" not in offered


@pytest.mark.parametrize(
    "model", ["anthropic/claude-haiku-4-5", "anthropic/claude-haiku-5-5", "openai/gpt-4o"]
)
def test_a_later_call_costs_what_it_would_as_the_first(model):
    usage = Usage(input=300_000, output=7, cache_read=50, cache_write=9)
    (warm := prices()).cost(model, Usage(input=1))
    assert warm.cost(model, usage) == approx(prices().cost(model, usage), rel=1e-12)
