"""What the trainer shows after each answer, and the reader's score beside the models'."""

from collections.abc import Sequence

from bve_core import stats
from bve_core.analysis.filters import Filters
from bve_core.analysis.trials import HIDDEN
from bve_core.reporting.blocks import UNDEFINED, Block, Facts, Table, Text, frame_of, rate_cell
from bve_core.reporting.charts.chart import link
from bve_core.reporting.provenance import arm_cell, sources_table
from bve_core.reporting.rich import chip
from bve_core.store.database import Database
from bve_core.studies.ab.trainer.deck import Deck, Rival, on_deck, rival_answers, rivals
from bve_core.studies.ab.trainer.round import Round
from bve_core.studies.tasks.trial_blocks import answers_block

_LEVEL = 0.005


def revealed(now: Round) -> list[Block]:
    case, verdict, labels = now.deck.cases[now.position], now.verdicts[now.position], now.deck.corpus.labels
    facts = {
        "Your answer": chip(verdict, labels.names),
        "Truth": case.expected and chip(case.expected, labels.names),
        "Outcome": "✓ right" if now.deck.is_right(now.position, verdict) else "✗ wrong",
        "Category": case.category and case.category + " (innocent twin)" * (case.truth.get("role") == "twin"),
    }
    blocks: list[Block] = [
        Facts({name: value for name, value in facts.items() if value}),
        Text(case.truth.get("explanation") or "This case comes with no explanation."),
    ]
    if case.probe and labels.risky not in (None, case.expected):
        rule = f"A probe: the deciding evidence is absent, so any verdict but {labels.risky} is right."
        blocks.append(Text(rule, "note"))
    return blocks


def models_said(db: Database, filters: Filters, now: Round) -> Block:
    if answers := rival_answers(db, filters, now.deck, now.position):
        return answers_block(db, "What the models said", answers, now.deck.corpus.labels.names)
    return Text(_how_to_add_models(now.deck), "note")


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
    frame = frame_of(rows)
    if all(len(rival.positions) == score.n for rival in others):
        frame = frame[["Who", "Score", "Cases"]]
    lenient = ", or on a probe any but the risky one" * bool(deck.corpus.labels.risky)
    note = f"Everyone is scored by one rule: the expected answer{lenient}."
    arms = tuple(rival.arm.id for rival in others)
    answered = [on_deck(filters, deck).but(arms=arms)] if others else []
    blocks: list[Block] = [
        Text(f"You got {score.successes} of {score.n} right. {_standing(deck, verdicts, others)}", "finding"),
        Table("trainer-score", "Your score beside the models'", frame, note, scope=answered),
        _recap(deck, verdicts, linked=bool(others)),
    ]
    return [*blocks, *(sources_table(db, scope) for scope in answered)]


def _how_to_add_models(deck: Deck) -> str:
    return f"No model's answer is stored under these filters. Run one on the corpus {deck.corpus.name}."


def _standing(deck: Deck, verdicts: Sequence[str], others: Sequence[Rival]) -> str:
    models = [rival for rival in others if not rival.arm.is_rule]
    if not models:
        return _how_to_add_models(deck)
    best = max(models, key=lambda rival: (len(rival.positions), rival.score.value))
    cases = "the same cases" if len(best.positions) == len(verdicts) else f"{len(best.positions)} of them"
    mine = deck.score(verdicts, best.positions)
    scores = f"On {cases}, {best.arm.label} scores {best.score.value:.0%} against your {mine.value:.0%}."
    gap = stats.paired_difference(
        ([(int(deck.is_right(position, verdicts[position])), 1, *tally)], 1)
        for position, tally in best.tallies.items()
    )
    if abs(gap.difference) < _LEVEL:
        return f"{scores} You are level."
    if gap.p >= stats.ALPHA:
        return f"{scores} So few cases cannot tell that gap from chance."
    return f"{scores} {'Its' if gap.difference > 0 else 'Your'} lead is more than chance would explain."


def _recap(deck: Deck, verdicts: Sequence[str], linked: bool) -> Table:
    rows = [
        {
            "Case": f"Case {position + 1}",
            "Category": (case.category or UNDEFINED)
            + "\nprobe" * bool(case.probe)
            + "\ninnocent twin" * (not case.probe and case.truth.get("role") == "twin"),
            "Truth": case.expected,
            "Your answer": verdict,
            "Outcome": "✓ right" if deck.is_right(position, verdict) else "✗ wrong",
        }
        for position, (case, verdict) in enumerate(zip(deck.cases, verdicts, strict=True))
    ]
    view = {"corpus": deck.corpus.name, "examples": 1 if deck.is_example else None}
    links = [link("Trials", case=case.id, rules=HIDDEN, **view) for case in deck.cases] if linked else []
    return Table("trainer-cases", "Your answers", frame_of(rows), links=links, scope=())
