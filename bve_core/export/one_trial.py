"""One trial as the parts of a report."""

import pandas as pd

from bve_core.analysis.trials import TrialDetail
from bve_core.records import Json
from bve_core.views.blocks import UNDEFINED, Table, Text, humanised
from bve_core.views.markers import CLAIMS_ONLY


def trial_parts(trial: TrialDetail) -> list[Text | Table]:
    """The app draws a trial with widgets, not blocks."""
    row, detail = trial.row, trial.detail
    facts = {
        "status": row["status"],
        "verdict": row["verdict"],
        "truth": row["expected"],
        "correct": {True: "yes", False: "no"}.get(row["correct"]),
        "confidence": row["confidence"],
        "mechanism": row["mechanism"],
        "mismatch": row["mismatch_kind"],
    }
    texts = (detail.get("checks") or {}) | {name: detail.get(name) for name in ("rationale", "text")}
    return [
        Text(f"One trial: {row['case_id']} · {row['corpus']} · {row['model']} · {row['mode']}", "heading"),
        Text(
            f"Run {trial.run.name}{' (rerun of chosen cases)' * trial.run.rerun}: {trial.run.obtained}",
            "note",
        ),
        Text(" · ".join(f"{name}: {value}" for name, value in facts.items() if value is not None), "finding"),
        *(Text(f"{humanised(name).capitalize()}:\n{text}") for name, text in texts.items() if text),
        *_code(detail),
        *_segments(detail),
    ]


def _code(detail: Json) -> list[Text | Table]:
    parts: list[Text | Table] = [Text("Code:"), Text(detail["code"], "code")] if detail.get("code") else []
    if failures := detail.get("failures"):
        columns = ["Failing input", "Expected", "Actual"]
        frame = pd.DataFrame([(t["call"], t["expected"], t["actual"]) for t in failures], columns=columns)
        parts.append(Table("failed-tests", "Failed tests", frame, verbatim=columns))
    return parts


def _segments(detail: Json) -> list[Table]:
    if not detail.get("segments") or "structure" not in detail:
        return []
    units = {unit["id"]: unit["text"] for unit in detail["units"]}
    claims = {(claim["segment"], claim["id"]): claim for claim in detail["judge"]["claims"]}
    examined = {entry["segment"]: entry for entry in detail["judge"]["unattributed"]}
    rows = []
    for number, segment in enumerate(detail["segments"]):
        cells = [
            (
                f"{cited['id']}\n{units.get(cited['id'], 'No such unit in this arm.')}",
                cited["quote"] + f"\n✗ {cited['fault']}" * bool(cited["fault"]),
                _finding(claims.get((number, cited["id"]))),
            )
            for cited in segment["attributions"]
        ] or [(UNDEFINED, UNDEFINED, _omissions(examined.get(number)))]
        rows += [(number + 1, segment["text"], *row) for row in cells]
    frame = pd.DataFrame(rows, columns=["Segment", "Text", "Unit cited", "Quote", "The judge's finding"])
    return [Table("segments", "Segments and their claims", frame, CLAIMS_ONLY)]


def _finding(claim: Json | None) -> str:
    if claim is None or claim["finding"] is None:
        return "not judged"
    return f"{claim['finding']}{'; too broad' * bool(claim['too_broad'])}\n{claim['reason'] or ''}".strip()


def _omissions(entry: Json | None) -> str:
    if entry is None or entry["omitted"] is None:
        return UNDEFINED if entry is None else "not examined"
    found = f"omission of {', '.join(entry['omitted'])}" if entry["omitted"] else "no omission"
    return f"{found}\n{entry['reason'] or ''}".strip()
