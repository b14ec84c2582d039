"""The flags that the reader has reviewed, and the precision that follows."""

from bve_core.analysis.filters import Filters
from bve_core.analysis.reviews import earlier_review, precision, reviewed_trials
from bve_core.analysis.trials import trial_id
from bve_core.mismatch.reading import KINDS
from bve_core.records import Json
from bve_core.reporting.blocks import Block, Figures, Table, Text, frame_of, rate_cell
from bve_core.reporting.charts.chart import link
from bve_core.store.database import Database


def precision_text(db: Database, filters: Filters) -> str:
    rate = precision(db, filters)["all"] if reviewed_trials(db, filters) else None
    if not (rate and rate.n):
        return "A flag is a program's reading, and can be wrong. One that you dismiss leaves every rate."
    return f"The detector's precision on the flags that you reviewed: {rate}."


def build(db: Database, filters: Filters) -> list[Block]:
    """Nothing until there is a review."""
    rows = reviewed_trials(db, filters)
    if not rows:
        return []
    blocks: list[Block] = []
    measured = precision(db, filters)
    if measured["all"].n:
        cells = {"All flags": rate_cell(measured["all"])}
        cells |= {kind.capitalize(): rate_cell(measured[kind]) for kind in KINDS if measured[kind].n}
        note = (
            "Confirmed over confirmed or dismissed, with 95% intervals, across the models and corpora "
            "that the filters keep. Reviewing only the strongest flags flatters it."
        )
        blocks.append(Table("precision", "The detector's precision", frame_of([cells]), note))
    listed = [
        {
            "Case": case_cell(row),
            "Flag": flag_cell(row) if not row["earlier"] else _what_became_of(row),
            "Reasoning says": row["reasoning_says"],
            "Verdict says": row["verdict"],
            "Review": row["decision"] or "undecided",
            "Note": row["note"],
        }
        for row in rows
    ]
    note = "A review of a flag that is no longer raised is kept, and changes no figure." * rows[-1]["earlier"]
    return [*blocks, Table("reviews", "Reviewed flags", frame_of(listed), note, queue_links(rows))]


def case_cell(row: Json) -> str:
    return f"{row['case_id']}\n{row['corpus']} · {row['model']} · {row['mode']}"


def flag_cell(row: Json) -> str:
    kind, strength = row["flag_kind"], row["flag_strength"]
    return Figures(f"{kind}\nstrength {strength:.2f}", {"": kind, "strength": strength})


def queue_links(rows: list[Json]) -> list[str]:
    return [link("Mismatches", trial=trial_id(row)) for row in rows]


def decision_text(decision: str | None, of_tag: bool = False) -> str:
    if decision is None:
        return "Not reviewed yet."
    if of_tag:
        return f"You {decision} this reading." + " The rates count its opposite." * (decision == "dismissed")
    return f"You {decision} this flag." + " It is in no rate." * (decision == "dismissed")


def on_trial(db: Database, row: Json) -> list[Block]:
    if not (row["review"] or row["review_note"]):
        return of_earlier_flag(db, row)
    note = f" Your note: {row['review_note']}" * bool(row["review_note"])
    return [Text(decision_text(row["review"]) + note, "finding")]


def of_earlier_flag(db: Database, row: Json) -> list[Block]:
    review = earlier_review(db, row)
    if review is None:
        return []
    about = ", ".join(filter(None, (review.flag_kind, review.flag_says and f"read as {review.flag_says}")))
    flag = "an earlier flag" + f" ({about})" * bool(about)
    text = f"You {review.decision or 'left a note on'} {flag}, which is no longer raised."
    return [Text(text + f" Your note: {review.note}" * bool(review.note), "note")]


def _what_became_of(row: Json) -> str:
    return "flagged anew, for something else" if row["flag_kind"] else "no longer flagged"
