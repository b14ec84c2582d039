"""Mismatch rates, reasoning against verdict, and the causes of wrong answers."""

from collections.abc import Mapping, Sequence

import pandas as pd

from bve_core.analysis.arms import ArmInfo
from bve_core.analysis.trials import ABSTAINED
from bve_core.records import Json
from bve_core.reporting.charts.chart import Chart, link
from bve_core.reporting.charts.grid import Cell, Grid, GridChart
from bve_core.reporting.charts.rates import RateRow, rate_chart
from bve_core.reporting.findings import counted
from bve_core.studies.tasks.mismatches.queries import ArmMismatches
from bve_core.studies.tasks.terms import terms_of

_MOST_LABELS_IN_FULL = 8


def mismatch_chart(arms: Sequence[ArmMismatches], unread: int) -> Chart:
    """`unread` arms are left out."""
    rows = [
        RateRow(
            m.arm.label, m.arm.mode, m.rate, link(arm=m.arm.id, mismatch="yes") if m.rate.successes else None
        )
        for m in arms
    ]
    note = "The detector misses mismatches, most where it abstains, so a rate is a floor."
    note += f" Left out: {counted(unread, 'row')} where it abstained on every answer." * bool(unread)
    axis = "Answers with reasoning that are flagged"
    chart = rate_chart("mismatch-rate", "Mismatch rate", axis, rows, note)
    widest = max(0.05, *(m.rate.high or 0 for m in arms))
    chart.figure.update_xaxes(range=[-0.03 * widest, 1.05 * widest])
    return chart


def matrix_chart(name: str, corpus: str, arms: Sequence[ArmInfo], counts: Sequence[Json]) -> Chart:
    """For one corpus's rows of `says_by_verdict`."""
    found = {(row["says"], row["verdict"]): row for row in counts}
    labels = list(dict.fromkeys(label for arm in arms for label in arm.labels))
    in_full = len(labels) <= _MOST_LABELS_IN_FULL
    said, given = {says for says, _ in found}, {verdict for _, verdict in found}
    columns = [label for label in labels if in_full or label in given]
    rows = [label for label in labels if in_full or label in said]
    rows += sorted(said - {*labels}, key=lambda says: (says == ABSTAINED, says))
    most = max(row["flagged"] for row in counts)

    def cell(says: str, verdict: str) -> Cell:
        row = found.get((says, verdict), {"trials": 0, "flagged": 0})
        trials, flagged = row["trials"], row["flagged"]
        return Cell(
            says,
            verdict,
            0.3 + 0.7 * flagged / most if flagged else 0,
            f"{trials:,}" + f"\n{flagged:,} flagged" * bool(flagged),
            f"reasoning says {says}, verdict says {verdict}: {trials:,}, of which {flagged:,} flagged",
            link(corpus=corpus, says=says, verdict=verdict) if trials else None,
        )

    cells = [
        cell(says, verdict) for says in rows for verdict in columns if in_full or (says, verdict) in found
    ]
    whose = arms[0].label if len(arms) == 1 else f"{len(arms)} pairings of model and mode together"
    grid = Grid(cells, {r: r for r in rows}, {c: c for c in columns}, "Reasoning says", "Verdict says")
    return GridChart(
        name,
        f"Reasoning against verdict: {corpus}",
        grid.figure(),
        pd.DataFrame(counts).rename(columns={"says": "reasoning_says"}),
        f"n = {sum(row['trials'] for row in counts):,} answers with reasoning, from {whose}. "
        "Shaded cells hold flags.",
        hint="A cell opens its trials.",
        grid=grid,
    )


def causes_chart(arms: Sequence[ArmInfo], counts: Mapping[str, Mapping[str, int]]) -> Chart:
    wrong = {arm.id: sum(counts[arm.id].values()) for arm in arms if arm.id in counts}
    rows = {arm.id: f"{arm.label}  (n = {wrong[arm.id]:,})" for arm in arms if arm.id in counts}
    present = {cause for arm_id in rows for cause in counts[arm_id]}
    vocabularies = sorted((terms_of(arm.info).causes for arm in arms), key=len, reverse=True)
    known = {cause: meaning for vocabulary in vocabularies for cause, meaning in vocabulary.items()}
    causes = [cause for cause in known if cause in present] + sorted(present - set(known))
    columns = {cause: cause.replace("_", "\n") for cause in causes}
    tallies = [
        (arm, cause, counts[arm.id].get(cause, 0)) for arm in arms if arm.id in rows for cause in causes
    ]
    cells = [
        Cell(
            rows[arm.id],
            columns[cause],
            count / wrong[arm.id],
            f"{count:,}",
            f"{known.get(cause, cause)}: {count:,} of {wrong[arm.id]:,}",
            link(arm=arm.id, cause=cause) if count else None,
        )
        for arm, cause, count in tallies
    ]
    meanings = " ".join(
        f"{cause.replace('_', ' ').capitalize()}: {known[cause][0].lower()}{known[cause][1:]}."
        for cause in causes
        if cause in known
    )
    grid = Grid(cells, {r: r for r in rows.values()}, {c: c for c in columns.values()})
    return GridChart(
        "wrong-answer-causes",
        "Causes of wrong answers",
        grid.figure(row_height=34),
        pd.DataFrame(
            [(arm.label, cause, count, wrong[arm.id]) for arm, cause, count in tallies],
            columns=["label", "cause", "trials", "wrong_answers"],
        ),
        "n counts wrong answers, probes included. Each has one cause, the first from the left that fits. "
        + meanings,
        hint="A cell opens its trials.",
        grid=grid,
    )
