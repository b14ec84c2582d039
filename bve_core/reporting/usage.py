"""Tokens, cost and latency, and warnings about the servers that answered. For any study."""

from collections.abc import Collection

import pandas as pd

from bve_core.analysis.filters import Filters
from bve_core.analysis.usage import TokenGap, Usage, token_gaps, usage
from bve_core.money import dollars
from bve_core.records import SUBJECT
from bve_core.reporting.blocks import UNDEFINED, Table, Text
from bve_core.store.database import Database


def server_warnings(db: Database, filters: Filters) -> list[Text]:
    return [*renamed_warnings(db, filters), *token_warnings(db, filters)]


def renamed_warnings(db: Database, filters: Filters) -> list[Text]:
    names = {used.model: used.served_otherwise for used in usage(db, filters) if used.served_otherwise}
    return [
        Text(f"{model} was asked for, but the server named {', '.join(served)}.", "warning")
        for model, served in names.items()
    ]


def token_warnings(db: Database, filters: Filters) -> list[Text]:
    return [Text(_gap_sentence(gap), "warning") for gap in token_gaps(db, filters)]


def usage_table(
    db: Database, filters: Filters, roles: Collection[str] = (), unknown: str = UNDEFINED
) -> Table:
    rows = [
        {
            "Model asked for": used.model if used.role == SUBJECT else f"{used.model}\n{used.role}",
            "The server named": ", ".join(used.served) or UNDEFINED,
            "Attempts": f"{used.attempts:,}" + (f"\n{used.errors:,} without a reply" if used.errors else ""),
            "Input tokens": _input_cell(used),
            "Median input": UNDEFINED if used.median_input is None else f"{used.median_input:,.0f}",
            "Output tokens": UNDEFINED if used.output is None else f"{used.output:,}",
            "Cost": cost_cell(used.cost, used.unpriced),
            "Median latency": UNDEFINED
            if used.median_latency is None
            else f"{used.median_latency:.2f} s\n95% within {used.slow_latency:.2f} s",
        }
        for used in usage(db, filters)
        if used.role in roles or not roles
    ]
    note = "Tokens are as the server reported them. Latency is over the attempts that got a reply."
    return Table("usage", "Tokens, cost and latency", pd.DataFrame(rows).replace(UNDEFINED, unknown), note)


def cost_cell(cost: float | None, unpriced: int = 0) -> str:
    """An unknown cost is never shown as zero."""
    if unpriced and not cost:
        return "unknown"
    if cost is None:
        return UNDEFINED
    known = dollars(cost)
    return f"{known}\nand {unpriced:,} of unknown cost" if unpriced else known


def _input_cell(used: Usage) -> str:
    if used.input is None:
        return UNDEFINED
    cached = (used.cache_read or 0) + (used.cache_write or 0)
    return f"{used.input + cached:,}" + (f"\n{cached:,} of them cached" if cached else "")


def _gap_sentence(gap: TokenGap) -> str:
    against = "; ".join(f"{high:,.0f} against {low:,.0f} for {other}" for other, high, low in gap.others)
    return (
        f"For the same prompts, {gap.model} has a far higher median of input tokens: {against}. "
        "One server may add instructions or cut the prompt, so these models may not have seen the same text."
    )
