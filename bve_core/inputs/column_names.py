"""The names that people give to columns. Within a role, earlier groups win."""

import json
import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import takewhile
from string import ascii_lowercase, ascii_uppercase
from unicodedata import normalize

from bve_core.records import storable

EXPECTED = (
    "expected expected_label expected_verdict expected_decision expected_answer expected_output",
    "gold gold_label gold_answer true_label true_answer correct_label correct_answer ground_truth truth",
)
INPUTS = (
    "input inputs text prompt question context passage document message subject title body content "
    "premise hypothesis claim evidence query request description choices options problem sentence instruction"
)
REPLIES = (
    "reply",
    "response responses completion completions output outputs generation generations generated_text resps "
    "model_output model_outputs model_response model_reply raw_output raw_reply raw_response output_text "
    "response_text llm_output llm_response",
)
USUAL = frozenset(
    " ".join((*EXPECTED, INPUTS, *REPLIES, "id case_id category label target class verdict answer")).split()
)


@lru_cache(maxsize=2048)
def column_name(text: str) -> str:
    return re.sub(r"\s+", "_", normalize("NFC", storable(text)).strip().casefold())


def option_columns(columns: Collection[str]) -> list[str]:
    """Where each option has a column of its own: A, B, C and on."""
    for stem in ("", "option_", "choice_"):
        names = list(takewhile(columns.__contains__, (stem + letter for letter in ascii_lowercase)))
        if len(names) > (1 if stem else 2):
            return names
    return []


def options_cell(texts: Iterable[str]) -> str:
    """Those columns' cells as one."""
    lettered = {letter: text for letter, text in zip(ascii_uppercase, texts, strict=False) if text}
    return json.dumps(lettered, ensure_ascii=False)
