"""The names that people give to columns. Within a role, earlier groups win."""

import re
from functools import lru_cache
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
