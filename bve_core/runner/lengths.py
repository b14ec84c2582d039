"""How long a model's replies will be, before a run has any of its own."""

import re
from contextlib import suppress
from functools import cached_property

from bve_core.errors import InputError
from bve_core.providers.params import token_limit
from bve_core.records import Json, Mode, Request, Run
from bve_core.store.database import Database
from bve_core.store.results import Results

TYPICAL_ANSWER = 500
_THINKING = {"off": 0, "minimal": 200, "low": 700, "medium": 2000, "high": 4000, "xhigh": 8000, "max": 12_000}
_THINKS_ONLY_IF_ASKED = re.compile(r"claude-(3|[a-z]+-4)|gpt-[34]")


class UsualLengths:
    """Those of the user's stored replies, from the most similar runs that there are, or else assumed."""

    def __init__(self, run: Run, results: Results) -> None:
        self._run, self._results = run, results
        self._used: dict[tuple[object, ...], int] = {}

    def of(self, model: str, role: str, mode: Mode, request: Request) -> int:
        effort = request.effort or ("off" if _THINKS_ONLY_IF_ASKED.search(model) else "medium")
        assumed = TYPICAL_ANSWER + _THINKING[effort]
        of_model = [row for row in self._stored if (row["model"], row["effort"]) == (model, request.effort)]
        on_corpus = [r for r in of_model if (r["role"], r["corpus"]) == (role, self._run.corpus.name)]
        rows = [row for row in on_corpus if row["mode"] == mode.name] or on_corpus or of_model
        self._used |= {tuple(row.values()): row["replies"] for row in rows}
        # A reply that was cut off shows only that it would have been longer.
        tokens = sum(r["replies"] * max(r["mean"], assumed * (r["finish"] == "truncated")) for r in rows)
        usual = round(tokens / sum(row["replies"] for row in rows)) if rows else assumed
        return min(usual, token_limit(request, self._run.settings))

    def basis(self) -> str:
        replies = sum(self._used.values())
        counted = f"{replies:,} stored {'reply' if replies == 1 else 'replies'}"
        return f"That goes by the length of {counted}." if replies else ""

    @cached_property
    def _stored(self) -> list[Json]:
        # A database that another program holds is no reason not to run.
        with suppress(InputError):
            if any(path.parent == self._results.runs for path in self._results.journal_paths()):
                return Database(self._results).rows(
                    """SELECT calls.model, role, corpus, mode, effort, finish, count(*) AS replies,
                              avg(output_tokens) AS mean
                       FROM calls JOIN trials USING (run_id, trial)
                       LEFT JOIN (SELECT prompt_hash, request ->> 'effort' AS effort FROM prompts
                                  WHERE contains(request, '"effort"')) USING (prompt_hash)
                       WHERE finish IN ('complete', 'truncated') AND output_tokens > 0
                         AND run_id IN (SELECT run_id FROM runs WHERE NOT example)
                       GROUP BY ALL"""
                )
        return []
