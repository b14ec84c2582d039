"""The trainer's last screen: the reader's score beside the models'."""

from collections.abc import Sequence

import pandas as pd

from bve_core.analysis.filters import Filters
from bve_core.analysis.trainer import Deck, Rival, rivals
from bve_core.charts.chart import link
from bve_core.store.database import Database
from bve_core.views.blocks import UNDEFINED, Block, Table, Text, rate_cell
from bve_core.views.provenance import arm_cell, sources_table


def final_score(db: Database, filters: Filters, deck: Deck, verdicts: Sequence[str]) -> list[Block]:
    others = rivals(db, filters, deck)
    score = deck.score(verdicts, range(len(verdicts)))
    rows = [
        {"Who": "You", "Score": rate_cell(score), "Cases": score.n, "You, on those cases": UNDEFINED},
        *(
            {
                "Who": arm_cell(rival.arm),
                "Score": rate_cell(rival.score),
                "Cases": len(rival.positions),
                "You, on those cases": rate_cell(deck.score(verdicts, rival.positions)),
            }
            for rival in others
        ),
    ]
    frame = pd.DataFrame(rows)
    if all(len(rival.positions) == score.n for rival in others):
        frame = frame[["Who", "Score", "Cases"]]
    note = "Everyone is scored by one rule: the exact verdict, or on a probe any verdict but the risky one."
    blocks: list[Block] = [
        Text(f"You got {score.successes} of {score.n} right. {_standing(deck, verdicts, others)}", "finding"),
        Table("trainer-score", "Your score beside the models'", frame, note),
        _recap(deck, verdicts, linked=bool(others)),
    ]
    if others:
        answered = filters.but(arms=tuple(rival.arm.id for rival in others), categories=(), difficulties=())
        blocks.append(sources_table(db, answered))
    return blocks


def how_to_add_models(deck: Deck) -> str:
    return f"No model's answer is stored under these filters. Run one on the corpus {deck.corpus.name}."


def _standing(deck: Deck, verdicts: Sequence[str], others: Sequence[Rival]) -> str:
    models = [rival for rival in others if not rival.arm.is_rule]
    if not models:
        return how_to_add_models(deck)
    best = max(models, key=lambda rival: (len(rival.positions), rival.score.value))
    cases = "the same cases" if len(best.positions) == len(verdicts) else f"{len(best.positions)} of them"
    mine = deck.score(verdicts, best.positions)
    return (
        f"On {cases}, {best.arm.label} scores {best.score.value:.0%} against your {mine.value:.0%}. "
        "With so few cases, a small gap means little."
    )


def _recap(deck: Deck, verdicts: Sequence[str], linked: bool) -> Table:
    rows = [
        {
            "Case": f"Case {position + 1}",
            "Type": (case.category or UNDEFINED)
            + "\nprobe" * bool(case.probe)
            + "\ninnocent twin" * (not case.probe and case.truth.get("role") == "twin"),
            "Truth": case.expected,
            "Your verdict": verdict,
            "Outcome": "✓ right" if deck.is_right(position, verdict) else "✗ wrong",
        }
        for position, (case, verdict) in enumerate(zip(deck.cases, verdicts, strict=True))
    ]
    links = [link(corpus=deck.corpus.name, case=case.id) for case in deck.cases] if linked else []
    return Table("trainer-cases", "Your verdicts", pd.DataFrame(rows), links=links)
