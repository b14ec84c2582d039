import pytest

from bve_core.providers.base import LimitRefused
from bve_core.providers.room import lower_limit


@pytest.mark.parametrize(
    ("message", "limit"),
    [
        ("max_tokens: 32000 > 8192, which is the maximum allowed for claude-3-5-haiku-20241022", 8192),
        ("max_tokens is too large: 32000. This model supports at most 16384 completion tokens", 16384),
        ('The range of max_tokens is [1,8192] {"code": 20015}', 8192),
        ("`max_tokens` must be less than or equal to `8192`", 8192),
        ("max_tokens exceeds the maximum allowed value of 4,096.", 4096),
        ("maxOutputTokens: the supported range is from 1 (inclusive) to 8193 (exclusive)", 8192),
        ('max_tokens is too large for model-2024-08-06 {"code": "1210", "id": "a-30111"}', 16000),
        ("max_tokens must be at most 64000", 16000),
    ],
)
def test_a_models_cap(message, limit):
    assert lower_limit(LimitRefused(f"HTTP 400: {message}", crowded=False), 32000) == limit


@pytest.mark.parametrize(
    ("message", "limit"),
    [
        ("input length and `max_tokens` exceed context limit: 188240 + 32000 > 200000", 11760),
        ("maximum context length is 8192 tokens. However, you requested 32500 tokens", 7692),
        ("`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 96 `inputs` tokens", 4000),
        ("maximum context length is 8192 tokens and your request has 9000 input tokens", None),
        ("context length is 40000 tokens, and your prompt contains at least 8001 input tokens", 16000),
        ("The context window is exceeded.", 16000),
    ],
)
def test_the_room_beside_a_prompt(message, limit):
    assert lower_limit(LimitRefused(f"HTTP 400: {message}", crowded=True), 32000) == limit
