"""What ran, what it cost and what is missing."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from bve_core.analysis.arms import PROMPT_NOT_RECORDED, list_arms, planned_text, settings_text
from bve_core.analysis.filters import Filters
from bve_core.analysis.runs import ATTEMPTS_SHOWN, RunInfo, corpus_hash, list_runs, run_attempts, run_notes
from bve_core.records import STATUSES, SUBJECT, Json
from bve_core.registry import STUDIES
from bve_core.reporting.blocks import UNDEFINED, Block, Table, Text
from bve_core.reporting.charts.chart import link
from bve_core.reporting.provenance import counts_table
from bve_core.reporting.usage import cost_cell, renamed_warnings, token_warnings, usage_table
from bve_core.store.database import Database

_MOST_WARNINGS = 10


def build(db: Database, filters: Filters, going: Collection[str] = ()) -> list[Block]:
    """The runs of every study. `going` holds the ids of those that a process is working on."""
    runs = list_runs(db, filters)
    if not runs:
        return []
    gaps = [
        warning
        for study in sorted({info.run.corpus.study for info in runs})
        for warning in token_warnings(db, filters.but(study=study))
    ]
    return [Text(_summary(runs), "finding"), *gaps, _runs_table(runs, going)]


def trials_link(info: RunInfo, **narrowing: object) -> str:
    if info.run.corpus.study not in STUDIES:
        return link("Runs", show=info.run.id)
    page = STUDIES[info.run.corpus.study].page
    # One trial is found by its id alone, and choosing the run would move the reader's headline figures.
    return link(page, **narrowing) if "trial" in narrowing else link(page, run=info.run.id, **narrowing)


def run_label(info: RunInfo) -> str:
    return f"{info.run.name} · {info.run.corpus.name}" + " · archived" * info.archived


def warnings(db: Database, info: RunInfo, since: str = "") -> list[Text]:
    noted = [
        Text(f"{_moment(note['noted_at'])} · {note['text']}".lstrip(" ·"), "warning")
        for note in run_notes(db, info.run.id)
        if note["kind"] in ("warning", "damage") and (note["noted_at"] or since) >= since
    ]
    return [*noted[-_MOST_WARNINGS:], *renamed_warnings(db, info.filters)]


def accounts(db: Database, info: RunInfo) -> list[Block]:
    arms = list_arms(db, info.filters)
    counts = replace(counts_table(arms), links=[trials_link(info, arm=arm.id) for arm in arms])
    return [counts, usage_table(db, info.filters)] if info.attempts else [counts]


def settings_table(db: Database, info: RunInfo) -> Table:
    run, (cases, cases_hash) = info.run, corpus_hash(db, info.run.id)
    prompts = {
        f"{arm.mode.name}: {arm.mode.hash if arm.prompt_recorded else PROMPT_NOT_RECORDED}"
        for arm in run.arms
    }
    limit = {"max_tokens": run.settings.token_limit} if run.called_models and run.delivery != "import" else {}
    facts = [
        ("Id", run.id),
        ("Created", _moment(run.created)),
        ("Study", run.corpus.study),
        ("Corpus", f"{run.corpus.name}: {cases:,} cases, hash {cases_hash}"),
        *(("Mode and its hash", prompt) for prompt in sorted(prompts)),
        ("Settings", settings_text(limit | run.settings.chosen()) or "the defaults"),
        ("Delivery", run.delivery),
        *(("Server", url) for url in dict.fromkeys(map(run.server_of, run.called_models))),
        ("Versions", ", ".join(f"{name} {version}" for name, version in run.versions.items())),
        ("Journal", info.journal.path.name),
        *((_moment(note["noted_at"]) or "Note", note["text"]) for note in run_notes(db, run.id)),
    ]
    frame = pd.DataFrame([fact for fact in facts if fact[1]], columns=["What", "Value"])
    return Table("run-settings", "Settings, hashes and notes", frame)


def attempts_table(db: Database, info: RunInfo, *, only_errors: bool = False, sheet: int = 0) -> Table:
    attempts = run_attempts(db, info.run.id, only_errors=only_errors, sheet=sheet)
    first, total = sheet * ATTEMPTS_SHOWN, info.errors if only_errors else info.attempts
    return Table(
        "attempts",
        "Attempts without a reply" if only_errors else "Every attempt",
        pd.DataFrame(map(_attempt_row, attempts)),
        f"{first + 1:,} to {first + len(attempts):,} of {total:,}, in the order in which they ended.",
        [trials_link(info, trial=f"{info.run.id}:{attempt['trial']}") for attempt in attempts],
    )


def _attempt_row(call: Json) -> Json:
    tokens = call["prompt_tokens"], call["output_tokens"]
    return {
        "Case": f"{call['case_id']}\n{call['mode']}",
        "Model": call["model"] + (f"\nserved as {call['served_model']}" if call["served_model"] else ""),
        "Attempt": f"{call['attempt']}\nstep {call['step'] + 1}"
        + ("" if call["role"] == SUBJECT else f", {call['role']}"),
        "Time (UTC)": f"{call['called_at'][11:19]}\n{call['called_at'][:10]}",
        "Result": call["finish"] or f"no reply\n{call['error'] or ''}",
        "Tokens in / out": UNDEFINED if tokens[0] is None else "{:,} / {:,}".format(*tokens),
        "Latency": UNDEFINED if call["latency"] is None else f"{call['latency']:.2f} s",
        "Cost": cost_cell(call["cost"], unpriced=int(call["cost"] is None and bool(call["finish"]))),
    }


def _summary(runs: Sequence[RunInfo]) -> str:
    counts = {status: sum(info.counts[status] for info in runs) for status in STATUSES}
    spent, unpriced = sum(info.cost or 0 for info in runs), sum(info.unpriced for info in runs)
    cost = f"Known cost: {cost_cell(spent)}; {unpriced:,} replies have no known cost" if unpriced else ""
    unfinished = sum(bool(info.unfinished) for info in runs)
    missing = f"{unfinished:,} {'run is' if unfinished == 1 else 'runs are'} unfinished."
    return (
        f"{len(runs):,} {'run' if len(runs) == 1 else 'runs'}: "
        f"{planned_text(counts, 'trials planned')}. "
        f"{cost or f'Cost: {cost_cell(spent)}'}. {missing if unfinished else 'Nothing is missing.'}"
    )


def _runs_table(runs: Sequence[RunInfo], going: Collection[str]) -> Table:
    occurring = [s for s in STATUSES if s == "answered" or any(info.counts[s] for info in runs)]
    rows = []
    for info in runs:
        run = info.run
        marks = {"example": info.example, "rerun": run.rerun, "archived": info.archived}
        modes = ", ".join(dict.fromkeys(arm.mode.name for arm in run.arms))
        state = "running" if run.id in going else "unfinished" if info.unfinished else "finished"
        rows.append(
            {
                "Run": f"{run.name}\n{run.corpus.study} · {run.corpus.name}",
                "Models and modes": f"{', '.join(dict.fromkeys(arm.model for arm in run.arms))}\n{modes}",
                "State": f"{state}\n{', '.join(mark for mark, holds in marks.items() if holds)}".strip(),
                "Planned": run.planned,
                **{status.capitalize(): info.counts[status] for status in occurring},
                "Cost": cost_cell(info.cost, info.unpriced),
            }
        )
    note = (
        "Runs that hold a filtered trial, each counted whole. "
        "Reruns and archived runs enter no other page's figures unless you choose them under Run."
    )
    return Table("runs", "Runs", pd.DataFrame(rows), note, [link("Runs", show=i.run.id) for i in runs])


def _moment(stamp: str | None) -> str:
    return f"{stamp[:10]} {stamp[11:16]} UTC" if stamp else ""
