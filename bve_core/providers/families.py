"""Which maker's family a model belongs to."""

import re

_FAMILIES = {
    "claude": "claude|anthropic|opus|sonnet|haiku",
    "gpt": r"(?:chat)?gpt|o[134](?![a-z0-9])",
    "gemini": "gemini|gemma",
    "mistral": "mistral|mixtral|ministral|codestral|magistral|devstral",
    "qwen": "qwen|qwq",
    "llama": "llama",
    "deepseek": "deepseek",
    "smollm": "smollm",
    "phi": "phi(?![a-z])",
    "grok": "grok",
}


def model_families(model: str) -> set[str]:
    """Guessed from the name; a distilled model has two. `openai/` names a protocol, not a maker."""
    name = model.lower()
    last = name.rsplit("/", 1)[-1]
    known = {family for family, words in _FAMILIES.items() if re.search(f"(?<![a-z])(?:{words})", last)}
    if name.startswith("anthropic/") and not known:
        return {"claude"}
    return known or set(re.findall(r"[^\W\d_]+", last)[:1] or [last])


def same_family(subject: str, judge: str) -> bool:
    return bool(model_families(subject) & model_families(judge))
