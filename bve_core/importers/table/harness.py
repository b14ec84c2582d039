"""The lines of the original BVE harness, whose recorded fields are the answer."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from bve_core.importers.base import NO_REPLY, ImportedAnswer, Tokens, reply_from_fields
from bve_core.inputs.files import validate
from bve_core.records import Json, Reply, Usage

ORIGIN = "From the original BVE harness, with the verdicts that it recorded."
COLUMNS = ("raw_response", "latency_s", "usage")
_NO_ANSWER = "parse_error"


class _Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    verdict: str
    raw_response: str | None = None
    latency_s: float | None = Field(default=None, allow_inf_nan=False)
    usage: Tokens | None = None


def is_harness(row: Json) -> bool:
    """One of our own lines may carry a latency or a usage too, and must keep its hash checked."""
    keys = row.keys()
    marked = "case_id" in keys and ("raw_response" in keys or {"latency_s", "usage"} <= keys)
    return marked and isinstance(row.get("verdict"), str) and not {"reply", "prompt_hash"} & keys


def harness_answer(answer: ImportedAnswer, row: Json, path: Path, number: int) -> ImportedAnswer:
    line = validate(_Line, row, path, number)
    tokens = line.usage or Tokens()
    # The harness writes zero tokens and a negative latency where it does not know them.
    counted = Usage(input=tokens.input_tokens or 0, output=tokens.output_tokens or 0)
    usage = counted if counted != Usage() else None
    latency = line.latency_s if (line.latency_s or 0) >= 0 else None
    kept = {"raw_response": line.raw_response} if line.raw_response else {}
    reply: Reply | None = reply_from_fields(row, kept, usage=usage)
    if line.verdict.strip().casefold() == _NO_ANSWER:
        # Its confidence and mechanism are placeholders, and its rationale is the harness's error message.
        reply, latency = reply_from_fields({}, kept, usage=usage) if kept else None, None
    return answer._replace(reply=reply, latency=latency, failure=str(row.get("rationale") or NO_REPLY))
