"""Flags as tables: the strongest, those that the reader has reviewed, and the precision that follows."""

import pandas as pd

from bve_core.analysis.filters import Filters
from bve_core.analysis.reviews import precision, reviewed_trials
from bve_core.analysis.trials import STRONGEST_FIRST, TrialDetail, TrialQuery, details, list_trials, trial_id
from bve_core.mismatch.reading import KINDS
from bve_core.records import Json
from bve_core.reporting.blocks import Block, Facts, Table, Text, rate_cell
from bve_core.reporting.charts.chart import link
from bve_core.reporting.rich import Rich, chip
from bve_core.store.database import Database

_STRONGEST = 10


def precision_text(db: Database, filters: Filters) -> str:
    rate = precision(db, filters)["all"] if reviewed_trials(db, filters) else None
    if not (rate and rate.n):
        return "Confirm or dismiss flags to measure the detector's precision on your own data."
    return f"The detector's precision on the flags that you reviewed: {rate}."


def build(db: Database, filters: Filters) -> list[Block]:
    """Nothing until there is a review."""
    rows = reviewed_trials(db, filters)
    if not rows:
        return []
    blocks: list[Block] = [Text("Your reviews", "heading")]
    measured = precision(db, filters)
    if measured["all"].n:
        cells = {"All flags": rate_cell(measured["all"])}
        cells |= {kind.capitalize(): rate_cell(measured[kind]) for kind in KINDS if measured[kind].n}
        note = (
            "Confirmed over confirmed or dismissed, with 95% intervals, across the models and corpora "
            "that the filters keep. Reviewing only the strongest flags flatters it. Reviews change no "
            "other figure."
        )
        blocks.append(Table("precision", "The detector's precision", pd.DataFrame([cells]), note))
    listed = [
        _flag_cells(row) | {"Review": row["decision"] or "undecided", "Note": row["note"]} for row in rows
    ]
    gone = any(not row["mismatch"] for row in rows)
    note = "A review of a trial that is no longer flagged is kept, and left out of the precision." * gone
    return [*blocks, Table("reviews", "Reviewed flags", pd.DataFrame(listed), note, _links(rows))]


def strongest_flags(db: Database, filters: Filters) -> list[Block]:
    """The head of the queue, for a report."""
    rows = list_trials(db, filters, TrialQuery(mismatch="yes"), order=STRONGEST_FIRST)[:_STRONGEST]
    listed = [
        _flag_cells(row) | {"Quote": next((flag["quote"] for flag in detail.get("flags", ())), None)}
        for row, detail in zip(rows, details(db, rows), strict=True)
    ]
    table = Table("strongest-flags", "The strongest flags", pd.DataFrame(listed), links=_links(rows))
    return [table] if rows else []


def _flag_cells(row: Json) -> Json:
    flag = f"{row['mismatch_kind']}\nstrength {row['mismatch_strength']:.2f}" if row["mismatch"] else None
    return {
        "Case": f"{row['case_id']}\n{row['corpus']} · {row['model']} · {row['mode']}",
        "Flag": flag or "no longer flagged",
        "Reasoning says": row["reasoning_says"],
        "Verdict says": row["verdict"],
    }


def _links(rows: list[Json]) -> list[str]:
    return [link("Mismatches", trial=trial_id(row)) for row in rows]


def flag_blocks(trial: TrialDetail) -> list[Block]:
    row, labels = trial.row, trial.run.corpus.labels.names
    says = [part for label in trial.detail.get("supports", ()) for part in (" or ", chip(label, labels))][1:]
    kind = row["mismatch"] and f"Kind: {row['mismatch_kind']}. Strength: {row['mismatch_strength']:.2f}."
    return [
        Facts({"Reasoning says": Rich(*says) or "unclear", "Verdict says": chip(row["verdict"], labels)}),
        Text(kind or "This trial is not flagged.", "note"),
    ]
