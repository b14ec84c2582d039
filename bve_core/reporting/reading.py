"""How a corpus's answers are read, and what to try where many could not be."""

from bve_core.analysis.arms import ArmInfo, list_arms
from bve_core.analysis.filters import Filters
from bve_core.providers.params import LIMIT_FIELDS
from bve_core.records import CorpusInfo, Json, Run
from bve_core.registry import DEFAULT_STUDY
from bve_core.store.database import Database

_MANY, _SHOWN, _ENDING, _MOST_LABELS, _MOST_ARMS = 0.05, 3, 160, 8, 5


def rules_text(corpus: CorpusInfo) -> str:
    rules, labels = corpus.answers, corpus.labels.names
    more = f" and {len(labels) - _MOST_LABELS} more" * (len(labels) > _MOST_LABELS)
    remarks = [
        ", ".join(labels[:_MOST_LABELS]) + more,
        rules.tolerance and f"within {rules.tolerance}",
        rules.extract and f"found by {rules.extract}",
    ]
    detail = "; ".join(filter(None, remarks))
    return f"Answer kind: {rules.kind}{f' ({detail})' * bool(detail)}."


def unreadable_warnings(db: Database, run: Run) -> list[str]:
    """One for each of the run's arms in which over 5% of the replies have no readable answer."""
    filters = Filters(run.corpus.study, runs=(run.id,))
    arms = [arm for arm in list_arms(db, filters) if _unread(arm) > _MANY * _replies(arm)]
    return [_warning(db, filters, arm, run) for arm in arms[:_MOST_ARMS] if run.corpus.study == DEFAULT_STUDY]


def _unread(arm: ArmInfo) -> int:
    return arm.counts["malformed"] + arm.counts["truncated"]


def _replies(arm: ArmInfo) -> int:
    return _unread(arm) + arm.counts["answered"] + arm.counts["refused"]


def _limit(arm: ArmInfo, run: Run) -> str:
    params: Json = next((a.mode.settings.get("params", {}) for a in run.arms if a.mode.name == arm.mode), {})
    return next((f"{name} in the mode's params" for name in LIMIT_FIELDS if name in params), "--max-tokens")


def _warning(db: Database, filters: Filters, arm: ArmInfo, run: Run) -> str:
    # It brings SciPy, which every run would otherwise wait for.
    from bve_core.analysis.trials import unreadable_replies

    share = f"{_unread(arm):,} of {_replies(arm):,} replies of {arm.label}"
    lines = [f"{share} have no readable answer, and count as wrong."]
    examples = unreadable_replies(db, filters.but(arms=(arm.id,)), _SHOWN)
    for row in examples:
        text = " ".join(row["text"].split())
        ending = "…" * (len(text) > _ENDING) + text[-_ENDING:]
        lines.append(f"  {row['case_id']} ({row['status']}): {ending or '(empty)'}")
    imported = run.delivery == "import"
    if cut := arm.counts["truncated"]:
        limit = "Ask again with a higher token limit." if imported else f"Try a higher {_limit(arm, run)}."
        lines.append(f"{cut:,} stop before an answer. {limit}")
    # No other way of reading changes another tool's grade.
    if arm.counts["malformed"] and not any(row["graded"] for row in examples):
        lines.append(
            f"If the answer is there, {'read the file' if imported else 'run'} again with --extract "
            f"and a pattern that finds it, such as --extract 'Result: (.+)'. "
            f"If it is no {run.corpus.answers.kind}, name its kind with --answer."
        )
    return "\n".join(lines)
