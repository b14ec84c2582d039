"""What tagging changes, and what comparing two versions can and cannot say."""

from collections.abc import Sequence
from itertools import combinations, pairwise

from bve_core.analysis.compare import Comparison
from bve_core.analysis.filters import Filters
from bve_core.reporting.blocks import Block, Figures, Table, Text, frame_of
from bve_core.reporting.findings import counted
from bve_core.reporting.links import comparison_link
from bve_core.reporting.pairs import mark_holes, pair_findings, pair_label, pairs_chart, pairs_table
from bve_core.store.database import Database
from bve_core.studies.markers import pair_queries as marker_pairs
from bve_core.studies.markers.caveats import confounds
from bve_core.studies.markers.pair_queries import Change
from bve_core.studies.markers.queries import Layers

_AMOUNTS = {
    "reply_characters": "Reply, characters",
    "answer_characters": "Answer, characters",
    "input_tokens": "Input tokens",
    "output_tokens": "Output tokens",
    "cost": "Cost, $",
}
_ALL_PAIRS_UP_TO = 3


def clean_against_tagged(db: Database, filters: Filters, arms: Sequence[Layers]) -> list[Block]:
    pairs = marker_pairs.clean_against_tagged(db, filters, arms)
    if not pairs:
        advice = "Run both arms of a version with one model and the same settings, or remove the Mode filter."
        return [Text(f"No clean arm has a tagged partner here. {advice}", "note")]
    marked = {one.arm.id for one in arms if one.hole}
    return [
        *pair_findings(pairs, marked),
        *pairs_chart("Change in answer checks", pairs, marked),
        pairs_table("clean-tagged", "Answer checks", pairs, marked),
        mark_holes(_amounts_table(pairs, marker_pairs.amount_changes(db, filters, pairs)), pairs, marked),
    ]


def versions(db: Database, filters: Filters, arms: Sequence[Layers]) -> list[Block]:
    blocks: list[Block] = []
    for corpus in dict.fromkeys(one.arm.corpus for one in arms):
        found = {
            (v["name"], v["sha256"]): v for one in arms if one.arm.corpus == corpus and (v := one.version)
        }
        listed = list(found.values())
        for a, b in combinations(listed, 2) if len(listed) <= _ALL_PAIRS_UP_TO else pairwise(listed):
            opening = f"Confounds of comparing {a['name']} with {b['name']}, on {corpus}:"
            blocks.append(Text("\n• ".join([opening, *confounds(a, b)]), "warning"))
    if pairs := marker_pairs.version_against_version(db, filters, arms):
        marked = {one.arm.id for one in arms if one.hole}
        blocks.append(pairs_table("versions", "Answer checks, version against version", pairs, marked))
    alone = Text("Fewer than two versions of the instructions are in view.", "note")
    return [Text("Comparing versions", "heading"), *(blocks or [alone])]


def _amounts_table(pairs: Sequence[Comparison], changes: Sequence[dict[str, Change | None]]) -> Table:
    rows = [
        {"Comparison": pair_label(pair)}
        | {title: _cell(amounts[name], 5 if name == "cost" else 0) for name, title in _AMOUNTS.items()}
        for pair, amounts in zip(pairs, changes, strict=True)
    ]
    note = (
        "Means for one trial, over the tasks where both sides know the amount, then the change with its 95% "
        "t interval, clustered by case or family. The reply is all that came back; the answer is its "
        "segments' text. The judge's calls are left out. Imported replies have no token counts or cost."
    )
    links = list(map(comparison_link, pairs))
    scope = [side.filters for pair in pairs for side in (pair.a, pair.b)]
    return Table("clean-tagged-amounts", "Length, tokens and cost", frame_of(rows), note, links, scope=scope)


def _cell(change: Change | None, digits: int) -> Figures:
    def signed(value: float) -> str:
        return f"{value:+z,.{digits}f}".replace("-", "−")

    if change is None:
        return Figures("unknown", {"clean": None, "tagged": None})
    interval = f" ({signed(change.interval[0])} to {signed(change.interval[1])})" if change.interval else ""
    low, high = change.interval or (None, None)
    difference = change.b - change.a
    return Figures(
        f"{change.a:,.{digits}f} → {change.b:,.{digits}f}\n"
        f"{signed(difference)}{interval}, {counted(change.n, 'task')}",
        {
            "clean": change.a,
            "tagged": change.b,
            "change": difference,
            "low": low,
            "high": high,
            "n": change.n,
        },
    )
