"""What the calls behind some trials used, and signs that a server was not what it claimed to be."""

import re
from dataclasses import dataclass

from bve_core.analysis.filters import Filters
from bve_core.records import SUBJECT, Json
from bve_core.store.database import Database

# Tokenizers differ by about a third, and a chat template adds a few dozen tokens.
WIDE_RATIO, WIDE_TOKENS = 2.0, 100
_SAMPLED_PROMPTS = 500
PROMPT_TOKENS = "input_tokens + cache_read_tokens + cache_write_tokens"


@dataclass(frozen=True)
class Usage:
    """The attempts of one model in one role. A figure that no attempt reported is None."""

    model: str
    role: str
    served: tuple[str, ...]
    """What the server called the model."""
    attempts: int
    errors: int
    input: int | None
    cache_read: int | None
    cache_write: int | None
    output: int | None
    median_input: float | None
    cost: float | None
    unpriced: int
    """Replies whose cost is unknown, and so is missing from `cost`."""
    median_latency: float | None
    slow_latency: float | None
    """The 95th percentile."""

    @property
    def served_otherwise(self) -> tuple[str, ...]:
        asked = _undated(self.model.partition("/")[2] or self.model)
        return tuple(name for name in self.served if _undated(name) != asked)


@dataclass(frozen=True)
class TokenGap:
    """A model whose server counts far more input tokens than others do for the same prompts."""

    model: str
    others: tuple[tuple[str, float, float], ...]
    """Each other model, with this model's median and its own over the prompts that both were sent."""


def usage(db: Database, filters: Filters) -> list[Usage]:
    calls, parameters = _calls(filters)
    rows = db.rows(
        f"""SELECT model, role, list(DISTINCT served_model) AS served,
                   count(*) AS attempts, count(*) - count(finish) AS errors,
                   sum(input_tokens) AS input, sum(cache_read_tokens) AS cache_read,
                   sum(cache_write_tokens) AS cache_write, sum(output_tokens) AS output,
                   median({PROMPT_TOKENS}) AS median_input, sum(cost) AS cost,
                   count(finish) FILTER (cost IS NULL) AS unpriced,
                   median(latency) FILTER (finish IS NOT NULL) AS median_latency,
                   quantile_cont(latency, 0.95) FILTER (finish IS NOT NULL) AS slow_latency
            FROM {calls} GROUP BY model, role ORDER BY role <> '{SUBJECT}', role, model""",
        parameters,
    )
    return [Usage(**_with_served(row)) for row in rows]


def token_gaps(db: Database, filters: Filters) -> list[TokenGap]:
    """Models are compared only on identical prompts, so longer cases or modes raise no alarm."""
    calls, parameters = _calls(filters)
    rows = db.rows(
        f"""WITH counted AS (
                SELECT prompt_hash, model, median({PROMPT_TOKENS}) AS tokens FROM {calls}
                WHERE role = '{SUBJECT}' AND step = 0 AND prompt_hash IS NOT NULL AND {PROMPT_TOKENS} > 0
                GROUP BY prompt_hash, model QUALIFY count(*) OVER (PARTITION BY prompt_hash) > 1
            ), sampled AS (
                SELECT * FROM counted
                QUALIFY row_number() OVER (PARTITION BY model ORDER BY prompt_hash) <= {_SAMPLED_PROMPTS}
            )
            SELECT x.model, y.model AS other, median(x.tokens) AS high, median(y.tokens) AS low
            FROM sampled AS x JOIN counted AS y USING (prompt_hash) GROUP BY x.model, y.model
            HAVING high >= low * {WIDE_RATIO} AND high - low >= {WIDE_TOKENS}
            ORDER BY x.model, low DESC, other""",
        parameters,
    )
    return [
        TokenGap(model, tuple((r["other"], r["high"], r["low"]) for r in rows if r["model"] == model))
        for model in dict.fromkeys(row["model"] for row in rows)
    ]


def _calls(filters: Filters) -> tuple[str, list[object]]:
    where, parameters = filters.where()
    return (
        f"calls SEMI JOIN (SELECT run_id, trial FROM trials WHERE {where}) USING (run_id, trial)",
        parameters,
    )


def _with_served(row: Json) -> Json:
    return row | {"served": tuple(sorted(filter(None, row["served"])))}


def _undated(name: str) -> str:
    """An alias is answered by a dated snapshot of the same model."""
    return re.sub(r"-(\d{8}|\d{4}-\d\d-\d\d|latest)$", "", name.casefold())
